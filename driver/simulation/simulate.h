#pragma once

#include <functional>
#include <vector>

#include "driver/options.h"
#include "driver/simulation/stage.h"

namespace eplc::driver {

/// Whether some node with work is a class of several devices, or results name their device.
bool is_of_fleet(const placement::Plan& plan);

/// `eplc run --system` for such a plan: replays the input through every device's fragment, in this process.
void simulate(const Program& program, const placement::Plan& plan, const RunOptions& options);

/// For `--stats`: the stage at that position ran between these times.
using OnStageStats = std::function<void(std::size_t stage, core::Time from, core::Time until)>;

/// The same through several plans in turn. Each takes over the devices of the one before, with their state.
void simulate(const std::vector<simulation::Stage>& stages, const RunOptions& options, const OnStageStats& on_stats);

}  // namespace eplc::driver

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/history/stored_run.h"
#include "driver/placed/processes.h"
#include "driver/progress.h"
#include "runtime/host/link/script.h"
#include "runtime/host/options.h"
#include "runtime/host/replay.h"

namespace eplc::driver {

struct PlanRun {
  host::InputOptions input;
  bool drain = false;
  Emulate emulate = Emulate::none;
  host::Faults faults;
  /// May be null.
  ProgressLine* progress = nullptr;
  bool stats = false;
  /// If it is there, it gives the events in place of `input`.
  StoredRun* stored = nullptr;
};

struct NodeTotals {
  const placement::Device* device;
  host::script::Totals totals;
  /// Of an emulated microcontroller.
  std::optional<codegen::ImageSize> image;
};

struct PlanOutcome {
  std::vector<NodeTotals> nodes;
  host::ReplayReport report;
};

/// Replays the input through a process for each node of the plan. `results` are of the outputs of a `Boundary` of the
/// program's graph. No other thread may be running.
PlanOutcome run_plan(const Program& program, const placement::Plan& plan, const PlanRun& run,
                     host::ResultSink& results);

}  // namespace eplc::driver

#pragma once

#include <optional>
#include <string>

#include "driver/options.h"
#include "driver/program.h"
#include "placement/lock/lock.h"
#include "placement/plan.h"

namespace eplc::driver {

/// What `compile` calls the lock in its folder.
inline constexpr const char* kLockName = "plan.lock";

/// Unless the options name a lock, they get the one in that folder.
SystemOptions with_lock_in(const std::string& folder, SystemOptions options);

/// The lock of the options, unless there is none yet or the user asks for another plan than it holds.
std::optional<placement::Lock> lock_to_keep(const SystemOptions& options, ir::Sources& sources);

/// The text of the lock, with each node's program and saved state.
std::string complete_lock(placement::Lock lock, const Program& program, const placement::Plan& plan);

/// Says on standard error what it takes to go from the lock of the options to the plan, if anything. Writes the
/// plan's to a `--lock` file if that is missing, or if a new plan was asked for.
void record_lock(const SystemOptions& options, const placement::Plan& plan);

/// Nothing if the text is no lock.
std::optional<placement::Lock> lock_if_sound(const std::string& text);

}  // namespace eplc::driver

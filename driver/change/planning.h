#pragma once

#include <optional>
#include <string>

#include "driver/change/layout.h"
#include "placement/lock/lock.h"

namespace eplc::driver {

/// Optimizes it anew, so that no statement's operators or state depend on which others read it.
void keep_statements_apart(Program& program);

/// `options.lock` is that of the running plan. Places `next` so that the operators that run stay where they are, but
/// for those that `move` names, and so that no microcontroller or app has to change, if that can be done. Fails if
/// nothing fits.
placement::Plan plan_change(Program& next, const Layout& running, SystemOptions options,
                            const std::optional<placement::Move>& move = std::nullopt);

/// The running statements that kept nothing because nobody read them, and whose state the next plan has.
std::set<std::string> find_awakened(const Program& running, const Layout& before, const Program& next,
                                    const Layout& after);

/// Why results would be wrong although all state is carried over, if they would.
std::optional<std::string> find_hazard(const Program& next, const Layout& before, const Layout& after);

}  // namespace eplc::driver

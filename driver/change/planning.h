#pragma once

#include <map>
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

/// The statements of both programs that need state on a node that has not kept it, by their names in the next. One
/// that nobody has read has kept none anywhere.
std::map<std::string, ir::Span> find_unkept(const Program& running, const Layout& before, const Program& next,
                                            const Layout& after);

/// Why results would be wrong although all state is carried over, if they would.
std::optional<std::string> find_hazard(const Program& next, const Layout& before, const Layout& after);

}  // namespace eplc::driver

#pragma once

#include <string>
#include <vector>

#include "placement/plan.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// Gives batches of columns to each link whose `codec` asks for them, and to each other that carries 20 kB a second or
/// more. `bytes_per_s` is by link. Returns a note for each wish that the chosen placement rules out.
std::vector<std::string> choose_column_links(Plan& plan, const System& system, const std::vector<double>& bytes_per_s);

}  // namespace eplc::placement

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/source.h"
#include "placement/profile.h"
#include "placement/system/record.h"

namespace eplc::placement {

std::vector<std::string> built_in_profiles();

/// The built-in profile of that name, or else the file at that path from the folder of the file that `where` is in.
std::optional<Profile> load_profile(const std::string& name, ir::Span where, ir::Sources& sources,
                                    ir::Diagnostics& diagnostics);

}  // namespace eplc::placement

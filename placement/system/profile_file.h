#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/source.h"
#include "placement/profile.h"
#include "placement/system/record.h"
#include "placement/system/system.h"

namespace eplc::placement {

std::vector<std::string> built_in_profiles();

/// The built-in profile of that name, or else the file at that path from the folder of the file that `where` is in.
std::optional<Profile> load_profile(const std::string& name, ir::Span where, ir::Sources& sources,
                                    ir::Diagnostics& diagnostics);

/// The `payload`, `delay` and `bandwidth` of a link, with those of its type for the ones left out.
Transport read_transport(const Record& link, LinkType type, ir::Sources& sources, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement

#pragma once

#include <string>

#include "placement/profile.h"

namespace eplc::placement {

/// As `load_profile` reads it, with its radios written out.
std::string write_profile(const Profile& profile);

}  // namespace eplc::placement

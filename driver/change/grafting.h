#pragma once

#include <string>

#include "driver/change/record.h"

namespace eplc::driver {

/// The path at which to read a file of host code that is being added. If it includes a header that the record has a
/// copy of, it is put beside that copy, with its other includes: to C++, two copies would be two definitions.
std::string graft(const std::string& file, Record& record);

}  // namespace eplc::driver

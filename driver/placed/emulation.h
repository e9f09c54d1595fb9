#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "driver/placed/processes.h"

namespace eplc::driver {

/// Builds in `folder` the programs of the nodes that are to be emulated and can be, and gives their projects by device.
std::map<std::size_t, codegen::Project> build_emulated(const Program& program, const placement::Plan& plan,
                                                       Emulate emulate, const host::Faults& faults,
                                                       const std::string& folder);

}  // namespace eplc::driver

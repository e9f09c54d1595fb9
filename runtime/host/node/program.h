#pragma once

#include <string>
#include <vector>

#include "runtime/core/descriptor.h"

namespace eplc::host {

/// The `main` of a Linux node. `defaults` are the arguments that the plan and the system file supply.
[[noreturn]] void run_node_program(const core::Descriptor& descriptor, const eplc_services* services,
                                   const std::vector<std::string>& defaults, int argc, char** argv);

}  // namespace eplc::host

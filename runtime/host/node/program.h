#pragma once

#include <string>
#include <vector>

#include "runtime/host/change/edition.h"

namespace eplc::host {

/// The `main` of a Linux node. `defaults` are the arguments that the plan and the system file supply.
[[noreturn]] void run_node_program(const core::Descriptor& own, const eplc_services* services,
                                   const std::vector<std::string>& defaults, int argc, char** argv,
                                   Alternatives alternatives = {});

}  // namespace eplc::host

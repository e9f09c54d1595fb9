#pragma once

#include "runtime/core/descriptor.h"

namespace eplc::host {

/// The whole of a Linux node's `main`: reads the command line, runs the fragment with its links, prints its results
/// and ends the process, with status 0 when done, 1 if data or a link is at fault, and 2 for wrong usage.
[[noreturn]] void run_node_program(const core::Descriptor& descriptor, const eplc_services* services, int argc,
                                   char** argv);

}  // namespace eplc::host

#pragma once

#include "runtime/host/link/node.h"

namespace eplc::host {

/// Runs a node as `script` says, tells `report` its results and what goes wrong, and ends the process.
[[noreturn]] void run_scripted_node(const core::Descriptor& descriptor, const eplc_services* services, NodeLinks links,
                                    File script, File report);

/// Flushes standard output, and ends the process without waiting for its threads.
[[noreturn]] void end_process(int status);

}  // namespace eplc::host

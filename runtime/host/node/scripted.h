#pragma once

#include "runtime/host/link/carrier.h"
#include "runtime/host/node/options.h"

namespace eplc::host {

/// One end of the link that carries a script or a report. Of the faults, it suffers only the kills.
CarrierOptions script_carrier(const Endpoint& endpoint, const std::string& peer, Direction direction,
                              const Faults& faults);

/// Runs a node for `eplc run --system`, which sends its script and takes its reports over links of their own. It goes
/// on until it is killed, since a neighbour may always need an acknowledgement again.
[[noreturn]] void run_scripted_node(const core::Descriptor& descriptor, const eplc_services* services,
                                    NodeOptions options);

}  // namespace eplc::host

#pragma once

#include "runtime/host/link/carrier.h"

namespace eplc::host {

/// A link through a broker, a packet in each message: `TOPIC/up/SENDER` one way, and `TOPIC/down/SENDER` the other. The
/// topic names the sender, so the broker's access list must keep each client to its own.
std::unique_ptr<Carrier> open_mqtt_carrier(Loop& loop, const CarrierOptions& options, PeerListener& listener);

}  // namespace eplc::host

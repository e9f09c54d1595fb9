#pragma once

#include "runtime/host/control/control_port.h"
#include "runtime/host/control/lines.h"

namespace eplc::host {

/// Has the port answer the requests of `eplc set`. `name` is the node's, with its key if it is a device of a class.
void serve_set_requests(ControlPort& port, ControlLines& lines, const std::string& name);

}  // namespace eplc::host

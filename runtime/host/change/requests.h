#pragma once

#include "runtime/host/change/changes.h"
#include "runtime/host/control/control_port.h"

namespace eplc::host {

/// Lets operators ask for changes.
void take_change_requests(ControlPort& control, Changes& changes);

}  // namespace eplc::host

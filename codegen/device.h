#pragma once

#include <cstddef>

#include "codegen/fragment.h"
#include "placement/plan.h"

namespace eplc::codegen {

/// The links that the device uses.
Links links_of(const placement::Plan& plan, std::size_t device);

/// What one device of a plan runs. To run `on_this_machine`, a microcontroller's descriptor has all its functions.
Fragment print_device(const placement::Plan& plan, std::size_t device, const ir::Sources& sources,
                      bool on_this_machine = false);

}  // namespace eplc::codegen

#pragma once

#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// The fragment's member functions behind its C interface: `init`, `destroy`, `arrive`, `advance`, `finish`,
/// `open_window` and `leave`.
std::string print_lifecycle(Program& program);

}  // namespace eplc::codegen

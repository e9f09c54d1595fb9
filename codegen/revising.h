#pragma once

#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// The end of the descriptor's function, which gives `descriptor`: as it is or, if the fragment keeps history, inside
/// one that takes revisions.
std::string print_descriptor_return(Program& program);

}  // namespace eplc::codegen

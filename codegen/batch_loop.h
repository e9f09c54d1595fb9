#pragma once

#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// `push_batch_SOURCE(count, times, columns)`: what can be done a chunk at a time is, and the rest event by event.
std::string print_batch_loop(Program& program, ir::NodeId source);

}  // namespace eplc::codegen

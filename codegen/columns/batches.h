#pragma once

#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// Prints what takes the batches of each source a chunk at a time, where anything can, into `Program::columns`.
/// It comes after the aggregates' types and before the operators, whose handlers it adds to.
void print_columns(Program& program);

}  // namespace eplc::codegen

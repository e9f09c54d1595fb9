#pragma once

#include <string>

#include "codegen/program.h"

// What the fragment, and each partition of a context, does as a whole: it starts its operators and fires their timers.
namespace eplc::codegen {

/// Declares the variables that the fragment uses.
void declare_variables(Program& program);

/// `start_NAME`, `deadline_NAME` and `fire_NAME` of a context.
std::string print_partition_functions(Program& program, ir::ContextId context);

/// The struct of one partition.
std::string print_partition_type(const Program& program, ir::ContextId context);

/// The fragment's `start(is_new)`, `statements(visit)`, `deadline()` and `fire_timers()`.
std::string print_root_functions(Program& program);

}  // namespace eplc::codegen

#pragma once

#include <string>

#include "codegen/program.h"

// What lets an operator set a variable while the fragment runs. Each is empty for a fragment that reads no variable,
// and has no sender that does.
namespace eplc::codegen {

/// Those that its operators read, and that an order can name.
std::set<ir::VariableId> settable_variables(const ir::Graph& graph);

/// Declares the member `orders`, and returns the member functions that it calls.
std::string print_control_lines(Program& program);

// These come after it.

bool has_control_lines(const Program& program);

/// The statement, which is about `orders`, if the fragment has them.
std::string with_orders(const Program& program, std::string statement);

/// `NAME_control()`, and its table.
std::string print_control_info(const Program& program);

}  // namespace eplc::codegen

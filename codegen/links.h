#pragma once

#include <string>

#include "codegen/interface.h"
#include "codegen/program.h"

namespace eplc::codegen {

/// Declares the fragment's ends of its links, fills in `Program::link`, and returns the member functions behind them.
/// It comes after the operators.
std::string print_links(Program& program);

/// The C functions of its links.
std::vector<CFunction> print_link_interface(const Program& program);

/// The statements that declare the descriptor's `LinkInfo links`; empty without links.
std::string print_link_info(const Program& program);

}  // namespace eplc::codegen

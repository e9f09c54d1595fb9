#pragma once

#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// A function of the C interface.
struct CFunction {
  std::string comment;
  std::string signature;
  /// It may call the fragment `self`.
  std::string body;
};

/// One whose first parameter is the fragment.
CFunction c_function(const Program& program, std::string comment, std::string_view result, const std::string& name,
                     const Lines& parameters, const std::string& body, bool reads_only);

struct Interface {
  /// The C structs and constants.
  std::string types;
  /// Member functions that the C functions call.
  std::string members;
  std::vector<CFunction> functions;
};

Interface print_interface(Program& program);

/// `NAME_descriptor()`, and its tables.
std::string print_descriptor(Program& program);

}  // namespace eplc::codegen

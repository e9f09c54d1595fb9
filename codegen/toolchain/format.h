#pragma once

#include <string>
#include <string_view>

namespace eplc::codegen {

/// Generated C or C++, laid out in the style of the runtime that it includes.
std::string format_code(std::string_view code);

}  // namespace eplc::codegen

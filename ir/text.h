#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eplc::ir {

/// The pieces that are not empty, with `separator` between them.
inline std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ") {
  std::string text;
  for (const std::string& piece : pieces) {
    if (!text.empty() && !piece.empty()) text += separator;
    text += piece;
  }
  return text;
}

}  // namespace eplc::ir

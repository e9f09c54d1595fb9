#pragma once

#include <fmt/core.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/text.h"

// Pieces of C++ text. Whatever a user wrote passes through `identifier`, `quoted` or `comment_text`.
namespace eplc::codegen {

using Lines = std::vector<std::string>;

using ir::join;

/// The pieces that are not empty, a line each.
inline std::string lines(const Lines& pieces) { return join(pieces, "\n"); }

/// `head { body }`.
std::string block(std::string_view head, std::string_view body);

/// `if (condition) { body }`; just the body if there is no condition, and nothing if there is no body.
std::string only_if(std::string_view condition, std::string_view body);

/// Letters, digits and single inner underscores: `count(*)` gives `count`, `a.b` gives `a_b`.
std::string identifier(std::string_view name);

/// `EdEvent` gives `ed_event`, and back.
std::string snake_case(std::string_view name);
std::string pascal_case(std::string_view name);

/// A name for a struct member that is no keyword, type or macro in C or C++.
std::string member_name(std::string_view name);

/// A string literal.
std::string quoted(std::string_view text);

/// One line of printable ASCII, clipped, that cannot end or continue a comment.
std::string comment_text(std::string_view text);

/// Hands out each name once: `a`, then `a_2`.
class Namer {
 public:
  std::string claim(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

}  // namespace eplc::codegen

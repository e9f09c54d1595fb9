#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/source.h"

namespace eplc::frontend {

struct Token {
  /// Keywords are words like any other: the parser knows where each has a meaning. An `invalid` token stands for
  /// text that could not be read.
  enum class Kind : std::uint8_t { word, quoted_name, number, string, symbol, invalid, end };
  Kind kind = Kind::end;
  /// Without quotes and escapes; for an invalid token, what is wrong.
  std::string text;
  /// What the parser compares: a word in lower case, or a symbol in its usual spelling. Otherwise empty.
  std::string key;
  ir::Span where;
  /// How to mend an invalid token.
  std::string_view hint;
};

/// The tokens of a file. The last is an `end`.
std::vector<Token> lex(const ir::Sources& sources, ir::FileId file);

}  // namespace eplc::frontend

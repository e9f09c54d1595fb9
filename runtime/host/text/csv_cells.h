#pragma once

#include <optional>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/text/scalars.h"
#include "runtime/host/text/text_window.h"

namespace eplc::host {

/// The text between a cell's quotes, with each `""` as one quote.
std::string_view undouble_quotes(std::string_view text, Arena& memory);

/// Cuts the text of a `TextWindow` into cells, as RFC 4180 quotes them.
struct CsvCells {
  char separator = ',';

  bool ends_cell(char c) const { return c == separator || is_line_break(c); }

  /// Moves `at` to the end of its cell. Nothing if a quote is still open at `end`. Throws `TextFault`.
  std::optional<Token> cut(const char*& at, const char* end, Arena& memory) const;

  /// Moves `at` to the line break that ends its row, as `cut` would.
  std::optional<std::vector<Token>> cut_row(const char*& at, const char* end, Arena& memory) const;
};

}  // namespace eplc::host

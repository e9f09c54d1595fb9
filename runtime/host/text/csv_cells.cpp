#include "runtime/host/text/csv_cells.h"

#include <algorithm>

#include "runtime/host/text/bytes.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

const char* skip_spaces(const char* at) {
  while (*at == ' ') ++at;
  return at;
}

const char* find_quote(const char* at, const char* end) {
  return at + std::min(between(at, end).find('"'), between(at, end).size());
}

}  // namespace

std::string_view undouble_quotes(std::string_view text, Arena& memory) {
  if (text.find('"') == text.npos) return text;
  char* begin = memory.take(text.size());
  char* to = begin;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) *to++ = text[i];
  return between(begin, to);
}

std::optional<Token> CsvCells::cut(const char*& at, const char* end, Arena& memory) const {
  const char* begin = at;
  const char* opening = skip_spaces(at);
  if (*opening != '"') {
    at = scan_until(at, [&](std::uint64_t word) {
      return bytes_equal(word, separator) | bytes_equal(word, '\n') | bytes_equal(word, '\r');
    });
    return Token{between(begin, at), opening};
  }
  const char* closing = find_quote(opening + 1, end);
  while (closing != end && closing[1] == '"') closing = find_quote(closing + 2, end);
  if (closing == end) return std::nullopt;
  at = skip_spaces(closing + 1);
  if (!ends_cell(*at)) {
    throw TextFault{opening, "this cell goes on after its closing quote", "write a quote inside quotes as \"\""};
  }
  return Token{undouble_quotes(between(opening + 1, closing), memory), opening, true};
}

std::optional<std::vector<Token>> CsvCells::cut_row(const char*& at, const char* end, Arena& memory) const {
  for (std::vector<Token> cells;; ++at) {
    const std::optional<Token> cell = cut(at, end, memory);
    if (!cell) return std::nullopt;
    cells.push_back(*cell);
    if (*at != separator) return cells;
  }
}

}  // namespace eplc::host

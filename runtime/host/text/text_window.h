#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/error.h"

namespace eplc::host {

/// What is wrong with the byte at `where`. Parsers throw it, and `TextWindow::diagnose` finds its line and column.
struct TextFault {
  const char* where;
  std::string message;
  std::string hint = {};
};

constexpr bool is_line_break(char c) { return c == '\n' || c == '\r'; }

/// Past the line break at `at`.
inline const char* skip_line_break(const char* at) { return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1); }

/// The first line break from `at` on, which must exist.
inline const char* end_of_line(const char* at) {
  while (!is_line_break(*at)) ++at;
  return at;
}

/// Whole lines of a named text. The window ends in a line break, and `kMargin` bytes can be read on either side of it,
/// so scanners need no bounds checks.
class TextWindow {
 public:
  static constexpr std::size_t kMargin = 64;
  static constexpr std::size_t kLongestRow = std::size_t{16} << 20;

  explicit TextWindow(std::string name) : name_(std::move(name)), buffer_(2 * kMargin) {}

  const std::string& name() const { return name_; }
  const char* begin() const { return buffer_.data() + begin_; }
  const char* end() const { return buffer_.data() + end_; }
  std::size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }

  /// Moves the window's beginning to the start of another line.
  void consume(const char* line) { begin_ = static_cast<std::size_t>(line - buffer_.data()); }

  /// Shows a copy of `text`, whose first line has the number `line`.
  void assign(std::string_view text, std::uint64_t line);
  /// Adds a copy of the lines that follow.
  void append(std::string_view text);

  std::uint64_t line_of(const char* where) const;
  InputError diagnose(const TextFault& fault) const;
  /// Throws if the row that the window begins with is too long.
  void refuse_long_row() const;

 private:
  friend class TextFile;

  std::string name_;
  std::vector<char> buffer_;
  std::size_t begin_ = kMargin;
  std::size_t end_ = kMargin;
  /// Beyond `end_`, a line may have begun.
  std::size_t filled_ = kMargin;
  /// The number of the line after the buffer's front margin.
  std::uint64_t first_line_ = 1;
};

}  // namespace eplc::host

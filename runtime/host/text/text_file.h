#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/error.h"

namespace eplc::host {

/// What is wrong with the byte at `where`. Parsers throw it, and `TextFile::diagnose` finds its line and column.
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

/// UTF-8 text, seen through a window of whole lines. The window always ends in a line break, and a few more bytes can
/// be read, so scanners need no bounds checks.
class TextFile {
 public:
  /// Fills some of a buffer and returns how much; 0 at the end.
  using Read = std::function<std::size_t(char* buffer, std::size_t capacity)>;

  static constexpr std::size_t kReadableAfter = 64;
  static constexpr std::size_t kLongestRow = std::size_t{16} << 20;

  /// `-` is standard input. Throws `Error` if the file cannot be opened.
  static TextFile open(const std::string& path);
  TextFile(std::string name, Read read);

  const std::string& name() const { return name_; }
  const char* begin() const { return buffer_.data() + begin_; }
  const char* end() const { return buffer_.data() + end_; }
  bool empty() const { return begin_ == end_; }

  /// Moves the window's beginning to the start of a later line.
  void consume(const char* line) { begin_ = static_cast<std::size_t>(line - buffer_.data()); }

  /// Adds at least one line to the window, and invalidates pointers into it. False at the end of the text.
  bool extend();

  InputError diagnose(const TextFault& fault) const;

 private:
  void drop_consumed();
  bool read_more();
  void accept_encoding();
  std::uint64_t line_of(const char* where) const;

  std::string name_;
  Read read_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t filled_ = 0;
  /// The number of the line at the start of the buffer.
  std::uint64_t first_line_ = 1;
  bool started_ = false;
  bool finished_ = false;
};

}  // namespace eplc::host

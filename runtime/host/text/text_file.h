#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/text/text_window.h"

namespace eplc::host {

/// A window that moves through a file or a pipe of UTF-8 text.
class TextFile : public TextWindow {
 public:
  /// Fills some of a buffer and returns how much; 0 at the end.
  using Read = std::function<std::size_t(char* buffer, std::size_t capacity)>;

  /// `-` is standard input. Throws `Error` if the file cannot be opened.
  static TextFile open(const std::string& path);
  TextFile(std::string name, Read read) : TextWindow(std::move(name)), read_(std::move(read)) {}

  /// Adds at least one line to the window, and invalidates pointers into it. False at the end of the text, or if no
  /// line has come and it may not wait for one.
  bool extend(bool may_wait = true);
  /// Moves the next lines to another window: all that it has, or at most `most_lines`. False as for `extend`.
  bool hand_over(TextWindow& lines, bool may_wait, std::optional<int> most_lines = {});

  bool has_ended() const { return finished_ && empty(); }
  /// In bytes; a pipe has none.
  std::optional<std::uint64_t> length() const { return length_; }

 private:
  /// Drops what was consumed, moves the rest to the front of `other`, and trades buffers with it.
  void move_to(std::vector<char>& other);
  bool read_more();
  void accept_encoding();

  Read read_;
  /// Whether `read_` would return at once. Without it, that is assumed.
  std::function<bool()> is_ready_;
  std::optional<std::uint64_t> length_;
  bool started_ = false;
  bool finished_ = false;
};

}  // namespace eplc::host

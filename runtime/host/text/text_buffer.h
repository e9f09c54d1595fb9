#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "runtime/core/value.h"

namespace eplc::host {

/// Text being written.
class TextBuffer {
 public:
  std::string_view text() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

  void put(char c) {
    *room(1) = c;
    ++size_;
  }
  void put(std::string_view text) {
    if (text.empty()) return;
    std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
  }

  void put_integer(std::int64_t value);
  /// As `write_floating`.
  void put_floating(double value);
  void put_floating(float value);
  void put_json_string(std::string_view text);
  /// In quotes if it is empty or would be misread without them.
  void put_csv_cell(std::string_view text);
  /// The same, with a `'` before text that a spreadsheet would run as a formula.
  void put_inert_csv_cell(std::string_view text);

  /// Where the text ends, with room for `bytes` more. What is written there counts after `end_at`.
  char* room(std::size_t bytes) {
    if (EPLC_UNLIKELY(bytes > bytes_.size() - size_)) bytes_.resize((2 * size_) + bytes + 256);
    return bytes_.data() + size_;
  }
  void end_at(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }

 private:
  template <class IsSpecial>
  bool put_if_plain(std::string_view text, bool quoted, IsSpecial is_special);

  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

}  // namespace eplc::host

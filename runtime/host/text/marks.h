#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/text/simd.h"

namespace eplc::host {

/// LF, CR LF and CR alone, in part of a `TextWindow`.
std::uint64_t count_line_breaks(const char* at, const char* end, Simd simd = best_simd());

/// Where the punctuation is in part of a `TextWindow`, outside quotes. It is found 64 bytes at a time, without a branch
/// on the text, so that no cell has to wait for the one before it to be parsed.
class Marks {
 public:
  explicit Marks(Simd simd = best_simd()) : simd_(simd) {}

  /// Separators and line breaks. It stops at a quote that is not at the edge of its cell, or if `is_padded` one space
  /// in. `text` begins a row.
  void find_in_csv(const char* text, std::size_t size, char separator, bool is_padded = false);
  /// `{}[]:,` and control characters. Between two of them there is then one valid string, number or
  /// literal, or only spaces where JSON needs no value. It stops where that does not hold.
  void find_in_json(const char* text, std::size_t size);

  /// Offsets from `text`. Before the first there is a -1.
  const std::int32_t* begin() const { return offsets_.data() + 1; }
  const std::int32_t* end() const { return begin() + found.count; }

  struct Found {
    std::size_t count = 0;
    /// How many of them are CR or LF; CSV only.
    std::size_t line_breaks = 0;
    bool stopped = false;
    /// A doubled quote in CSV, a backslash in JSON.
    bool has_escapes = false;
    bool is_ascii = true;
  } found;

 private:
  std::int32_t* make_room(std::size_t size);

  Simd simd_;
  std::vector<std::int32_t> offsets_;
};

}  // namespace eplc::host

#pragma once

#include <optional>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/text/scalars.h"
#include "runtime/host/text/scan.h"
#include "runtime/host/text/text_file.h"

namespace eplc::host {

/// Cuts the text of a `TextFile`'s window into cells, as RFC 4180 quotes them.
struct CsvCells {
  char separator = ',';

  bool ends_cell(char c) const { return c == separator || is_line_break(c); }

  /// Moves `at` to the end of its cell. Nothing if a quote is still open at `end`. Throws `TextFault`.
  std::optional<Token> cut(const char*& at, const char* end, Arena& memory) const;

  /// Moves `at` to the line break that ends its row, as `cut` would.
  std::optional<std::vector<Token>> cut_row(const char*& at, const char* end, Arena& memory) const;
};

/// The separators and line breaks of a window, quoted or not, found 64 bytes at a time. With them, a cell need not wait
/// for the one before it to be parsed.
class CellEnds {
 public:
  CellEnds(const char* from, char separator) : separator_(separator) { move_to(from); }

  EPLC_INLINE void move_to(const char* at) {
    base_ = at;
    marks_ = 0;
    for (int i = 0; i < 64; i += 16) {
      const auto bytes = load<Bytes>(at, i);
      marks_ |= top_bits((bytes == separator_) | (bytes == '\n') | (bytes == '\r')) << i;
    }
  }

  /// There must be one.
  EPLC_INLINE const char* next() {
    while (marks_ == 0) move_to(base_ + 64);
    const char* end = base_ + __builtin_ctzll(marks_);
    marks_ &= marks_ - 1;
    return end;
  }

 private:
  using Bytes = char __attribute__((vector_size(16)));

  template <class Flags>
  EPLC_INLINE static std::uint64_t top_bits(Flags flags) {
#ifdef __SSE2__
    return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(core::bits_as<Bytes>(flags)));
#else
    const auto gather = [](std::uint64_t word) { return (word & each_byte(0x80)) * 0x0002040810204081 >> 56; };
    return gather(load<std::uint64_t>(&flags)) | gather(load<std::uint64_t>(&flags, 8)) << 8;
#endif
  }

  char separator_;
  const char* base_ = nullptr;
  std::uint64_t marks_ = 0;
};

}  // namespace eplc::host

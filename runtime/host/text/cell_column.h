#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/host/block.h"
#include "runtime/host/options.h"
#include "runtime/host/text/marks.h"

// Converts the cells of one column at a time, in a loop that is compiled for their type. A `scan_` function takes the
// cells from `row` on that are plainly written or empty, and returns the first row that it leaves to the parser.
namespace eplc::host {

struct CellColumn {
  const char* text;
  /// For the first row, the offsets of the byte before its cell and the byte after it. Two zeros are no cell.
  const std::int32_t* bounds;
  /// From one row's bounds to the next's.
  std::size_t stride;
  std::size_t rows;

  const char* begin(std::size_t row) const { return text + bounds[row * stride] + 1; }
  const char* end(std::size_t row) const { return text + bounds[(row * stride) + 1]; }
  bool is_empty(std::size_t row) const { return begin(row) >= end(row); }
};

struct CellStyle {
  enum class Format : std::uint8_t { csv, padded_csv, json };
  Format format;
  /// A digit if no decimal mark is plain.
  char decimal_mark;
  /// Whether a number with a point would teach the file nothing new.
  bool knows_point;
  Marks::Found found;
  /// For strings with escapes.
  Arena* memory;
  Simd simd = best_simd();
};

std::size_t scan_values(const CellColumn& cells, std::size_t row, const CellStyle& style, core::FieldType type,
                        ColumnRoom to);

/// A cell without a time is left.
std::size_t scan_times(const CellColumn& cells, std::size_t row, const CellStyle& style, TimeUnit unit, core::Time* to);

/// Alternates `scan(row)` with `parse(row)` for each row that it leaves. Returns the first row that both refuse.
template <class Scan, class Parse>
std::size_t scan_or_parse(std::size_t rows, Scan scan, Parse parse) {
  std::size_t row = scan(0);
  while (row < rows && parse(row)) row = scan(row + 1);
  return row;
}

}  // namespace eplc::host

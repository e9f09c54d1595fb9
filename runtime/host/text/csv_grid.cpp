#include "runtime/host/text/csv_grid.h"

#include <algorithm>

#include "runtime/host/text/bytes.h"
#include "runtime/host/text/text_window.h"

namespace eplc::host {

CsvGrid::CsvGrid(const char* text, const Marks& marks, std::size_t columns, char separator)
    : text_(text), marks_(marks.begin()), columns_(columns) {
  if (marks.found.count < columns) return;
  const char* ending = text + marks_[columns - 1];
  std::size_t separators = 0;
  while (separators < 8 && ending[separators] == separator) ++separators;
  std::size_t size = separators;
  while (size < 8 && is_line_break(ending[size])) ++size;
  const std::size_t breaks = size - separators;
  if (breaks == 0) return;

  stride_ = columns - 1 + size;
  rows_ = marks.found.count / stride_;
  stopped_ = marks.found.stopped;
  keep(rows_ending_alike(size));
  // Two short rows may have the marks of a whole one, but then there are too many line breaks.
  if (marks.found.line_breaks - count_line_breaks(marks_ + (rows_ * stride_), marks.end()) == rows_ * breaks) return;
  std::size_t row = 0;
  while (count_line_breaks(marks_ + (row * stride_), marks_ + ((row + 1) * stride_)) == breaks) ++row;
  keep(row);
}

std::size_t CsvGrid::rows_ending_alike(std::size_t ending_size) const {
  const auto mask = first_bytes<std::uint64_t>(static_cast<std::ptrdiff_t>(ending_size));
  const std::int32_t* ending = marks_ + columns_ - 1;
  const std::uint64_t first = load<std::uint64_t>(text_, *ending) & mask;
  std::size_t row = 0;
  while (row < rows_ && (load<std::uint64_t>(text_, ending[row * stride_]) & mask) == first) ++row;
  return row;
}

std::size_t CsvGrid::count_line_breaks(const std::int32_t* mark, const std::int32_t* end) const {
  return std::count_if(mark, end, [&](std::int32_t offset) { return is_line_break(text_[offset]); });
}

}  // namespace eplc::host

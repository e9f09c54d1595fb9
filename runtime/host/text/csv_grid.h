#pragma once

#include <cstddef>

#include "runtime/host/text/cell_column.h"
#include "runtime/host/text/marks.h"

namespace eplc::host {

/// The rows at the front of a stretch of CSV that have the same number of marks, so that any cell is found by
/// arithmetic. After its last column each ends as the first does: in LF, say, or in `,` CR LF.
class CsvGrid {
 public:
  CsvGrid(const char* text, const Marks& marks, std::size_t columns, char separator);

  std::size_t rows() const { return rows_; }
  CellColumn column(std::size_t position) const { return {text_, marks_ + position - 1, stride_, rows_}; }

  /// Drops the rows from `rows` on.
  void keep(std::size_t rows) {
    stopped_ |= rows < rows_;
    rows_ = rows;
  }

  /// Past the last row.
  const char* end() const { return text_ + (marks_ + (rows_ * stride_))[-1] + 1; }
  /// Something other than the end of the stretch has ended the rows.
  bool stopped() const { return stopped_; }

 private:
  std::size_t rows_ending_alike(std::size_t ending_size) const;
  std::size_t count_line_breaks(const std::int32_t* mark, const std::int32_t* end) const;

  const char* text_;
  const std::int32_t* marks_;
  std::size_t columns_;
  std::size_t stride_ = 0;
  std::size_t rows_ = 0;
  bool stopped_ = true;
};

}  // namespace eplc::host

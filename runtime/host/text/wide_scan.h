#pragma once

#include <cstddef>

#include "runtime/host/text/cell_column.h"

namespace eplc::host {

inline constexpr std::size_t kWideCells = 8;

/// Reads eight numbers at a time with AVX-512, as `scan.h` would read them. It takes groups of cells that are plain
/// numbers of up to 16 characters, or if `to` has a bitmap also empty or `null`. Returns the first row that it leaves.
std::size_t scan_wide(const CellColumn& cells, std::size_t row, char decimal_mark, core::FieldType type, ColumnRoom to);

}  // namespace eplc::host

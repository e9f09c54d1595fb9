#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/options.h"
#include "runtime/host/text/csv_cells.h"
#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/text_file.h"

namespace eplc::host {

struct CsvHeader {
  CsvCells cells;
  /// Without empty ones at the end.
  std::vector<std::string> names;
  /// For each field, the position of its column.
  std::vector<std::optional<std::size_t>> columns;
  std::optional<std::size_t> time_column;
  /// It has spaces beside its separators, so those in rows are no part of a string.
  bool padded = false;
};

/// Consumes the file up to its header: the first line that, with a comma, semicolon, tab or bar as separator, names the
/// time column and each field that the fragment reads. Throws `InputError` at the best line if there is none.
CsvHeader read_csv_header(TextFile& file, const std::vector<FlatField>& fields, const InputOptions& options);

/// For records that come one by one: `line` as their header, if it names each field that the fragment reads.
std::optional<CsvHeader> as_csv_header(const char* line, const std::vector<FlatField>& fields, const TimeColumn& time);

/// The header of records that have none: the fields in their order, with the separator that `line` has most of.
CsvHeader implied_csv_header(const char* line, const std::vector<FlatField>& fields, const TimeColumn& time);

}  // namespace eplc::host

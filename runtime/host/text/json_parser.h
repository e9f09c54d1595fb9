#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/host/text/json_cutter.h"
#include "runtime/host/text/json_scanner.h"
#include "runtime/host/text/row_parser.h"

namespace eplc::host {

/// Reads an object from each line that is not empty.
class JsonParser : public RowParser {
 public:
  Row read_row(const char* at, const char* end) final;

 protected:
  JsonParser(Inputs inputs, const InputOptions& options);

  /// It must step to the end of the line.
  virtual Row read_line(JsonScanner& json) = 0;
  virtual JsonCutter& cutter() = 0;

  static void require_end_of_line(JsonScanner& json);
  /// The time whose value is at `value`.
  core::Time time_at(const char* value, std::string_view key);

  Inputs inputs_;
  JsonCutter::Schema schema_;

 private:
  Stretch read_stretch(const char* at, std::size_t size) final;
  // Each gives the first of its cells that it cannot take.
  std::size_t read_times(const CellColumn& cells, core::Time* times);
  std::size_t read_column(const CellColumn& cells, const JsonSheet::Column& column, std::uint32_t input);

  bool read_cell(const CellColumn& cells, std::size_t row, const JsonSheet::Column& column, std::uint32_t input);
  CellStyle style(char decimal_mark = '.') {
    return {CellStyle::Format::json, decimal_mark, true, marks_.found, &block.memory};
  }
};

}  // namespace eplc::host

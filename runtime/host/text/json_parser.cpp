#include "runtime/host/text/json_parser.h"

#include <algorithm>

#include "runtime/host/text/json_event.h"

namespace eplc::host {
namespace {

using CutLines = std::vector<JsonCutter::Line>;

/// The line that holds cell `row`; past the last if there is no such cell.
std::size_t line_of_cell(const CutLines& lines, const CellColumn& cells, std::size_t row) {
  if (row == cells.rows) return lines.size() - 1;
  const auto is_before = [](std::ptrdiff_t offset, const JsonCutter::Line& line) { return offset < line.begin; };
  return std::upper_bound(lines.begin(), lines.end(), cells.begin(row) - cells.text, is_before) - lines.begin() - 1;
}

void commit_lines(const CutLines& lines, std::size_t count, Block& block) {
  for (std::size_t line = 0, end = 0; line < count; line = end) {
    while (end < count && lines[end].input == lines[line].input) ++end;
    block.commit(lines[line].input, static_cast<std::uint32_t>(end - line));
  }
}

/// The column of a struct says whether it is there.
void note_presence(const CellColumn& cells, ColumnRoom room) {
  for (std::size_t row = 0; row < cells.rows; ++row) {
    store(room.values, row, !cells.is_empty(row));
    if (cells.is_empty(row)) room.set_null(row);
  }
}

}  // namespace

JsonParser::JsonParser(Inputs inputs, const InputOptions& options) : RowParser(inputs, options), inputs_(inputs) {
  for (const core::InputInfo& input : inputs) schema_.push_back(field_trees(fields_of(input)));
}

RowParser::Row JsonParser::read_row(const char* at, const char* /*end*/) {
  JsonScanner json(at, block.memory);
  return is_line_break(json.peek()) ? Row{json.here()} : read_line(json);
}

void JsonParser::require_end_of_line(JsonScanner& json) {
  if (!is_line_break(json.peek())) throw TextFault{json.here(), "expected the end of the line after the object"};
}

core::Time JsonParser::time_at(const char* value, std::string_view key) {
  const bool is_number = is_digit(*value);
  return column_time(
      is_number ? Token{between(value, end_of_json_word(value)), value} : JsonScanner(value, block.memory).scalar(),
      key);
}

RowParser::Stretch JsonParser::read_stretch(const char* at, std::size_t size) {
  JsonCutter& cut = cutter();
  marks_.find_in_json(at, size);
  const bool stopped = cut.cut(at, marks_);
  const CutLines& lines = cut.lines();
  core::Time* times = block.reserve_times(lines.size());
  std::size_t good = read_times(cut.times(), times);
  for (std::uint32_t input = 0; input < inputs_.size; ++input) {
    const JsonSheet& sheet = cut.sheet(input);
    if (sheet.rows() == 0) continue;
    block.table(input).reserve(sheet.rows());
    for (std::size_t i = 0; i < sheet.columns().size(); ++i) {
      const CellColumn cells = sheet.cells(at, i);
      good = std::min(good, line_of_cell(lines, cells, read_column(cells, sheet.columns()[i], input)));
    }
  }
  good = admit_times(times, good);
  commit_lines(lines, good, block);
  return {at + lines[good].begin, stopped || good + 1 < lines.size()};
}

std::size_t JsonParser::read_times(const CellColumn& cells, core::Time* times) {
  if (options_.untimed) return std::fill_n(times, cells.rows, 0) - times;
  const auto scan = [&](std::size_t row) {
    return scan_times(cells, row, style(habits.numbers.learned_mark()), time_unit(), times);
  };
  return scan_or_parse(cells.rows, scan, [&](std::size_t row) {
    const char* value = JsonScanner(cells.begin(row), block.memory).here();
    return !cells.is_empty(row) && attempt([&] { times[row] = time_at(value, {}); });
  });
}

std::size_t JsonParser::read_column(const CellColumn& cells, const JsonSheet::Column& column, std::uint32_t input) {
  if (column.positions.empty()) return cells.rows;
  const core::FieldInfo& field = column.field->info;
  const ColumnRoom room = block.table(input).room(column.positions[0]);
  const bool is_alone = column.field->twin == 0;
  if (is_alone && field.is_struct && !field.is_list) {
    note_presence(cells, room);
    return cells.rows;
  }
  const auto scan = [&](std::size_t row) {
    return is_alone && is_scalar(field) ? scan_values(cells, row, style(), field.type, room) : row;
  };
  return scan_or_parse(cells.rows, scan, [&](std::size_t row) { return read_cell(cells, row, column, input); });
}

bool JsonParser::read_cell(const CellColumn& cells, std::size_t row, const JsonSheet::Column& column,
                           std::uint32_t input) {
  char* event = new_event(input);
  if (!cells.is_empty(row)) {
    JsonScanner json(cells.begin(row), block.memory);
    auto next = static_cast<std::size_t>(column.field - column.siblings->data());
    const auto read = [&] {
      JsonEvent(json, block.memory, event).read_member(column.field->name, *column.siblings, next);
    };
    if (!attempt(read)) return false;
  }
  for (const std::uint32_t position : column.positions) block.table(input).set(row, position, event);
  return true;
}

}  // namespace eplc::host

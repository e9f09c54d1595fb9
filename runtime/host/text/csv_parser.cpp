#include "runtime/host/text/csv_parser.h"

#include <algorithm>

#include "runtime/host/text/csv_grid.h"
#include "runtime/host/text/json_event.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {
namespace {

class CsvParser final : public RowParser {
 public:
  CsvParser(Inputs inputs, std::uint32_t input, CsvHeader header, const InputOptions& options)
      : RowParser(inputs, options),
        input_(input),
        trees_(field_trees(fields_of(inputs[input]))),
        fields_(flatten(trees_)),
        header_(std::move(header)),
        columns_(header_.names.size()) {
    habits.numbers = NumberStyle(header_.cells.separator);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (header_.columns[i] && fields_[i].field->wanted) columns_[*header_.columns[i]].push_back(&fields_[i]);
    }
    divide_columns();
  }

  /// A line that is no row may be a comment, or the header again where files were joined.
  Row read_row(const char* at, const char* end) override {
    if (is_empty_row(at)) return {end_of_line(at)};
    try {
      return read_cells(at, end);
    } catch (const TextFault&) {
      if ((*at != '#' || may_be_row(at)) && !repeats_header(at)) throw;
      return {end_of_line(at)};
    }
  }

 private:
  /// Columns of the file, and the positions of the fields that they fill.
  struct Group {
    std::vector<std::size_t> columns;
    std::vector<std::uint32_t> positions;
  };

  void divide_columns() {
    for (const FieldTree& field : trees_) add_used_positions(field, compound_.positions);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (columns_[column].empty()) continue;
      const FieldTree& field = *columns_[column][0]->field;
      if (columns_[column].size() > 1 || !is_scalar(field.info) || field.info.parent >= 0) {
        compound_.columns.push_back(column);
        continue;
      }
      scalars_.push_back({{column}, {field.position}});
      compound_.positions.erase(std::find(compound_.positions.begin(), compound_.positions.end(), field.position));
    }
  }

  Stretch read_stretch(const char* at, std::size_t size) override {
    marks_.find_in_csv(at, size, header_.cells.separator, header_.padded);
    CsvGrid grid(at, marks_, columns_.size(), header_.cells.separator);
    ColumnTable& table = block.table(input_);
    table.reserve(grid.rows());
    core::Time* times = block.reserve_times(grid.rows());
    grid.keep(header_.time_column ? read_times(grid.column(*header_.time_column), times) : give_times(grid, times));
    for (const Group& scalar : scalars_) grid.keep(read_scalars(grid, scalar, times));
    for (std::size_t row = 0; !compound_.positions.empty() && row < grid.rows(); ++row) {
      if (!read_group(grid, compound_, row)) grid.keep(row);
    }
    grid.keep(admit_times(times, grid.rows()));
    block.commit(input_, static_cast<std::uint32_t>(grid.rows()));
    return {grid.end(), grid.stopped()};
  }

  CellStyle style(char decimal_mark) {
    return {header_.padded ? CellStyle::Format::padded_csv : CellStyle::Format::csv, decimal_mark,
            habits.numbers.learned_mark() == '.', marks_.found, &block.memory};
  }

  std::size_t read_times(const CellColumn& cells, core::Time* times) {
    // Until a decimal mark is known, no time can have lost a fraction.
    times_are_longs_ = time_unit() == TimeUnit::milliseconds && is_digit(habits.numbers.learned_mark());
    const auto scan = [&](std::size_t row) {
      return scan_times(cells, row, style(habits.numbers.learned_mark()), time_unit(), times);
    };
    return scan_or_parse(cells.rows, scan, [&](std::size_t row) {
      times_are_longs_ = false;
      return attempt([&] { times[row] = time_of(cell_at(cells, row)); });
    });
  }

  /// Without a time column, nothing else stops at an empty row.
  std::size_t give_times(const CsvGrid& grid, core::Time* times) const {
    std::size_t row = 0;
    while (row < grid.rows() && !is_empty_row(grid.column(0).begin(row))) times[row++] = default_time.value();
    return row;
  }

  std::size_t read_scalars(const CsvGrid& grid, const Group& scalar, const core::Time* times) {
    const CellColumn cells = grid.column(scalar.columns[0]);
    const core::FieldType type = columns_[scalar.columns[0]][0]->field->info.type;
    const ColumnRoom room = block.table(input_).room(scalar.positions[0]);
    if (scalar.columns[0] == header_.time_column && type == core::FieldType::int64 && times_are_longs_) {
      std::copy_n(times, cells.rows, reinterpret_cast<core::Time*>(room.values));
      return cells.rows;
    }
    const auto scan = [&](std::size_t row) {
      return scan_values(cells, row, style(habits.numbers.plain_mark()), type, room);
    };
    return scan_or_parse(cells.rows, scan, [&](std::size_t row) { return read_group(grid, scalar, row); });
  }

  bool read_group(const CsvGrid& grid, const Group& group, std::size_t row) {
    return attempt([&] {
      char* event = new_event(input_);
      for (const std::size_t column : group.columns) parse_fields(cell_at(grid.column(column), row), column, event);
      for (const std::uint32_t position : group.positions) block.table(input_).set(row, position, event);
    });
  }

  Token cell_at(const CellColumn& cells, std::size_t row) {
    const char* at = cells.begin(row);
    return cut_cell(at, cells.end(row)).value();
  }

  bool is_empty_row(const char* at) const {
    while (*at == header_.cells.separator || is_blank(*at) || (at[0] == '"' && at[1] == '"')) at += *at == '"' ? 2 : 1;
    return is_line_break(*at);
  }

  std::vector<Token> cells_of_line(const char* at) {
    return header_.cells.cut_row(at, end_of_line(at), block.memory).value_or(std::vector<Token>{});
  }

  /// Whether its first cell may be text, and it has all the others.
  bool may_be_row(const char* line) {
    const auto is_number = [](const FlatField* flat) {
      return !flat->field->info.is_list && !is_text(flat->field->info.type);
    };
    return header_.time_column != 0 && std::none_of(columns_[0].begin(), columns_[0].end(), is_number) &&
           cells_of_line(line).size() >= columns_.size();
  }

  bool repeats_header(const char* line) {
    const std::vector<Token> cells = cells_of_line(line);
    return std::equal(cells.begin(), cells.end(), header_.names.begin(), header_.names.end(),
                      [](const Token& cell, const std::string& name) { return trim(cell.text) == name; });
  }

  Row read_cells(const char* at, const char* end) {
    char* event = new_event(input_);
    Row row{nullptr, Event{default_time.value_or(0), input_, event}};
    for (std::size_t column = 0;; ++at) {
      const std::optional<Token> cell = cut_cell(at, end);
      if (!cell) return {};
      if (column == header_.time_column) {
        row.event->time = time_of(*cell);
        row.time_text = cell->where;
      }
      parse_fields(*cell, column, event);
      if (++column == columns_.size()) break;
      if (*at != header_.cells.separator) refuse_short_row(at, column);
    }
    row.end = *at == header_.cells.separator ? skip_empty_cells(at) : at;
    return row;
  }

  std::optional<Token> cut_cell(const char*& at, const char* end) {
    std::optional<Token> cell = header_.cells.cut(at, end, block.memory);
    if (cell && header_.padded && !cell->quoted) cell->text = trim(cell->text);
    return cell;
  }

  core::Time time_of(const Token& cell) { return column_time(cell, header_.names[*header_.time_column]); }

  void parse_fields(const Token& cell, std::size_t column, char* event) {
    for (const FlatField* field : columns_[column]) parse_field(cell, *field, event);
  }

  void parse_field(const Token& cell, const FlatField& flat, char* event) {
    const core::FieldInfo& field = flat.field->info;
    const bool is_string = is_text(field.type) && !field.is_list;
    if (is_string ? cell.text.empty() && !cell.quoted : means_null(cell.text)) {
      store(event, field.null_offset, true);
      return;
    }
    for (const FieldTree* holder : flat.holders) store(make_value(holder->info, event), 0, true);
    if (field.is_list || field.type == core::FieldType::dynamic) return parse_json(cell, *flat.field, event);
    parse_scalar(cell, field, habits.numbers, make_value(field, event));
  }

  /// A list is JSON. A dynamic value is a number, `true` or `false` if it looks like one, and else a string.
  void parse_json(const Token& cell, const FieldTree& field, char* event) {
    const std::string margin(TextWindow::kMargin, '\n');
    json_.clear();
    json_.put(margin);
    const bool is_number = !cell.quoted && skip_json_number(cell.text.begin()) == cell.text.end();
    if (field.info.is_list || is_number || cell.text == "true" || cell.text == "false") {
      json_.put(cell.text);
    } else {
      json_.put_json_string(cell.text);
    }
    const std::size_t size = json_.text().size() - margin.size();
    json_.put(margin);
    const char* text = block.memory.copy(json_.text().data(), json_.text().size()) + margin.size();
    try {
      JsonScanner json(text, block.memory);
      JsonEvent(json, block.memory, event).read_value(field);
      if (json.here() != text + size) json.expected("the end of the cell");
    } catch (const TextFault& fault) {
      throw TextFault{cell.where, fault.message, field.info.is_list ? "write a list as JSON: \"[1,2]\"" : fault.hint};
    }
  }

  [[noreturn]] void refuse_short_row(const char* at, std::size_t count) const {
    throw TextFault{
        at, "this row has " + std::to_string(count) + " of the header's " + std::to_string(columns_.size()) + " cells",
        quote(header_.names[count]) + " is missing"};
  }

  const char* skip_empty_cells(const char* at) const {
    if (is_empty_row(at)) return end_of_line(at);
    throw TextFault{at + 1, "this row has more cells than the header's " + std::to_string(columns_.size()),
                    "a cell that holds the separator needs quotes"};
  }

  std::uint32_t input_;
  std::vector<FieldTree> trees_;
  std::vector<FlatField> fields_;
  CsvHeader header_;
  /// For each column of the file, the fields that the fragment reads from it.
  std::vector<std::vector<const FlatField*>> columns_;
  /// Columns that are one number, boolean or string each, and all the others.
  std::vector<Group> scalars_;
  Group compound_;
  /// The times of this stretch are what a `long` field would read from their column.
  bool times_are_longs_ = false;
  TextBuffer json_;
};

}  // namespace

std::unique_ptr<RowParser> make_csv_parser(Inputs inputs, std::uint32_t input, CsvHeader header,
                                           const InputOptions& options) {
  return std::make_unique<CsvParser>(inputs, input, std::move(header), options);
}

}  // namespace eplc::host

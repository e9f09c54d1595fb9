#include <algorithm>

#include "runtime/host/text/csv_header.h"
#include "runtime/host/text/json_event.h"
#include "runtime/host/text/readers.h"
#include "runtime/host/text/row_reader.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {
namespace {

class CsvReader final : public RowReader {
 public:
  CsvReader(TextFile file, Inputs inputs, std::uint32_t input, const InputOptions& options)
      : RowReader(std::move(file), inputs, options),
        input_(input),
        trees_(field_trees(fields_of(inputs[input]))),
        fields_(flatten(trees_)),
        header_(read_csv_header(file_, fields_, options_.time)),
        columns_(header_.names.size()) {
    numbers_ = NumberStyle(header_.cells.separator);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (header_.columns[i] && fields_[i].field->wanted) columns_[*header_.columns[i]].fields.push_back(&fields_[i]);
    }
    for (Column& column : columns_) choose_scan(column, &column == &columns_[header_.time_column]);
  }

 private:
  /// The fast path for a column's cells.
  enum class Scan : std::uint8_t { none, skip, number, text, time };

  struct Column {
    Scan scan = Scan::none;
    bool is_time = false;
    /// The first of `fields`, at hand.
    core::FieldInfo info{};
    std::vector<const FlatField*> fields;
  };

  struct Row {
    char* event;
    core::Time time = 0;
    const char* time_cell = nullptr;
  };

  void choose_scan(Column& column, bool is_time) const {
    column.is_time = is_time;
    if (column.fields.empty()) {
      column.scan = is_time ? Scan::time : Scan::skip;
      return;
    }
    column.info = column.fields[0]->field->info;
    if (column.fields.size() > 1 || column.info.is_list || column.info.parent >= 0) return;
    if (is_time) {
      column.scan = column.info.type == core::FieldType::int64 ? Scan::time : Scan::none;
    } else if (column.info.type == core::FieldType::string) {
      column.scan = header_.padded ? Scan::none : Scan::text;
    } else {
      column.scan = Scan::number;
    }
  }

  void read_rows() override {
    while (has_room()) {
      const char* end = is_empty_row(file_.begin()) ? end_of_line(file_.begin()) : read_row_or_remark();
      if (end == nullptr) return;
      file_.consume(skip_line_break(end));
    }
  }

  bool is_empty_row(const char* at) const {
    while (*at == header_.cells.separator || is_blank(*at) || (at[0] == '"' && at[1] == '"')) at += *at == '"' ? 2 : 1;
    return is_line_break(*at);
  }

  /// A line that is no row may be a comment, or the header again where files were joined.
  const char* read_row_or_remark() {
    try {
      return read_row();
    } catch (const TextFault&) {
      const bool may_be_row = !columns_[0].is_time && columns_[0].scan != Scan::number && has_all_cells();
      if ((*file_.begin() != '#' || may_be_row) && !repeats_header()) throw;
      return end_of_line(file_.begin());
    }
  }

  std::vector<Token> cells_of_line() {
    const char* at = file_.begin();
    return header_.cells.cut_row(at, end_of_line(at), memory_).value_or(std::vector<Token>{});
  }

  bool has_all_cells() { return cells_of_line().size() >= columns_.size(); }

  bool repeats_header() {
    const std::vector<Token> cells = cells_of_line();
    return std::equal(cells.begin(), cells.end(), header_.names.begin(), header_.names.end(),
                      [](const Token& cell, const std::string& name) { return trim(cell.text) == name; });
  }

  /// Returns the row's line break; null if the row goes on beyond the window.
  const char* read_row() {
    Row row{new_event(input_)};
    const char separator = header_.cells.separator;
    const char* at = file_.begin();
    CellEnds ends(at, separator);
    for (const Column *column = columns_.data(), *last = &columns_.back();; ++column, ++at) {
      if (const char* end = ends.next(); scan_cell(at, end, *column, row)) {
        at = end;
      } else {
        at = parse_cell(at, *column, row);
        if (at == nullptr) return nullptr;
        ends.move_to(at + 1);
      }
      if (column == last) break;
      if (*at != separator) refuse_short_row(at, *column);
    }
    if (*at == separator) at = skip_empty_cells(at);
    add({row.time, input_, row.event}, row.time_cell);
    return at;
  }

  /// False leaves the cell to `parse_cell`.
  EPLC_INLINE bool scan_cell(const char* at, const char* end, const Column& column, Row& row) const {
    const auto is_plain = [at] { return *at != '"' && *at != ' '; };
    switch (column.scan) {
      case Scan::none:
        return false;
      case Scan::skip:
        return is_plain();
      case Scan::number:
        return scan_number(at, column.info.type, numbers_.plain_mark(), make_value(column.info, row.event)) == end;
      case Scan::text:
        store(make_value(column.info, row.event), 0, core::Text{at, static_cast<std::uint32_t>(end - at)});
        return at != end && is_plain() && is_ascii(at, end);
      case Scan::time: {
        const bool scanned = times_are_plain() && scan_integer(at, row.time) == end;
        if (!column.fields.empty()) store(make_value(column.info, row.event), 0, row.time);
        row.time_cell = at;
        return scanned;
      }
    }
    __builtin_unreachable();
  }

  __attribute__((noinline)) const char* parse_cell(const char* at, const Column& column, Row& row) {
    std::optional<Token> cell = header_.cells.cut(at, file_.end(), memory_);
    if (!cell) return nullptr;
    if (header_.padded && !cell->quoted) cell->text = trim(cell->text);
    if (column.is_time) {
      row.time = column_time(*cell, header_.names[header_.time_column]);
      row.time_cell = cell->where;
    }
    for (const FlatField* field : column.fields) parse_field(*cell, *field, row.event);
    return at;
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
    parse_scalar(cell, field, numbers_, make_value(field, event));
  }

  /// A list is JSON. A dynamic value is a number, `true` or `false` if it looks like one, and else a string.
  void parse_json(const Token& cell, const FieldTree& field, char* event) {
    json_.clear();
    const bool is_number = !cell.quoted && skip_json_number(cell.text.begin()) == cell.text.end();
    if (field.info.is_list || is_number || cell.text == "true" || cell.text == "false") {
      json_.put(cell.text);
    } else {
      json_.put_json_string(cell.text);
    }
    const std::size_t size = json_.text().size();
    json_.put(std::string(TextFile::kReadableAfter + 1, '\n'));
    const char* text = memory_.copy(json_.text().data(), json_.text().size());
    try {
      JsonScanner json(text, memory_);
      JsonEvent(json, memory_, event).read_value(field);
      if (json.here() != text + size) json.expected("the end of the cell");
    } catch (const TextFault& fault) {
      throw TextFault{cell.where, fault.message, field.info.is_list ? "write a list as JSON: \"[1,2]\"" : fault.hint};
    }
  }

  [[noreturn]] void refuse_short_row(const char* at, const Column& last_read) const {
    const auto count = static_cast<std::size_t>(&last_read - columns_.data()) + 1;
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
  std::vector<Column> columns_;
  TextBuffer json_;
};

}  // namespace

std::unique_ptr<EventSource> read_csv(TextFile file, Inputs inputs, std::uint32_t input, const InputOptions& options) {
  return std::make_unique<CsvReader>(std::move(file), inputs, input, options);
}

}  // namespace eplc::host

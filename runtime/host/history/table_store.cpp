#include "runtime/host/history/table_store.h"

#include <algorithm>

#include "runtime/host/history/cursor.h"
#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/scalars.h"
#include "runtime/host/text/text_window.h"
#include "runtime/host/text/words.h"

namespace eplc::host::history {
namespace {

/// An exact name wins, as in a CSV header.
int column_named(const Database::Statement& row, const std::string& name) {
  int found = -1;
  for (int column = row.columns(); column-- > 0;) {
    if (row.column_name(column) == name) return column;
    if (same_name(row.column_name(column), name)) found = column;
  }
  return found;
}

/// SQLite lets any column hold anything, and a table imported from CSV has only text. Throws `TextFault`.
void take_cell(const Database::Statement& row, int column, const core::FieldInfo& field, NumberStyle& style,
               char* event) {
  const Cell cell = row.cell(column);
  store(event, field.null_offset, true);
  if (std::holds_alternative<std::monostate>(cell)) return;
  const auto* real = std::get_if<double>(&cell);
  if (real != nullptr && field.type == core::FieldType::float64) return store(make_value(field, event), 0, *real);
  if (real != nullptr && field.type == core::FieldType::float32)
    return store(make_value(field, event), 0, static_cast<float>(*real));
  const std::string_view text = is_text(field.type) ? row.text(column) : trim(row.text(column));
  if (is_text(field.type) || !means_null(text))
    parse_scalar({text, text.begin()}, field, style, make_value(field, event));
}

}  // namespace

TableStore::TableStore(const core::InputInfo& input, TableOrigin origin)
    : table_(input.name),
      origin_(std::move(origin)),
      fields_(input.fields, input.fields + input.field_count),
      event_size_(input.event_size) {
  if (origin_.keys == 0 || origin_.keys >= fields_.size()) throw UsageError(quote(table_) + " is no table with @Load");
  for (core::FieldInfo& field : fields_) field.used = true;
  gone_ = fields_.back();
  fields_.pop_back();
}

Bytes TableStore::layout() const {
  Bytes bytes = encode_fields(kept_fields(view_of(fields_)));
  Encoder{bytes}(origin_.keys);
  return bytes;
}

/// False if it has replaced a row.
bool TableStore::put(TableRows& rows, void* event) const {
  const auto bytes = [&](Fields fields) {
    script::Writer writer;
    script::transfer_fields(writer, fields, event);
    return std::string(text_in(writer.written()));
  };
  return rows.insert_or_assign(bytes(keys()), bytes(values())).second;
}

TableRows TableStore::read(std::optional<core::Time> now) const try {
  return origin_.stream.empty() ? read_database() : read_history(now);
} catch (const Error& error) {
  throw Error("cannot load the table " + quote(table_) + ": " + error.what());
}

TableRows TableStore::read_database() const {
  const Database database(origin_.file, Database::Access::read);
  Database::Statement row(database, origin_.query);
  std::vector<int> columns;
  for (const core::FieldInfo& field : fields_) {
    columns.push_back(column_named(row, field.name));
    if (columns.back() < 0) throw Error(origin_.file + " gives no column " + quote(field.name));
  }
  TableRows rows;
  NumberStyle style;
  std::vector<std::uint64_t> event((event_size_ + 7) / 8);
  while (row.next()) {
    const auto place = [&] { return origin_.file + ", row " + std::to_string(rows.size() + 1) + ": "; };
    try {
      for (std::size_t i = 0; i < fields_.size(); ++i)
        take_cell(row, columns[i], fields_[i], style, reinterpret_cast<char*>(event.data()));
    } catch (const TextFault& fault) {
      throw Error(place() + fault.message);
    }
    if (!put(rows, event.data())) throw Error(place() + "an earlier row has the same primary key");
  }
  return rows;
}

TableRows TableStore::read_history(std::optional<core::Time> now) const {
  const Database file = open_file(origin_.file, Database::Access::read);
  const Contents contents = read_contents(file);
  const StreamState* stream = contents.find(origin_.stream);
  if (stream == nullptr)
    throw Error(origin_.file + " has kept no " + quote(origin_.stream) + "; it has " + list_names(contents.streams));
  TableRows rows;
  if (stream->rows == 0) return rows;
  const EventLayout layout({"", fields_.data(), static_cast<std::uint32_t>(fields_.size()), event_size_});
  std::vector<std::uint64_t> event = layout.blank();
  Cursor cursor(file, *stream, view_of(fields_), 0,
                origin_.last ? now.value_or(contents.reached) - *origin_.last : kAlways);
  for (Batch batch = cursor.read(stream->rows); batch.size > 0; batch = cursor.read(stream->rows)) {
    for (std::uint32_t row = 0; row < batch.size; ++row) {
      if (now && batch.times[row] >= *now) return rows;
      layout.copy_row(batch, row, event.data());
      put(rows, event.data());
    }
  }
  return rows;
}

Bytes TableStore::changes(const TableRows& before, const TableRows& after, bool repeats) {
  Bytes bytes;
  Encoder out(bytes);
  for (const auto& [key, row] : before) {
    if (after.count(key) == 0) out(key, false);
  }
  for (const auto& [key, row] : after) {
    const auto earlier = before.find(key);
    if (repeats || earlier == before.end() || earlier->second != row) out(key, true, row);
  }
  return bytes;
}

void TableStore::each_change(ByteView changes, const std::function<void(ByteView, std::optional<ByteView>)>& use) {
  for (Decoder in(changes); !in.at_end();) {
    const ByteView key = in.bytes();
    use(key, in.number<bool>() ? std::optional(in.bytes()) : std::nullopt);
  }
}

void TableStore::each_event(ByteView changes, const std::function<void(void*)>& use) const {
  std::vector<std::uint64_t> event((event_size_ + 7) / 8);
  script::Reader reader;
  each_change(changes, [&](ByteView key, std::optional<ByteView> row) {
    std::fill(event.begin(), event.end(), 0);
    reader.begin(key);
    script::transfer_fields(reader, keys(), event.data());
    reader.go_on(row.value_or(ByteView{}));
    if (row) script::transfer_fields(reader, values(), event.data());
    store(event.data(), gone_.offset, !row);
    use(event.data());
  });
}

}  // namespace eplc::host::history

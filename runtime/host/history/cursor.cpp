#include "runtime/host/history/cursor.h"

#include <algorithm>

#include "runtime/host/checksum.h"
#include "runtime/host/pack/table_buffer.h"
#include "runtime/host/text/words.h"

namespace eplc::host::history {
namespace {

bool is_number(const KeptField& field) {
  return !field.is_list && (pack::is_integer(field.type) || pack::is_floating(field.type));
}

bool fits(const KeptField& stored, const KeptField& wanted) {
  return (stored.type == wanted.type && stored.is_list == wanted.is_list && stored.is_struct == wanted.is_struct &&
          stored.is_file == wanted.is_file) ||
         (is_number(stored) && is_number(wanted) && stored.type < wanted.type);
}

}  // namespace

Cursor::Cursor(const Database& file, const StreamState& stream, Fields fields, std::uint32_t input, core::Time from)
    : file_(file),
      stream_(stream.name),
      fields_(fields),
      wanted_(kept_fields(fields)),
      input_(input),
      from_(std::max(from, stream.kept_from)),
      next_row_(file.run("SELECT first_row FROM blocks WHERE stream = ? AND last_time >= ? "
                         "ORDER BY last_time, first_row LIMIT 1",
                         {stream_, from_})
                    .value_or(stream.rows)),
      columns_(fields.size) {
  adopt(stream.layout, true);
}

void Cursor::adopt(std::int64_t layout, bool is_latest) {
  layout_ = layout;
  stored_ = read_layout(file_, layout);
  sources_.assign(fields_.size, std::nullopt);
  std::vector<bool> decoded(kFirstFieldColumn + stored_.size());
  decoded[kTimeColumn] = decoded[kTurnColumn] = true;
  for (std::size_t field = 0; field < fields_.size; ++field) {
    if (fields_[field].used) sources_[field] = column_for(field, is_latest);
    if (sources_[field]) decoded[*sources_[field]] = true;
  }
  decoder_.emplace(columns_of(stored_), decoded);
}

/// A stream may have both `x` and `x?`.
std::optional<std::size_t> Cursor::column_for(std::size_t field, bool is_latest) const {
  const KeptField& wanted = wanted_[field];
  const std::string path = path_of(wanted_, field);
  const KeptField* unfit = nullptr;
  for (std::size_t i = 0; i < stored_.size(); ++i) {
    if (stored_[i].name != wanted.name || path_of(stored_, i) != path) continue;
    if (fits(stored_[i], wanted)) return kFirstFieldColumn + i;
    unfit = &stored_[i];
  }
  const std::string where = file_.path() + ": " + quote(stream_);
  if (unfit != nullptr)
    throw Error(where + " has kept " + quote(path) + " as " + type_name(*unfit) + ", and the queries take it as " +
                type_name(wanted));
  if (path == kTimeField && fits({"", core::FieldType::int64}, wanted) && pack::is_integer(wanted.type))
    return kTimeColumn;
  if (!is_latest) return std::nullopt;
  KeptFields outermost;
  std::copy_if(stored_.begin(), stored_.end(), std::back_inserter(outermost),
               [](const KeptField& one) { return one.parent < 0; });
  throw Error(where + " has kept no field " + quote(path) + "; it has " + list_names(outermost));
}

/// The block is looked for by the row's number, since a writer may have joined it with others since the last call.
pack::Table Cursor::decode_block(std::int64_t& first_row) {
  Database::Statement block(file_,
                            "SELECT first_row, rows, layout, goal, checksum, data FROM blocks "
                            "WHERE stream = ? AND first_row <= ? ORDER BY first_row DESC LIMIT 1",
                            {stream_, next_row_});
  if (!block.next()) throw Error(file_.path() + ": rows of " + quote(stream_) + " expired before they could be read");
  first_row = block.integer(0);
  const std::int64_t rows = block.integer(1);
  const ByteView data = bytes_of(block.text(5));
  bulk::expect(first_row >= 0 && rows <= pack::kMostFrameRows && next_row_ - first_row < rows &&
               crc32c(0, data.data, data.size) == block.integer(4));
  if (block.integer(2) != layout_) adopt(block.integer(2), false);
  const pack::Goal goal = block.integer(3) == 0 ? pack::Goal::size : pack::Goal::speed;
  return decoder_->decode(goal, data, static_cast<std::uint32_t>(rows));
}

Batch Cursor::read(std::int64_t end_row) try {
  while (next_row_ < end_row) {
    std::int64_t first_row = 0;
    const pack::Table table = decode_block(first_row);
    const auto* times = static_cast<const core::Time*>(table.columns[kTimeColumn].values);
    const core::Time* end = times + std::min<std::int64_t>(table.rows, end_row - first_row);
    const core::Time* begin = std::lower_bound(times + (next_row_ - first_row), end, from_);
    next_row_ = first_row + (end - times);
    if (begin == end) continue;
    memory_.reset();
    lists_.begin({});
    for (std::size_t field = 0; field < fields_.size; ++field) {
      if (fields_[field].used) columns_[field] = fitted(field, table);
    }
    turns_ = static_cast<const std::int32_t*>(table.columns[kTurnColumn].values);
    return {input_, static_cast<std::uint32_t>(end - begin), begin, columns_.data(),
            static_cast<std::uint32_t>(begin - times)};
  }
  return {input_, 0, nullptr, nullptr, 0};
} catch (const bulk::Damaged&) {
  throw Error(file_.path() + ": a block of " + quote(stream_) + " is damaged");
}

/// Its bitmap has a spare byte, as the readers of a batch expect.
eplc_column Cursor::fitted(std::size_t field, const pack::Table& table) {
  if (!sources_[field]) return all_null(table.rows);
  eplc_column column = table.columns[*sources_[field]];
  if (column.nulls != nullptr) {
    char* nulls = memory_.take(bulk::bytes_for(table.rows) + 1);
    column.nulls = static_cast<std::uint8_t*>(std::memcpy(nulls, column.nulls, bulk::bytes_for(table.rows)));
  }
  const core::FieldType type = wanted_[field].type;
  if (wanted_[field].is_list) return as_lists(column, type, table.rows);
  const core::FieldType stored =
      *sources_[field] == kTimeColumn ? type : stored_[*sources_[field] - kFirstFieldColumn].type;
  return stored == type ? column : widened(column, stored, type, table.rows);
}

eplc_column Cursor::widened(const eplc_column& column, core::FieldType from, core::FieldType to, std::uint32_t rows) {
  char* values = memory_.take(rows * value_size(to));
  pack::with_number_type(from, [&](auto narrow) {
    pack::with_number_type(to, [&](auto wide) {
      for (std::size_t row = 0; row < rows; ++row)
        store(values, row * sizeof wide,
              static_cast<decltype(wide)>(load<decltype(narrow)>(column.values, row * sizeof narrow)));
    });
  });
  return {values, column.nulls};
}

eplc_column Cursor::as_lists(const eplc_column& column, core::FieldType type, std::uint32_t rows) {
  char* lists = static_cast<char*>(std::memset(memory_.take(rows * sizeof(eplc_list)), 0, rows * sizeof(eplc_list)));
  for (std::size_t row = 0; row < rows; ++row) {
    const auto [bytes, present] = pack::field_at<core::Text>(column, row);
    if (!present) continue;
    lists_.go_on(bytes_of(std::string_view(bytes.data, bytes.size)));
    script::transfer_list(lists_, type, lists + (row * sizeof(eplc_list)));
  }
  return {lists, column.nulls};
}

eplc_column Cursor::all_null(std::uint32_t rows) {
  const auto filled = [&](std::size_t bytes, int with) { return std::memset(memory_.take(bytes), with, bytes); };
  return {filled(rows * sizeof(eplc_list), 0), static_cast<std::uint8_t*>(filled(bulk::bytes_for(rows) + 1, 0xFF))};
}

}  // namespace eplc::host::history

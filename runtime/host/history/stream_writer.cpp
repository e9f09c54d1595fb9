#include "runtime/host/history/stream_writer.h"

#include <algorithm>

#include "runtime/core/env.h"
#include "runtime/host/checksum.h"

namespace eplc::host::history {
namespace {

/// A seek decodes one block.
constexpr std::uint32_t kBlockRows = 1 << 16;
constexpr std::uint32_t kMostPieces = 64;
/// A block spans this part of the time for which it is kept, at most. So much may wait to be deleted.
constexpr core::Time kBlocksInSpan = 8;

std::int64_t layout_number(const Database& file, const KeptFields& fields) {
  const Bytes bytes = encode_fields(fields);
  Database::Statement insert(file, "INSERT INTO layouts(fields) VALUES (?) ON CONFLICT DO NOTHING");
  Database::Statement find(file, "SELECT id FROM layouts WHERE fields = ?");
  for (Database::Statement* statement : {&insert, &find}) statement->bind_bytes(1, bytes_of(bytes));
  insert.run();
  return find.run().value();
}

}  // namespace

StreamWriter::StreamWriter(const Database& file, const Heading& heading)
    : file_(file),
      state_{heading.stream, heading.keep, layout_number(file, heading.fields)},
      fresh_(pack::types_of(columns_of(heading.fields))),
      open_(pack::types_of(columns_of(heading.fields))),
      most_rows_(std::min(kBlockRows, open_.most_rows())),
      piece_encoder_(columns_of(heading.fields), pack::Goal::speed),
      open_encoder_(columns_of(heading.fields), pack::Goal::speed),
      block_encoder_(columns_of(heading.fields), heading.goal) {}

void StreamWriter::resume(const StreamState* stored) {
  if (stored != nullptr) {
    if (stored->rows != state_.rows || stored->kept_from > opened_at_) forget_open_block();
    state_ = {state_.name,        state_.keep,       state_.layout,    stored->rows,
              stored->first_time, stored->last_time, stored->kept_from};
  }
  if (stored == nullptr || stored->keep != state_.keep || stored->layout != state_.layout) write_state();
}

void StreamWriter::add(core::Time time, std::int32_t turn, Fields fields, const char* row) {
  if (time >= closes_at_) store(true);
  if (open_.rows() + fresh_rows_ == 0) open_block(time);
  if (fresh_rows_ == fresh_.rows()) fresh_.grow(std::min(most_rows_, (2 * fresh_rows_) + 16));
  fresh_.set(kTimeColumn, fresh_rows_, core::Nullable<core::Time>(time));
  fresh_.set(kTurnColumn, fresh_rows_, core::Nullable<std::int32_t>(turn));
  for (std::uint32_t i = 0; i < fields.size; ++i) add_field(kFirstFieldColumn + i, fields[i], row);
  state_.first_time = std::min(state_.first_time, time);
  state_.last_time = time;
  if (open_.rows() + ++fresh_rows_ == most_rows_ || !fresh_.has_room_for_text()) store(true);
}

EPLC_INLINE void StreamWriter::add_field(std::size_t column, const core::FieldInfo& field, const char* row) {
  const bool is_null = load<bool>(row, field.null_offset);
  if (field.is_list) {
    list_.clear();
    if (!is_null) script::transfer_list(list_, field.type, const_cast<char*>(row) + field.offset);
    const std::string_view bytes = text_in(list_.written());
    return fresh_.set_copy(column, fresh_rows_, {{bytes.data(), static_cast<std::uint32_t>(bytes.size())}, !is_null});
  }
  with_type(field.type, [&](auto zero) EPLC_INLINE_LAMBDA {
    using T = decltype(zero);
    const core::Nullable<T> value = is_null ? core::Nullable<T>{} : core::Nullable<T>(load<T>(row, field.offset));
    if constexpr (std::is_same_v<T, core::Text>) {
      fresh_.set_copy(column, fresh_rows_, value);
    } else {
      fresh_.set(column, fresh_rows_, value);
    }
  });
}

void StreamWriter::store(bool closes) {
  if (fresh_rows_ == 0 && (!closes || open_.rows() == 0)) return;
  const pack::Table fresh{fresh_rows_, fresh_.table().columns};
  const std::int64_t first_row = state_.rows - open_.rows();
  const bool is_whole = closes && open_.rows() == 0;
  // A piece whose text does not fit in the open block is a block by itself.
  if (!is_whole && open_.append({0, fresh.rows, nullptr, fresh.columns, 0}, fresh.rows) < fresh.rows) {
    write_block(block_encoder_, state_.rows, fresh);
    closes = true;
  } else if (closes || ++pieces_ % kMostPieces == 0) {
    file_.run("DELETE FROM blocks WHERE stream = ? AND first_row >= ?", {state_.name, first_row});
    write_block(closes ? block_encoder_ : open_encoder_, first_row, is_whole ? fresh : open_.table());
  } else {
    write_block(piece_encoder_, state_.rows, fresh);
  }
  state_.rows += std::exchange(fresh_rows_, 0);
  fresh_.assign(0);
  if (closes) forget_open_block();
  write_state();
}

void StreamWriter::write_block(BlockEncoder& encoder, std::int64_t first_row, const pack::Table& table) {
  const pack::Frame frame = encoder.encode(table);
  Database::Statement insert(
      file_, "INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      {state_.name, first_row, std::int64_t{table.rows}, state_.last_time, state_.layout,
       static_cast<std::int64_t>(encoder.goal()), std::int64_t{crc32c(0, frame.data, frame.size)}});
  insert.bind_bytes(8, frame);
  insert.run();
}

void StreamWriter::write_state() const {
  file_.run(
      "INSERT INTO streams VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE "
      "SET keep = ?2, layout = ?3, rows = ?4, first_time = ?5, last_time = ?6, kept_from = ?7",
      {state_.name, state_.keep, state_.layout, state_.rows, state_.first_time, state_.last_time, state_.kept_from});
}

void StreamWriter::open_block(core::Time time) {
  opened_at_ = time;
  if (state_.keep > 0) closes_at_ = core::Env::after(time, (state_.keep / kBlocksInSpan) + 1);
}

void StreamWriter::forget_open_block() {
  open_.assign(0);
  pieces_ = 0;
  closes_at_ = core::kNever;
}

}  // namespace eplc::host::history

#pragma once

#include <cstdint>

#include "runtime/host/history/block_codec.h"
#include "runtime/host/history/format.h"
#include "runtime/host/link/script_io.h"
#include "runtime/host/pack/table_buffer.h"

namespace eplc::host::history {

/// How a stream is to be kept.
struct Heading {
  std::string stream;
  /// 0 for ever.
  core::Time keep = 0;
  pack::Goal goal = pack::Goal::speed;
  KeptFields fields;
};

/// Turns the rows of one stream into blocks, within its caller's transactions.
///
/// A live node commits a few rows at a time, and they have to be safe at once. So each commit stores a small *piece*,
/// and now and then the pieces of the open block are replaced by one that has them all.
class StreamWriter {
 public:
  StreamWriter(const Database& file, const Heading& heading);

  const StreamState& state() const { return state_; }

  /// At the start of a transaction, with what the file says: rows may have expired, or another writer been at work.
  void resume(const StreamState* stored);
  /// `fields` are those of the heading, in the struct at `row`. The time does not go back.
  void add(core::Time time, std::int32_t turn, Fields fields, const char* row);
  /// Stores the rows that are not stored yet. With `closes`, later ones begin a new block.
  void store(bool closes);

 private:
  void add_field(std::size_t column, const core::FieldInfo& field, const char* row);
  void write_block(BlockEncoder& encoder, std::int64_t first_row, const pack::Table& table);
  void write_state() const;
  void open_block(core::Time time);
  void forget_open_block();

  const Database& file_;
  StreamState state_;
  /// The rows since the last piece; and all the pieces of the open block.
  pack::TableBuffer fresh_;
  pack::TableBuffer open_;
  std::uint32_t fresh_rows_ = 0;
  std::uint32_t pieces_ = 0;
  core::Time opened_at_ = core::kNever;
  /// When the open block is full.
  std::uint32_t most_rows_;
  core::Time closes_at_ = core::kNever;
  BlockEncoder piece_encoder_;
  BlockEncoder open_encoder_;
  BlockEncoder block_encoder_;
  script::Writer list_;
};

}  // namespace eplc::host::history

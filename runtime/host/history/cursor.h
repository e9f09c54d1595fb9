#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/host/batch.h"
#include "runtime/host/history/block_codec.h"
#include "runtime/host/history/format.h"
#include "runtime/host/link/script_io.h"

namespace eplc::host::history {

/// In a query's schema or table, a `long` field of this name gets the time of the row.
inline constexpr std::string_view kTimeField = "_time";

/// Gives the rows of a kept stream as those of an input, a block at a time. Fields go by their names: one that older
/// rows lack is null, and a narrower number is widened. Only the columns that the input uses are decoded.
class Cursor {
 public:
  /// It begins at the first row from `from` on, and reads no block before that. Throws `Error` if a field does not fit.
  Cursor(const Database& file, const StreamState& stream, Fields fields, std::uint32_t input, core::Time from);

  /// The rows that come next, up to the row of that number; none if it has come so far. They last until the next call.
  Batch read(std::int64_t end_row);
  /// Of the same rows, counted as their columns are.
  const std::int32_t* turns() const { return turns_; }

 private:
  void adopt(std::int64_t layout, bool is_latest);
  std::optional<std::size_t> column_for(std::size_t field, bool is_latest) const;
  eplc_column fitted(std::size_t field, const pack::Table& table);
  eplc_column widened(const eplc_column& column, core::FieldType from, core::FieldType to, std::uint32_t rows);
  eplc_column as_lists(const eplc_column& column, core::FieldType type, std::uint32_t rows);
  eplc_column all_null(std::uint32_t rows);
  pack::Table decode_block(std::int64_t& first_row);

  const Database& file_;
  const std::string stream_;
  const Fields fields_;
  const KeptFields wanted_;
  const std::uint32_t input_;
  const core::Time from_;
  std::int64_t next_row_ = 0;

  // Of the layout of the block at hand.
  std::int64_t layout_ = -1;
  KeptFields stored_;
  std::vector<std::optional<std::size_t>> sources_;
  std::optional<BlockDecoder> decoder_;

  std::vector<eplc_column> columns_;
  const std::int32_t* turns_ = nullptr;
  Arena memory_;
  script::Reader lists_;
};

}  // namespace eplc::host::history

#include "runtime/host/pack/table_buffer.h"

#include <algorithm>

#include "runtime/host/error.h"

namespace eplc::host::pack {

TableBuffer::TableBuffer(const Types& types) : views_(types.size()) {
  for (const core::FieldType type : types) {
    columns_.push_back({value_size(type), is_text(type)});
    row_bytes_ += value_size(type);
  }
}

std::uint32_t TableBuffer::most_rows() const {
  return static_cast<std::uint32_t>(std::min<std::size_t>(kMostFrameRows, kMostTableBytes / 4 / row_bytes_));
}

std::uint32_t TableBuffer::append(const Batch& batch, std::uint32_t count) {
  count = rows_with_room(batch, count);
  const std::uint32_t first = rows_;
  grow(first + count);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Storage& to = columns_[i];
    const eplc_column& from = batch.columns[i];
    std::memcpy(to.values.data() + (first * to.width), static_cast<const char*>(from.values) + (batch.first * to.width),
                count * to.width);
    for (std::uint32_t row = 0; row < count && (from.nulls != nullptr || to.is_text); ++row) {
      if (to.is_text) {
        const auto [text, present] = field_at<core::Text>(from, batch.first + row);
        set(i, first + row, core::String{{texts_.copy(text.data, text.size), text.size}, present});
      } else if (is_null(from, batch.first + row)) {
        std::memset(to.values.data() + ((first + row) * to.width), 0, to.width);
        set_null(i, first + row);
      }
    }
  }
  return count;
}

std::uint32_t TableBuffer::rows_with_room(const Batch& batch, std::uint32_t count) {
  if (std::none_of(columns_.begin(), columns_.end(), [](const Storage& column) { return column.is_text; }))
    return count;
  std::uint32_t row = 0;
  for (; row < count && has_room_for_text(); ++row) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].is_text) text_bytes_ += field_at<core::Text>(batch.columns[i], batch.first + row).value.size;
    }
  }
  return row;
}

void TableBuffer::assign(std::uint32_t rows) {
  if (rows > kMostFrameRows || rows * row_bytes_ > kMostTableBytes) throw Error("a frame claims too many rows");
  for (Storage& column : columns_) {
    column.nulls.clear();
    column.has_nulls = false;
  }
  texts_.reset();
  text_bytes_ = 0;
  grow(rows);
}

void TableBuffer::grow(std::uint32_t rows) {
  rows_ = rows;
  for (Storage& column : columns_) {
    column.values.resize(std::max(column.values.size(), rows * column.width));
    column.nulls.resize(core::align_to_8((rows + 7) / 8));
  }
}

void TableBuffer::set_null(std::size_t column, std::size_t row) {
  columns_[column].nulls[row / 8] |= 1U << row % 8;
  columns_[column].has_nulls = true;
}

Table TableBuffer::table() {
  std::transform(columns_.begin(), columns_.end(), views_.begin(), [](const Storage& column) {
    return eplc_column{column.values.data(), column.has_nulls ? column.nulls.data() : nullptr};
  });
  return {rows_, views_.data()};
}

}  // namespace eplc::host::pack

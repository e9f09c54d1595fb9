#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/batch.h"
#include "runtime/host/pack/table_codec.h"

namespace eplc::host::pack {

template <class T>
EPLC_INLINE core::Nullable<T> field_at(const eplc_column& column, std::size_t row) {
  if (is_null(column, row)) return {};
  return load<T>(column.values, row * sizeof(T));
}

/// As `with_type`, but nothing happens for a boolean or a string.
template <class Use>
void with_number_type(core::FieldType type, Use use) {
  with_type(type, [&](auto zero) {
    if constexpr (std::is_signed_v<decltype(zero)>) use(zero);
  });
}

/// Holds the rows of one table.
class TableBuffer {
 public:
  explicit TableBuffer(const Types& types);

  std::uint32_t rows() const { return rows_; }
  /// How many rows of these types a table may have, with most of its bytes left for text.
  std::uint32_t most_rows() const;
  bool has_room_for_text() const { return text_bytes_ < kMostTableBytes / 4; }

  /// Copies the first rows of `batch`, with their strings, while there is room for those. Gives how many.
  std::uint32_t append(const Batch& batch, std::uint32_t count);

  /// Makes it a table of this many rows, which `set` fills in. Throws `Error` if no table is that large.
  void assign(std::uint32_t rows);

  /// A string stays where it is.
  template <class T>
  EPLC_INLINE void set(std::size_t column, std::size_t row, core::Nullable<T> field) {
    store(columns_[column].values.data(), row * sizeof(T), field.value);
    if (!field.present) set_null(column, row);
  }

  /// Adds rows, up to this many, which `set` fills in.
  void grow(std::uint32_t rows);
  /// As `set`, with a copy of the string.
  void set_copy(std::size_t column, std::size_t row, core::String field) {
    text_bytes_ += field.value.size;
    set(column, row, core::String{{texts_.copy(field.value.data, field.value.size), field.value.size}, field.present});
  }

  /// Valid until the next change.
  Table table();

 private:
  struct Storage {
    std::size_t width;
    bool is_text;
    std::vector<char> values;
    std::vector<std::uint8_t> nulls;
    bool has_nulls = false;
  };

  std::uint32_t rows_with_room(const Batch& batch, std::uint32_t count);
  void set_null(std::size_t column, std::size_t row);

  std::vector<Storage> columns_;
  std::vector<eplc_column> views_;
  std::size_t row_bytes_ = 0;
  std::uint32_t rows_ = 0;
  Arena texts_;
  std::size_t text_bytes_ = 0;
};

}  // namespace eplc::host::pack

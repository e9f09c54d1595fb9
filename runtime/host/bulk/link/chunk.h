#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/bulk/coded.h"

namespace eplc::host::bulk {

/// A micro-batch of one channel, as generated code reads it. A column is decoded when it is first asked for, and only
/// as far as its `Coded` form. Column 0 is the time.
class Chunk {
 public:
  /// The rows that no filter has rejected.
  core::View<std::uint16_t> rows() const { return rows_; }

  /// Rejects the rows whose value in this column fails `test`, which is asked once for each entry rather than for each
  /// row. False if none is left.
  template <class Value, class Test>
  bool keep_where(std::size_t index, Test test) {
    const Coded* decoded = decode(index);
    if (decoded == nullptr) return false;
    const Coded column = *decoded;
    if (column.entry_count >= rows_.size) return keep([&](std::size_t row) { return test(column.at<Value>(row)); });
    bool* const passes = verdicts_;
    for (std::size_t code = 0; code < column.entry_count; ++code) {
      passes[code] = test(Value(column.entry<decltype(Value::value)>(code)));
    }
    const bool null_passes = test(Value());
    return keep([&](std::size_t row) { return column.is_null(row) ? null_passes : passes[column.codes[row]]; });
  }

  /// All columns; null if one is damaged.
  virtual const Coded* columns() = 0;
  /// After `columns`, the time of each of `rows`.
  virtual const core::Time* times() = 0;

 protected:
  ~Chunk() = default;

  /// Null if it is damaged.
  virtual const Coded* decode(std::size_t index) = 0;

  core::View<std::uint16_t> rows_;
  /// Both have room for every row.
  std::uint16_t* kept_ = nullptr;
  bool* verdicts_ = nullptr;

 private:
  template <class Passes>
  EPLC_INLINE bool keep(Passes passes) {
    std::uint16_t* const kept = kept_;
    std::uint32_t count = 0;
    for (const std::uint16_t row : rows_) {
      kept[count] = row;
      count += passes(row) ? 1 : 0;
    }
    rows_ = {kept, count};
    return count > 0;
  }
};

}  // namespace eplc::host::bulk

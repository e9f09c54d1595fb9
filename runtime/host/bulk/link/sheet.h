#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/archive.h"
#include "runtime/host/arena.h"
#include "runtime/host/bulk/batch_encoder.h"
#include "runtime/host/bulk/link/column_uplink.h"

namespace eplc::host::bulk {

/// The rows of one channel, or the heads, that wait for their batch; and their encoder.
class Sheet {
 public:
  Sheet(const Types& types, const Options& options);

  /// Where generated code writes.
  SheetView& view() { return view_; }
  std::size_t raw_bytes() const { return raw_bytes_; }
  adaptive::Selector& selector() { return encoder_.selector(); }

  /// A record without a row takes the values of the one before, which cost least.
  void repeat_row();

  /// Appends the size and the bytes of a batch, and begins another.
  void encode(const adaptive::Conditions& conditions, Writer& out);
  void clear();

  /// Loaded strings are copied into `texts`.
  void archive(core::Archive& archive, Arena& texts);

 private:
  Types types_;
  std::size_t raw_bytes_ = 0;
  std::vector<Scratch<Word>> values_;
  std::vector<std::uint8_t> nulls_;
  std::vector<ColumnView> columns_;
  SheetView view_;
  BatchEncoder encoder_;
};

}  // namespace eplc::host::bulk

#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/descriptor.h"
#include "runtime/host/bulk/decimals.h"
#include "runtime/host/bulk/dictionary.h"

namespace eplc::host::bulk {

/// A piece's first byte has this bit if a bitmap of nulls follows, and below it the `Scale`.
inline constexpr unsigned kHasNulls = 0x80;

/// Rows of a column. `first` is a multiple of 8.
struct Slice {
  core::FieldType type{};
  eplc_column column{};
  std::size_t first = 0;
  std::size_t rows = 0;
};

/// Takes a piece through the first four stages, in the order of its functions.
class alignas(64) PieceEncoder {
 public:
  /// Widens the values to words, if the codec takes words.
  void read(const Slice& slice, const Codec& codec);
  /// Makes integers of decimals, and of strings their positions in a table.
  void preprocess();
  void access_state(Dictionaries& dictionaries, std::size_t piece, std::size_t worker);
  /// Packs the bits. Values that do not suit the codec get base-delta.
  void postprocess();

  const Codec& codec() const { return *codec_; }
  ByteView bytes() const { return out_.view(); }

 private:
  const void* values() const;
  bool is_null(std::size_t row) const { return nulls_ != nullptr && (nulls_[row / 8] >> row % 8 & 1) != 0; }
  void find_nulls();
  void fill_nulls();
  void list_texts();
  void index_texts();
  void write_lookup();
  void write_head(Scale scale);
  bool write_values();

  Slice slice_;
  const Codec* codec_ = nullptr;
  bool raw_ = false;
  const std::uint8_t* nulls_ = nullptr;
  Words words_;
  Scale scale_ = 0;
  Lookup lookup_;

  Scratch<Word> widened_;
  Scratch<Word> integers_;
  Scratch<Code> codes_;
  /// The table of strings, and a hash index on it.
  Scratch<core::Text> texts_;
  std::size_t text_count_ = 0;
  Scratch<Code> text_slots_;
  Writer text_bytes_;
  Writer out_;
};

}  // namespace eplc::host::bulk

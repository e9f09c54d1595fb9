#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/host/bulk/packed.h"

// A codec takes a piece: one column of one micro-batch. docs/bulk.md has the formats.
namespace eplc::host::bulk {

inline constexpr std::size_t kMostPieceRows = 8192;

/// These numbers are stored in files.
enum class CodecId : std::uint8_t {
  none,
  null_suppression,
  variable_null_suppression,
  elias_gamma,
  elias_delta,
  base_delta,
  delta,
  run_length,
  bitmap,
  dictionary,
  rice,
  lz4,
  zstd,
};

/// A decoded piece, with each distinct value or run kept once where the codec had it so.
struct Factors {
  /// Both have room for a word or code for each row.
  Word* entries = nullptr;
  Code* codes = nullptr;
  /// If 0, row i is `entries[i]`; else it is `entries[codes[i]]`.
  std::size_t distinct = 0;
};

/// Values as they lie in memory.
struct Raw {
  std::size_t count = 0;
  std::size_t width = 1;

  std::size_t bytes() const { return count * width; }
};

struct Codec {
  CodecId id;
  const char* name;
  /// An eager codec needs no other value to code one, so it is as good on one row as on thousands.
  bool eager;
  /// Of one value, or of one byte if it has no functions for words. The profiler scales them to the machine.
  float encode_ns;
  float decode_ns;

  /// False if the words do not suit it. The dictionary has neither pair of functions, for its state is shared.
  bool (*encode)(Words words, Writer& out) = nullptr;
  void (*decode)(Reader& in, std::size_t rows, Factors& out) = nullptr;
  /// A codec with both pairs uses these for 16-bit values.
  void (*encode_raw)(const void* values, Raw raw, Writer& out) = nullptr;
  void (*decode_raw)(Reader& in, Raw raw, void* values) = nullptr;

  bool takes_raw(std::size_t width) const { return encode_raw != nullptr && (encode == nullptr || width == 2); }
};

using Codecs = std::vector<const Codec*>;

/// Those that need no library, and then `more`.
Codecs standard_codecs(const Codecs& more = {});
const Codec& standard_codec(CodecId id);

/// Null if it is not among them.
const Codec* find_codec(const Codecs& codecs, std::string_view name);
const Codec* find_codec(const Codecs& codecs, CodecId id);

}  // namespace eplc::host::bulk

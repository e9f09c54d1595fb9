#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/bulk/bytes.h"

// Integers as offsets of one width from one base: what most codecs are made of.
namespace eplc::host::bulk {

/// A value of any fixed-size type: an integer extended by its sign, or the bits of a float. Arithmetic on it wraps.
using Word = std::uint64_t;
using Words = core::View<Word>;
/// A position in a table of values.
using Code = std::uint16_t;

struct Range {
  Word base = 0;
  /// 0 to 56, or 64.
  unsigned bits = 0;
};

/// From the least of `words`, as signed numbers, to the greatest.
Range range_of(Words words);

void pack(Words words, Range range, Writer& out);
inline void pack(Words words, Writer& out) { pack(words, range_of(words), out); }
/// Each is below `limit`.
void pack(core::View<Code> codes, std::size_t limit, Writer& out);

class Packed {
 public:
  Packed(Reader& in, std::size_t count);

  Range range() const { return range_; }
  void unpack(Word* words) const;
  /// Without the base. Throws unless each is below `limit`.
  void unpack_offsets(Code* codes, std::size_t limit) const;

 private:
  std::size_t count_;
  Range range_;
  const std::uint8_t* bytes_;
};

}  // namespace eplc::host::bulk

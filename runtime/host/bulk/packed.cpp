#include "runtime/host/bulk/packed.h"

#include <algorithm>

namespace eplc::host::bulk {
namespace {

constexpr unsigned kWidestField = 56;

/// `Each` values make one field, which shortens the chain of dependent shifts.
template <unsigned Each, class T>
void pack_fields(core::View<T> values, Range range, std::uint8_t* to) {
  BitPacker packer(to);
  std::uint32_t i = 0;
  for (; i + Each <= values.size; i += Each) {
    Word field = 0;
#pragma GCC unroll 4
    for (unsigned j = 0; j < Each; ++j) field |= (values[i + j] - range.base) << j * range.bits;
    packer.put(field, Each * range.bits);
  }
  for (; i < values.size; ++i) packer.put(values[i] - range.base, range.bits);
}

template <class T>
void pack_values(core::View<T> values, Range range, Writer& out) {
  out.byte(range.bits);
  out.signed_number(static_cast<std::int64_t>(range.base));
  const std::size_t size = bytes_for(std::size_t{values.size} * range.bits);
  if (size == 0) return;
  if (range.bits > kWidestField) return out.bytes(values.data, size);
  (4 * range.bits <= kWidestField ? pack_fields<4, T> : pack_fields<1, T>)(values, range, out.room(size));
  out.advance(size);
}

template <unsigned Each, class T>
void unpack_fields(const std::uint8_t* from, std::size_t count, Range range, T* to) {
  const Word mask = (Word{1} << range.bits) - 1;
  std::size_t i = 0;
  for (; i + Each <= count; i += Each) {
    Word field = bits_at(from, i * range.bits);
#pragma GCC unroll 4
    for (unsigned j = 0; j < Each; ++j, field >>= range.bits) to[i + j] = static_cast<T>(range.base + (field & mask));
  }
  for (; i < count; ++i) to[i] = static_cast<T>(range.base + (bits_at(from, i * range.bits) & mask));
}

template <class T>
void unpack_values(const std::uint8_t* from, std::size_t count, Range range, T* to) {
  (4 * range.bits <= kWidestField ? unpack_fields<4, T> : unpack_fields<1, T>)(from, count, range, to);
}

}  // namespace

Range range_of(Words words) {
  std::int64_t least = words.size > 0 ? static_cast<std::int64_t>(words[0]) : 0;
  std::int64_t greatest = least;
  for (const Word word : words) {
    least = std::min(least, static_cast<std::int64_t>(word));
    greatest = std::max(greatest, static_cast<std::int64_t>(word));
  }
  const unsigned bits = bits_of(static_cast<Word>(greatest) - static_cast<Word>(least));
  return bits > kWidestField ? Range{0, 64} : Range{static_cast<Word>(least), bits};
}

void pack(Words words, Range range, Writer& out) { pack_values(words, range, out); }

void pack(core::View<Code> codes, std::size_t limit, Writer& out) { pack_values(codes, {0, bits_of(limit - 1)}, out); }

Packed::Packed(Reader& in, std::size_t count) : count_(count) {
  range_.bits = in.byte();
  range_.base = in.signed_number();
  expect(range_.bits <= kWidestField || range_.bits == 64);
  bytes_ = in.bytes(bytes_for(count * range_.bits));
}

void Packed::unpack(Word* words) const {
  if (range_.bits <= kWidestField) return unpack_values(bytes_, count_, range_, words);
  std::copy_n(bytes_, count_ * sizeof(Word), reinterpret_cast<std::uint8_t*>(words));
}

void Packed::unpack_offsets(Code* codes, std::size_t limit) const {
  expect(range_.bits <= 8 * sizeof(Code));
  unpack_values(bytes_, count_, {0, range_.bits}, codes);
  if (std::size_t{1} << range_.bits <= limit) return;
  Code greatest = 0;
  for (std::size_t i = 0; i < count_; ++i) greatest = std::max(greatest, codes[i]);
  expect(greatest < limit);
}

}  // namespace eplc::host::bulk

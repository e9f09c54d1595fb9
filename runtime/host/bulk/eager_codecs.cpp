#include "runtime/host/bulk/eager_codecs.h"

#include <algorithm>
#include <array>

#include "runtime/core/codec/codes.h"
#include "runtime/host/bulk/bit_io.h"

namespace eplc::host::bulk {
namespace {

using core::codec::unzigzag;
using core::codec::zigzag;

template <Word (*code)(BitsOut&, Word)>
bool encode_each(Words words, Writer& out) {
  constexpr std::size_t kLongestCode = 17;
  std::uint8_t* to = out.room(kLongestCode * words.size);
  BitsOut bits{BitPacker(to)};
  for (const Word word : words) code(bits, zigzag(word));
  out.advance(bits.packer.end() - to);
  return true;
}

template <Word (*code)(BitsIn&, Word)>
void decode_each(Reader& in, std::size_t rows, Factors& out) {
  BitsIn bits{in.rest()};
  for (std::size_t row = 0; row < rows; ++row) out.entries[row] = unzigzag(code(bits, 0));
  in.bytes(bytes_for(bits.position));
}

}  // namespace

bool suppress_nulls(Words words, Writer& out) {
  Word all = 0;
  for (const Word word : words) all |= zigzag(word);
  // The lowest bit says whether any is negative.
  const bool has_sign = (all & 1) != 0;
  const unsigned bits = 8 * bytes_for(bits_of(has_sign ? all : all >> 1));
  pack(words, {has_sign && bits < 64 ? 0 - (Word{1} << (bits - 1)) : 0, bits}, out);
  return true;
}

bool suppress_nulls_of_each(Words words, Writer& out) {
  std::array<Word, kMostPieceRows> sizes;
  for (std::uint32_t i = 0; i < words.size; ++i) sizes[i] = bytes_for(bits_of(zigzag(words[i])));
  pack(view_of(sizes.data(), words.size), out);
  std::uint8_t* to = out.room(sizeof(Word) * words.size);
  std::size_t size = 0;
  for (std::uint32_t i = 0; i < words.size; size += sizes[i++]) {
    const Word word = zigzag(words[i]);
    std::memcpy(to + size, &word, sizeof word);
  }
  out.advance(size);
  return true;
}

void restore_nulls_of_each(Reader& in, std::size_t rows, Factors& out) {
  Packed(in, rows).unpack(out.entries);
  for (std::size_t row = 0; row < rows; ++row) {
    const Word size = out.entries[row];
    expect(size <= sizeof(Word));
    const Word mask = ~(~Word{0} << 4 * size << 4 * size);
    out.entries[row] = unzigzag(bits_at(in.bytes(size), 0) & mask);
  }
}

bool encode_elias_gamma(Words words, Writer& out) { return encode_each<core::codec::code_gamma>(words, out); }
bool encode_elias_delta(Words words, Writer& out) { return encode_each<core::codec::code_delta>(words, out); }

void decode_elias_gamma(Reader& in, std::size_t rows, Factors& out) {
  decode_each<core::codec::code_gamma>(in, rows, out);
}
void decode_elias_delta(Reader& in, std::size_t rows, Factors& out) {
  decode_each<core::codec::code_delta>(in, rows, out);
}

}  // namespace eplc::host::bulk

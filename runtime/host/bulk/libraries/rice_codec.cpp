// A piece is its first value and then strips. A strip is the order of its differences, a Rice parameter for each block,
// the low bits of all its values, and their high parts in unary. Apart like this, both halves vectorise.
#include "runtime/host/bulk/libraries/rice_codec.h"

#include <algorithm>
#include <array>

// The fallback must have vectors. What GCC 12.2 miscompiles in it, the high half of a product, is not used here.
#define HWY_BROKEN_EMU128 0
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/host/bulk/libraries/rice_strips.h"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/host/bulk/libraries/rice_strips.h"

namespace eplc::host::bulk {
namespace {

HWY_EXPORT(encode_strips);
HWY_EXPORT(decode_strips);

void encode_shorts(const void* values, Raw raw, Writer& out) {
  HWY_DYNAMIC_DISPATCH(encode_strips)(static_cast<const std::uint16_t*>(values), raw.count, out);
}

void decode_shorts(Reader& in, Raw raw, void* values) {
  HWY_DYNAMIC_DISPATCH(decode_strips)(in, raw.count, static_cast<std::uint16_t*>(values));
}

/// The low 16 bits of each word say all, if it is within 15 bits of the last.
bool encode_steps(Words words, Writer& out) {
  std::array<std::uint16_t, kMostPieceRows> shorts;
  Word steps = 0;
  for (std::uint32_t i = 1; i < words.size; ++i) steps |= words[i] - words[i - 1] + 0x8000;
  if (steps > 0xFFFF) return false;
  std::copy(words.begin(), words.end(), shorts.begin());
  out.signed_number(static_cast<std::int64_t>(words[0]));
  encode_shorts(shorts.data(), {words.size, 2}, out);
  return true;
}

void decode_steps(Reader& in, std::size_t rows, Factors& out) {
  Word word = out.entries[0] = in.signed_number();
  decode_shorts(in, {rows, 2}, out.codes);
  for (std::size_t i = 1; i < rows; ++i)
    out.entries[i] = word += static_cast<std::int16_t>(out.codes[i] - out.codes[i - 1]);
}

}  // namespace

const Codec& rice_codec() {
  static constexpr Codec kCodec{CodecId::rice, "rice",       false,         0.45F,        0.35F,
                                encode_steps,  decode_steps, encode_shorts, decode_shorts};
  return kCodec;
}

}  // namespace eplc::host::bulk

// A piece is its first value and then strips. A strip is the order of its differences, a Rice parameter for each block,
// the low bits of all its values, and their high parts in unary. Apart like this, both halves vectorise.
#include "runtime/host/bulk/libraries/rice_codec.h"

#include <algorithm>
#include <array>

#include "runtime/host/bulk/libraries/rice_kernels.h"

// The fallback must have vectors. What GCC 12.2 miscompiles in it, the high half of a product, is not used here.
#define HWY_BROKEN_EMU128 0
// Only Highway's headers are used: its library spends 2 ms on a timer whenever a program starts.
#define HWY_IS_DEBUG_BUILD 0
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#ifndef __x86_64__
#define HWY_COMPILE_ONLY_STATIC
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/host/bulk/libraries/rice_strips.h"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/host/bulk/libraries/rice_strips.h"

namespace eplc::host::bulk {
namespace {

const RiceKernels& best_kernels() {
  static const RiceKernels best = rice_kernels().front();
  return best;
}

void encode_shorts(const void* values, Raw raw, Writer& out) {
  best_kernels().encode(static_cast<const std::uint16_t*>(values), raw.count, out);
}

void decode_shorts(Reader& in, Raw raw, void* values) {
  best_kernels().decode(in, raw.count, static_cast<std::uint16_t*>(values));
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

std::vector<RiceKernels> rice_kernels() {
  std::vector<RiceKernels> all;
  const auto add = [&](bool supported, RiceKernels kernels) {
    if (supported && kernels.encode != nullptr) all.push_back(kernels);
  };
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  add(avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
          __builtin_cpu_supports("avx512bw"),
      {HWY_CHOOSE_AVX3(encode_strips), HWY_CHOOSE_AVX3(decode_strips)});
  add(avx2, {HWY_CHOOSE_AVX2(encode_strips), HWY_CHOOSE_AVX2(decode_strips)});
  add(__builtin_cpu_supports("sse4.2"), {HWY_CHOOSE_SSE4(encode_strips), HWY_CHOOSE_SSE4(decode_strips)});
#endif
  add(true, {HWY_STATIC_DISPATCH(encode_strips), HWY_STATIC_DISPATCH(decode_strips)});
  return all;
}

const Codec& rice_codec() {
  static constexpr Codec kCodec{CodecId::rice, "rice",       false,         0.45F,        0.35F,
                                encode_steps,  decode_steps, encode_shorts, decode_shorts};
  return kCodec;
}

}  // namespace eplc::host::bulk

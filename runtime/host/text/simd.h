#pragma once

#include <cstdint>

// A function with one of these may only be called where `best_simd` allows it.
#ifdef __x86_64__
#define EPLC_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#define EPLC_AVX512                                                                                            \
  __attribute__((                                                                                              \
      target("avx2,bmi,bmi2,popcnt,pclmul,avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2," \
             "avx512bitalg,avx512vpopcntdq")))
#endif

namespace eplc::host {

/// Instruction sets, each a superset of the one before. `avx512` is that of Ice Lake and Zen 4.
enum class Simd : std::uint8_t { portable, avx2, avx512 };

/// The last that this processor has.
inline Simd best_simd() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bitalg")) return Simd::avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return Simd::avx2;
#endif
  return Simd::portable;
}

}  // namespace eplc::host

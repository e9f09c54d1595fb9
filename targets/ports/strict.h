#pragma once

// A node's source begins with this, for builds whose flags eplc does not choose.

#if __cplusplus < 201703L
#error "Compile this file as C++17 or later: -std=gnu++17"
#endif

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Fast-math changes results: compile this file with -fno-fast-math"
#endif

// So do fused multiply-adds. An Arduino library has no other way to turn them off.
#if defined(__clang__)
#pragma clang fp contract(off)
#elif defined(ARDUINO)
#pragma GCC optimize("fp-contract=off")
#endif

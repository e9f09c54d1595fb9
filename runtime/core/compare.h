#pragma once

#include <cstdint>

#include "runtime/core/value.h"

// Identity, order and hash of values, as keys need them: null equals null and sorts lowest, NaN equals NaN and sorts
// highest, and -0.0 comes before 0.0.
namespace eplc::core {

/// An integer that orders and identifies a number.
template <class T>
EPLC_INLINE std::int64_t rank_of(T value) {
  return value;
}
EPLC_INLINE std::int64_t rank_of(double value) {
  const auto bits = bits_as<std::int64_t>(value);
  if (__builtin_isnan(value)) return INT64_MAX;
  return bits < 0 ? bits ^ INT64_MAX : bits;
}
EPLC_INLINE std::int64_t rank_of(float value) {
  const auto bits = bits_as<std::int32_t>(value);
  if (__builtin_isnan(value)) return INT32_MAX;
  return bits < 0 ? bits ^ INT32_MAX : bits;
}

/// The number that has this rank.
template <class T>
EPLC_INLINE T from_rank(std::int64_t rank) {
  return static_cast<T>(rank);
}
template <>
EPLC_INLINE double from_rank(std::int64_t rank) {
  return bits_as<double>(rank < 0 ? rank ^ INT64_MAX : rank);
}
template <>
EPLC_INLINE float from_rank(std::int64_t rank) {
  return bits_as<float>(static_cast<std::int32_t>(rank < 0 ? rank ^ INT32_MAX : rank));
}

template <class T>
EPLC_INLINE int compare(T a, T b) {
  return static_cast<int>(rank_of(a) > rank_of(b)) - static_cast<int>(rank_of(a) < rank_of(b));
}
inline int compare(Text a, Text b) {
  const std::uint32_t shared = a.size < b.size ? a.size : b.size;
  const int order = shared == 0 ? 0 : __builtin_memcmp(a.data, b.data, shared);
  return order != 0 ? order : compare(a.size, b.size);
}
template <class T>
int compare(View<Nullable<T>> a, View<Nullable<T>> b);
template <class T>
EPLC_INLINE int compare(const Nullable<T>& a, const Nullable<T>& b) {
  return a.present && b.present ? compare(a.value, b.value) : compare(a.present, b.present);
}
template <class T>
int compare(View<Nullable<T>> a, View<Nullable<T>> b) {
  for (std::uint32_t i = 0; i < a.size && i < b.size; ++i) {
    if (const int order = compare(a[i], b[i])) return order;
  }
  return compare(a.size, b.size);
}

template <class T>
EPLC_INLINE bool identical(T a, T b) {
  return rank_of(a) == rank_of(b);
}
template <class T>
EPLC_INLINE bool identical(View<T> a, View<T> b) {
  return a.size == b.size && compare(a, b) == 0;
}
template <class T>
EPLC_INLINE bool identical(const Nullable<T>& a, const Nullable<T>& b) {
  return a.present == b.present && (!a.present || identical(a.value, b.value));
}

/// The high bits of the result are the well-mixed ones.
template <class T>
EPLC_INLINE std::uint64_t hash(std::uint64_t seed, T value) {
  return ((seed >> 32 | seed << 32) ^ static_cast<std::uint64_t>(rank_of(value))) * 0x9E3779B97F4A7C15;
}
inline std::uint64_t hash(std::uint64_t seed, Text value) {
  std::uint32_t at = 0;
  std::uint64_t word = 0;
  for (; at + sizeof word <= value.size; at += sizeof word) {
    __builtin_memcpy(&word, value.data + at, sizeof word);
    seed = hash(seed, word);
  }
  for (word = value.size; at < value.size; ++at) word = word << 8 | static_cast<std::uint8_t>(value[at]);
  return hash(seed, word);
}
template <class T>
std::uint64_t hash(std::uint64_t seed, View<Nullable<T>> list);
template <class T>
EPLC_INLINE std::uint64_t hash(std::uint64_t seed, const Nullable<T>& value) {
  return value.present ? hash(seed, value.value) : hash(seed, INT64_MIN);
}
template <class T>
std::uint64_t hash(std::uint64_t seed, View<Nullable<T>> list) {
  for (const Nullable<T>& element : list) seed = hash(seed, element);
  return hash(seed, list.size);
}

/// Folds a running hash into 32 bits that are all well mixed.
EPLC_INLINE std::uint32_t finish_hash(std::uint64_t seed) {
  return static_cast<std::uint32_t>(hash(0, seed ^ seed >> 29) >> 32);
}

}  // namespace eplc::core

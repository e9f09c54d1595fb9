#pragma once

#include <cstdint>
#include <new>
#include <type_traits>

#include "runtime/core/env.h"

namespace eplc::core::codec {

/// Plain values in the allocator's memory, whose number is fixed when a model starts.
template <class T>
class Array {
 public:
  bool allocate(const Env& env, std::uint32_t size) {
    data_ = static_cast<T*>(env.allocate(std::size_t{size} * sizeof(T)));
    size_ = data_ != nullptr ? size : 0;
    reset();
    return data_ != nullptr;
  }
  void reset() {
    if constexpr (std::is_arithmetic_v<T>) {
      if (size_ != 0) __builtin_memset(data_, 0, std::size_t{size_} * sizeof(T));
    } else {
      for (T& element : *this) new (&element) T();
    }
  }
  void clear(const Env& env) {
    if (data_ != nullptr) env.release(data_, std::size_t{size_} * sizeof(T));
    *this = {};
  }

  std::uint32_t size() const { return size_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  EPLC_INLINE T& operator[](std::size_t i) const { return data_[i]; }
  /// For a size that is a power of two.
  EPLC_INLINE T& wrapped(std::uint64_t i) const { return data_[i & (size_ - 1)]; }

  /// Loads into an array that has just been reset.
  template <class A>
  void archive(A& a) {
    for (std::uint32_t i = 0; i < size_; ++i) {
      if constexpr (std::is_integral_v<T>) i += a.count(a.loading() ? 0 : zeros_from(i));
      if (i < size_) a(data_[i]);
    }
  }

 private:
  std::uint32_t zeros_from(std::uint32_t first) const {
    std::uint32_t i = first;
    while (i < size_ && data_[i] == 0) ++i;
    return i - first;
  }

  T* data_ = nullptr;
  std::uint32_t size_ = 0;
};

/// The high bits are the well-mixed ones.
EPLC_INLINE std::uint64_t combine(std::uint64_t seed, std::uint64_t value) {
  return ((seed >> 32 | seed << 32) ^ value) * 0x9E3779B97F4A7C15;
}
template <class... More>
EPLC_INLINE std::uint64_t combine(std::uint64_t seed, std::uint64_t value, More... more) {
  return combine(combine(seed, value), static_cast<std::uint64_t>(more)...);
}

/// A hash table that forgets: a key has one place, where it replaces any other. Values have 22 bits.
class Memo {
 public:
  static constexpr unsigned kValueBits = 22;

  class Slot {
   public:
    Slot() = default;
    Slot(std::uint32_t* word, std::uint32_t check) : word_(word), check_(check) {}

    /// Wrong for one absent key in 500.
    bool found() const { return *word_ >> kValueBits == check_; }
    std::uint32_t value() const { return *word_ & kValueMask; }
    void store(std::uint32_t value) const { *word_ = check_ << kValueBits | (value & kValueMask); }

   private:
    std::uint32_t* word_ = nullptr;
    std::uint32_t check_ = 0;
  };

  EPLC_INLINE Slot operator[](std::uint64_t hash) const {
    return {&words.wrapped(hash >> 40), static_cast<std::uint32_t>(hash >> 30 & 0x3FF) | 1};
  }

  Array<std::uint32_t> words;

 private:
  static constexpr std::uint32_t kValueMask = (1U << kValueBits) - 1;
};

}  // namespace eplc::core::codec

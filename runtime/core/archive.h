#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "runtime/core/state.h"

namespace eplc::core {

/// Saves or loads state, by one walk over it. The bytes are variable-length integers and text, so they mean the same
/// on every processor and under either kind of storage. Load into state that is as it was before its first use.
class Archive {
 public:
  /// Counts the bytes that do not fit without writing them.
  static Archive saving(Env& env, std::uint8_t* bytes, std::size_t capacity) { return {env, bytes, nullptr, capacity}; }
  static Archive loading(Env& env, const std::uint8_t* bytes, std::size_t size) { return {env, nullptr, bytes, size}; }

  bool loading() const { return in_ != nullptr; }
  Env& env() const { return env_; }
  std::size_t position() const { return position_; }
  void skip(std::size_t bytes) { position_ += bytes; }
  eplc_status status() const { return status_; }
  bool ok() const { return status_ == EPLC_OK; }

  /// From the first failure on, everything loads as zero.
  bool require(bool condition, eplc_status otherwise) {
    if (!condition && ok()) status_ = otherwise;
    return ok();
  }

  template <class... Parts>
  void operator()(Parts&... parts) {
    (transfer(parts), ...);
  }

  /// Saves `size`, or loads what was saved.
  std::uint32_t count(std::uint32_t size) {
    transfer(size);
    return size;
  }

 private:
  Archive(Env& env, std::uint8_t* out, const std::uint8_t* in, std::size_t size)
      : env_(env), out_(out), in_(in), size_(size) {}

  template <class T>
  void transfer(T& part) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      part = static_cast<T>(number(static_cast<std::int64_t>(part)));
    } else if constexpr (std::is_same_v<T, float>) {
      part = bits_as<float>(static_cast<std::int32_t>(number(bits_as<std::int32_t>(part))));
    } else if constexpr (std::is_same_v<T, double>) {
      part = bits_as<double>(number(bits_as<std::int64_t>(part)));
    } else if constexpr (std::is_array_v<T>) {
      for (auto& element : part) transfer(element);
    } else if constexpr (kHasParts<T>) {
      part.parts(*this);
    } else if constexpr (kIsRow<T>) {
      T::fields(*this, part);
    } else {
      part.archive(*this);
    }
  }

  template <class T>
  void transfer(Nullable<T>& part) {
    transfer(part.present);
    if (part.present) transfer(part.value);
  }

  template <class T>
  void transfer(View<T>& view) {
    const std::uint32_t size = count(view.size);
    if (loading() && size > 0 && require(size <= size_ - position_, EPLC_CORRUPT)) {
      auto* elements = static_cast<T*>(env_.allocate(size * sizeof(T)));
      if (!require(elements != nullptr, EPLC_NO_ROOM)) return;
      for (std::uint32_t i = 0; i < size; ++i) elements[i] = T();
      view = {elements, size};
    }
    for (const T& element : view) {
      if constexpr (std::is_same_v<T, char>) {
        const_cast<char&>(element) = static_cast<char>(byte(static_cast<std::uint8_t>(element)));
      } else {
        transfer(const_cast<T&>(element));
      }
    }
  }

  EPLC_APART std::int64_t number(std::int64_t value) {
    std::uint64_t rest = static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
    std::uint64_t zigzag = 0;
    for (int shift = 0; shift < 64; shift += 7, rest >>= 7) {
      const std::uint8_t group = byte(static_cast<std::uint8_t>((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0)));
      zigzag |= std::uint64_t{group & 0x7FU} << shift;
      if (group < 0x80) break;
    }
    return static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  }

  std::uint8_t byte(std::uint8_t value) {
    if (loading()) return require(position_ < size_, EPLC_CORRUPT) ? in_[position_++] : 0;
    if (position_ < size_) out_[position_] = value;
    ++position_;
    return value;
  }

  Env& env_;
  std::uint8_t* out_;
  const std::uint8_t* in_;
  std::size_t size_;
  std::size_t position_ = 0;
  eplc_status status_ = EPLC_OK;
};

}  // namespace eplc::core

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "runtime/core/value.h"
#include "runtime/host/error.h"

namespace eplc::host::bulk {

using ByteView = core::View<std::uint8_t>;

/// Bits move in unaligned 64-bit words, so this many bytes follow all that is read or written.
inline constexpr std::size_t kSlackBytes = 8;

template <class T>
core::View<T> view_of(const T* data, std::size_t size) {
  return {data, static_cast<std::uint32_t>(size)};
}

/// The bytes are not what an encoder writes.
struct Damaged : Error {
  Damaged() : Error("a batch of columns is damaged") {}
};

inline void expect(bool condition) {
  if (EPLC_UNLIKELY(!condition)) throw Damaged();
}

/// An array that grows on demand and is never cleared.
template <class T>
class Scratch {
 public:
  /// Room for `count` elements, of which the first `kept` stay as they were.
  T* room(std::size_t count, std::size_t kept = 0) {
    if (EPLC_UNLIKELY(count > capacity_)) grow(count, kept);
    return data_.get();
  }
  T* data() const { return data_.get(); }

 private:
  EPLC_COLD void grow(std::size_t count, std::size_t kept) {
    capacity_ = count > 2 * capacity_ ? count : 2 * capacity_;
    std::unique_ptr<T[]> larger(new T[capacity_]);
    if (kept > 0) std::memcpy(larger.get(), data_.get(), kept * sizeof(T));
    data_ = std::move(larger);
  }

  std::unique_ptr<T[]> data_;
  std::size_t capacity_ = 0;
};

class Writer {
 public:
  /// Where up to `count` more bytes go; `advance` says how many did.
  std::uint8_t* room(std::size_t count) { return bytes_.room(size_ + count + (2 * kSlackBytes), size_) + size_; }
  void advance(std::size_t count) { size_ += count; }
  void truncate(std::size_t size) { size_ = size; }

  std::uint8_t* zeros(std::size_t count) {
    auto* at = static_cast<std::uint8_t*>(std::memset(room(count), 0, count));
    size_ += count;
    return at;
  }
  void bytes(const void* from, std::size_t count) {
    if (count > 0) std::memcpy(room(count), from, count);
    size_ += count;
  }
  void byte(unsigned value) {
    *room(1) = static_cast<std::uint8_t>(value);
    ++size_;
  }
  /// Seven bits in each byte.
  void number(std::uint64_t value) {
    for (; value > 0x7F; value >>= 7) byte(value | 0x80);
    byte(value);
  }
  void signed_number(std::int64_t value) { number(static_cast<std::uint64_t>(value) << 1 ^ value >> 63); }

  std::size_t size() const { return size_; }
  std::uint8_t* data() const { return bytes_.data(); }
  ByteView view() const { return view_of(bytes_.data(), size_); }

 private:
  Scratch<std::uint8_t> bytes_;
  std::size_t size_ = 0;
};

/// Throws `Damaged` rather than pass the end.
class Reader {
 public:
  explicit Reader(ByteView bytes) : at_(bytes.data), left_(bytes.size) {}

  const std::uint8_t* bytes(std::size_t count) {
    expect(count <= left_);
    left_ -= count;
    at_ += count;
    return at_ - count;
  }
  std::uint8_t byte() { return *bytes(1); }
  std::uint64_t number(std::uint64_t most = UINT64_MAX) {
    std::uint64_t value = 0;
    for (unsigned shift = 0, group = 0x80; group >= 0x80; shift += 7) {
      expect(shift < 64);
      group = byte();
      value |= std::uint64_t{group & 0x7F} << shift;
    }
    expect(value <= most);
    return value;
  }
  std::int64_t signed_number() {
    const std::uint64_t value = number();
    return static_cast<std::int64_t>(value >> 1 ^ (0 - (value & 1)));
  }

  ByteView rest() const { return view_of(at_, left_); }

 private:
  const std::uint8_t* at_;
  std::size_t left_;
};

/// Writes fields of up to 56 bits, least significant first, where there is room for them.
class BitPacker {
 public:
  explicit BitPacker(std::uint8_t* to) : at_(to) {}

  EPLC_INLINE void put(std::uint64_t field, unsigned bits) {
    waiting_ |= field << count_;
    count_ += bits;
    std::memcpy(at_, &waiting_, sizeof waiting_);
    at_ += count_ / 8;
    waiting_ >>= count_ & 56;
    count_ %= 8;
  }
  std::uint8_t* end() const { return at_ + (count_ > 0 ? 1 : 0); }

 private:
  std::uint8_t* at_;
  std::uint64_t waiting_ = 0;
  unsigned count_ = 0;
};

/// At least 57 bits, from bit `position` on.
EPLC_INLINE std::uint64_t bits_at(const std::uint8_t* bytes, std::size_t position) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes + (position / 8), sizeof word);
  return word >> position % 8;
}

EPLC_INLINE unsigned bits_of(std::uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }
inline std::size_t bytes_for(std::size_t bits) { return (bits + 7) / 8; }

}  // namespace eplc::host::bulk

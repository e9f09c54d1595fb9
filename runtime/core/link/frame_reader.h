#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/link/frame.h"

namespace eplc::core::link {

/// Checks frames, joins them into blocks, and reads the bits of whole blocks in order.
/// It keeps blocks in a fixed buffer if it is given one, and else grows through the allocator.
class FrameReader {
 public:
  static constexpr bool kWrites = false;
  /// Enough for a reader that is emptied after each frame.
  static constexpr std::uint32_t buffer_bytes(std::uint32_t frame_bytes, std::uint32_t largest_step) {
    return kLengthBytes + frame_bytes + largest_step + kSlackBytes;
  }

  void start(const Terms& terms) { chain_.start(terms); }
  void use(std::uint8_t* buffer, std::uint32_t bytes) {
    bytes_ = buffer;
    capacity_ = bytes;
    fixed_ = true;
  }
  void clear(const Env& env) {
    if (!fixed_ && bytes_ != nullptr) env.release(bytes_, capacity_);
  }

  /// A frame that is refused changes nothing, so the right one may still follow.
  eplc_status accept(const Env& env, const std::uint8_t* frame, std::size_t size) {
    if (size < kSmallestFrame) return EPLC_CORRUPT;
    if ((frame[0] & ~kBlockGoesOn) != chain_.control()) return EPLC_OUT_OF_SEQUENCE;
    const std::uint32_t checksum = chain_.checksum_of(frame, size);
    const bool closes = (frame[0] & kBlockGoesOn) == 0;
    if (checksum != load<std::uint32_t>(frame + 1) || (closes && frame[size - 1] == 0)) return EPLC_CORRUPT;
    if (!make_room(env, size)) return EPLC_NO_ROOM;
    chain_.pass(checksum);
    append(frame + kHeaderBytes, static_cast<std::uint32_t>(size - kHeaderBytes));
    if (closes) close_block();
    return EPLC_OK;
  }

  /// Whether a whole record is there to read.
  bool has_record() {
    while (left_ == 0 && next_block_ != open_block_) {
      left_ = load<std::uint32_t>(bytes_ + next_block_);
      at_ = 8 * (next_block_ + kLengthBytes);
      next_block_ += kLengthBytes + (left_ / 8) + 1;
    }
    return left_ != 0 && !failed_;
  }

  /// The next `count` bits. The first argument is the writer's, so that one function can code in both directions.
  EPLC_APART std::uint32_t bits(std::uint32_t /*value*/, unsigned count) {
    if (!require(count)) return 0;
    const std::uint32_t value = peek() & ((1U << count) - 1);
    at_ += count;
    left_ -= count;
    return value;
  }

  unsigned unary(unsigned /*value*/, unsigned limit) {
    const unsigned zeros = __builtin_ctz(peek() | 1U << limit);
    bits(0, zeros < limit ? zeros + 1 : limit);
    return zeros;
  }

  /// Fails for good unless the block has that many bits left.
  bool require(std::uint64_t count) {
    if (EPLC_UNLIKELY(count > left_)) fail();
    return !failed_;
  }
  void fail() { failed_ = true; }
  bool failed() const { return failed_; }

  template <class A>
  void archive(A& a) {
    compact();
    a(chain_, failed_);
    std::uint32_t size = size_;
    a(size);
    if (size > size_ && !a.require(make_room(a.env(), size - size_), EPLC_NO_ROOM)) return;
    size_ = size;
    a(at_, left_, next_block_, open_block_);
    for (std::uint32_t i = 0; i < size_; ++i) a(bytes_[i]);
  }

 private:
  /// In the buffer, each block follows its length in bits.
  static constexpr std::uint32_t kLengthBytes = 4;
  /// Keeps every position within 32 bits.
  static constexpr std::uint32_t kLargestBuffer = 1U << 28;

  std::uint32_t peek() const { return load<std::uint32_t>(bytes_ + (at_ / 8)) >> at_ % 8; }

  void append(const std::uint8_t* slice, std::uint32_t size) {
    if (size_ == open_block_) size_ += kLengthBytes;
    __builtin_memcpy(bytes_ + size_, slice, size);
    size_ += size;
  }

  void close_block() {
    const std::uint32_t whole_bytes = size_ - open_block_ - kLengthBytes - 1;
    store<std::uint32_t>(bytes_ + open_block_, (8 * whole_bytes) + 31 - __builtin_clz(bytes_[size_ - 1]));
    open_block_ = size_;
  }

  /// Drops the bytes that have been read.
  void compact() {
    const std::uint32_t done = left_ == 0 ? next_block_ : at_ / 8;
    if (done == 0) return;
    __builtin_memmove(bytes_, bytes_ + done, size_ - done);
    at_ = left_ == 0 ? 0 : at_ % 8;
    next_block_ -= done;
    open_block_ -= done;
    size_ -= done;
  }

  bool make_room(const Env& env, std::size_t more) {
    more += kLengthBytes + kSlackBytes;
    if (more <= capacity_ - size_) return true;
    compact();
    if (fixed_ || more > kLargestBuffer - size_) return more <= capacity_ - size_;
    const auto capacity =
        static_cast<std::uint32_t>(size_ + more < kLargestBuffer / 2 ? 2 * (size_ + more) : kLargestBuffer);
    if (capacity <= capacity_) return true;
    auto* bytes = static_cast<std::uint8_t*>(env.allocate(capacity));
    if (bytes == nullptr) return false;
    if (size_ != 0) __builtin_memcpy(bytes, bytes_, size_);
    clear(env);
    bytes_ = bytes;
    capacity_ = capacity;
    return true;
  }

  Chain chain_;
  std::uint8_t* bytes_ = nullptr;
  std::uint32_t capacity_ = 0;
  /// In bytes: the first block not yet entered, the block that is still arriving, and its end.
  std::uint32_t next_block_ = 0;
  std::uint32_t open_block_ = 0;
  std::uint32_t size_ = 0;
  /// In bits: the place in the block that is being read, and what remains of it.
  std::uint32_t at_ = 0;
  std::uint32_t left_ = 0;
  bool fixed_ = false;
  bool failed_ = false;
};

}  // namespace eplc::core::link

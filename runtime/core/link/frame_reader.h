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

  void start(const Terms& terms) {
    chain_.start(terms);
    resumes_ = terms.resumes;
    rejoins_ = terms.resumes && terms.rejoins;
  }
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
    if (size == 0 || size < 2 + chain_.check_bytes(frame[0])) return EPLC_CORRUPT;
    if (!is_restart_point(frame, size) && !follows(frame)) return EPLC_OUT_OF_SEQUENCE;
    Greeting greeting;
    const bool greets = peek_greeting(frame, size, greeting);
    const std::uint8_t control = frame[0];
    const std::uint32_t check_bytes = chain_.check_bytes(control);
    size -= check_bytes;
    const std::uint32_t checksum = chain_.checksum_of(frame, size);
    const bool closes = (control & kBlockGoesOn) == 0;
    const bool checks = load_bytes(frame + size, check_bytes) == (checksum & ((1ULL << 8 * check_bytes) - 1));
    if (!checks || (closes && frame[size - 1] == 0)) return EPLC_CORRUPT;
    if (is_restart_point(frame, size) && !is_new_span(frame) && !(greets && is_new_sender(greeting, checksum))) {
      return EPLC_OUT_OF_SEQUENCE;
    }
    if ((control & kContinuesBlock) == 0) open_block(frame);
    if (!make_room(env, size)) return EPLC_NO_ROOM;
    chain_.pass(control, checksum);
    if (is_restart_point(frame, size)) span_ = frame[1];
    if (greets) start_ = greeting.start;
    if (greets && greeting.span == 1) first_checksum_ = checksum;
    append(frame + 1, static_cast<std::uint32_t>(size - 1));
    if (closes) close_block();
    return EPLC_OK;
  }

  /// Whether the block that is being read has bits left.
  bool has_bits() const { return left_ != 0; }
  void skip_block() { left_ = 0; }

  /// Moves to the next whole block, and says whether that is a restart point. False if there is none.
  bool enter_block(bool& restarts) {
    if (next_block_ == open_block_) return false;
    const auto length = load<std::uint32_t>(bytes_ + next_block_);
    restarts = length >= kRestarts;
    left_ = length % kRestarts;
    at_ = 8 * (next_block_ + kLengthBytes);
    next_block_ += kLengthBytes + (left_ / 8) + 1;
    return true;
  }

  /// The next `count` bits. The first argument is the writer's, so that one function can code in both directions.
  EPLC_APART std::uint32_t bits(std::uint32_t /*value*/, unsigned count) {
    if (!require(count)) return 0;
    const std::uint32_t value = peek() & ((1U << count) - 1);
    skip(count);
    return value;
  }

  unsigned unary(unsigned /*value*/, unsigned limit) {
    const unsigned zeros = __builtin_ctz(peek() | 1U << limit);
    bits(0, zeros < limit ? zeros + 1 : limit);
    return zeros;
  }

  /// The 8 bits that come after the next `ahead`, which mean nothing beyond the block.
  std::uint8_t byte_after(std::uint32_t ahead) const {
    if (ahead >= left_) return 0;
    return load<std::uint16_t>(bytes_ + ((at_ + ahead) / 8)) >> (at_ + ahead) % 8;
  }
  /// For a code that is read ahead. A block that is too short fails.
  void skip(std::uint32_t count) {
    if (!require(count)) return;
    at_ += count;
    left_ -= count;
  }
  std::uint32_t bits_left() const { return left_; }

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
    a(chain_, start_, first_checksum_, span_, opens_span_, failed_);
    std::uint32_t size = size_;
    a(size);
    if (size > size_ && !a.require(make_room(a.env(), size - size_), EPLC_NO_ROOM)) return;
    size_ = size;
    a(at_, left_, next_block_, open_block_);
    for (std::uint32_t i = 0; i < size_; ++i) a(bytes_[i]);
  }

 private:
  /// In the buffer, each block follows its length in bits, plus `kRestarts` for a restart point.
  static constexpr std::uint32_t kLengthBytes = 4;
  static constexpr std::uint32_t kRestarts = 1U << 31;
  /// A restart point, or a plain frame, whose number is among this many latest is taken for a repetition.
  static constexpr unsigned kRecentSpans = 16;
  static constexpr unsigned kRecentFrames = 4;
  static constexpr int kNoSpan = -1;
  /// Keeps every position within 32 bits.
  static constexpr std::uint32_t kLargestBuffer = 1U << 28;

  std::uint32_t peek() const { return load<std::uint32_t>(bytes_ + (at_ / 8)) >> at_ % 8; }

  /// For a frame that is no restart point.
  bool follows(const std::uint8_t* frame) const {
    if (span_ == kNoSpan) return false;
    const unsigned skipped = (sequence_of(frame) - chain_.sequence()) & kSequenceMask;
    if (resumes_ && chain_.stands_alone(frame[0])) return skipped <= kSequenceMask - kRecentFrames;
    return skipped == 0 && ((frame[0] & kContinuesBlock) != 0) == (size_ != open_block_);
  }

  bool is_new_span(const std::uint8_t* frame) const {
    const auto age = static_cast<std::uint8_t>((span_ == kNoSpan ? 0 : span_) - frame[1]);
    if (!resumes_) return age == UINT8_MAX && sequence_of(frame) == chain_.sequence();
    return span_ == kNoSpan || age >= kRecentSpans;
  }

  /// Whether the sender has begun afresh. A first frame with the very same bytes is taken for a repetition.
  bool is_new_sender(const Greeting& greeting, std::uint32_t checksum) const {
    return rejoins_ && (greeting.start != start_ || (greeting.span == 1 && checksum != first_checksum_));
  }

  /// Drops what there is of a block whose end was lost.
  void open_block(const std::uint8_t* frame) {
    size_ = open_block_;
    opens_span_ = (frame[0] & kRestartPoint) != 0;
  }

  void append(const std::uint8_t* slice, std::uint32_t size) {
    if (size_ == open_block_) size_ += kLengthBytes;
    __builtin_memcpy(bytes_ + size_, slice, size);
    size_ += size;
  }

  void close_block() {
    const std::uint32_t whole_bytes = size_ - open_block_ - kLengthBytes - 1;
    const std::uint32_t length = (8 * whole_bytes) + 31 - __builtin_clz(bytes_[size_ - 1]);
    store<std::uint32_t>(bytes_ + open_block_, length + (opens_span_ ? kRestarts : 0));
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
  /// Of the sender's latest greeting, and of its first.
  Time start_ = 0;
  std::uint32_t first_checksum_ = 0;
  std::uint8_t* bytes_ = nullptr;
  std::uint32_t capacity_ = 0;
  /// In bytes: the first block not yet entered, the block that is still arriving, and its end.
  std::uint32_t next_block_ = 0;
  std::uint32_t open_block_ = 0;
  std::uint32_t size_ = 0;
  /// In bits: the place in the block that is being read, and what remains of it.
  std::uint32_t at_ = 0;
  std::uint32_t left_ = 0;
  /// The number of the last restart point, and whether the block that is arriving is that one.
  std::int16_t span_ = kNoSpan;
  bool opens_span_ = false;
  bool resumes_ = false;
  bool rejoins_ = false;
  bool fixed_ = false;
  bool failed_ = false;
};

}  // namespace eplc::core::link

#pragma once

#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/link/frame.h"

namespace eplc::core::link {

/// Turns bits into frames, in a buffer of one frame. A step that does not fit moves to the next frame,
/// and one that is larger than a frame runs on through several.
class FrameWriter {
 public:
  static constexpr bool kWrites = true;
  static constexpr std::uint32_t buffer_bytes(std::uint32_t frame_bytes) {
    return (frame_bytes > kHeaderBytes + kSmallestBlock ? frame_bytes : kHeaderBytes + kSmallestBlock) + kSlackBytes;
  }

  /// `buffer` is zeroed and has `buffer_bytes(frame_bytes)`.
  void start(const Terms& terms, const eplc_uplink& out, std::uint8_t* buffer, std::uint32_t frame_bytes) {
    chain_.start(terms);
    out_ = out;
    block_ = buffer + kHeaderBytes;
    largest_frame_ = frame_bytes;
    limit_frames(frame_bytes);
  }

  /// Applies to every frame from now on, also to those of steps that are already written.
  bool limit_frames(std::size_t bytes) {
    if (bytes < kSmallestFrame) return false;
    slice_bytes_ = static_cast<std::uint32_t>(bytes < largest_frame_ ? bytes : largest_frame_) - kHeaderBytes;
    room_ = 8 * (slice_bytes_ > kSmallestBlock ? slice_bytes_ : kSmallestBlock);
    return true;
  }

  /// Appends the low `count` bits of `value`, and returns them.
  EPLC_APART std::uint32_t bits(std::uint32_t value, unsigned count) {
    while (EPLC_UNLIKELY(end_ + count >= room_)) spill();
    value &= (1U << count) - 1;
    std::uint8_t* at = block_ + (end_ / 8);
    store<std::uint32_t>(at, *at | value << end_ % 8);
    end_ += count;
    return value;
  }

  /// `value` zeros, and a one unless there are `limit` of them.
  EPLC_INLINE unsigned unary(unsigned value, unsigned limit) {
    bits(1U << value, value < limit ? value + 1 : limit);
    return value;
  }

  EPLC_INLINE void end_step() {
    step_ = end_;
    if (EPLC_UNLIKELY(running_on_)) close_block();
  }

  bool empty() const { return end_ == 0; }
  /// Counts frames, and wraps.
  std::uint8_t frames() const { return chain_.control(); }

  /// Sends the finished steps, and moves what there is of the next one to the front.
  void close_block() {
    const std::uint32_t last = step_ / 8;
    const unsigned used = step_ % 8;
    const std::uint8_t shared = block_[last];
    block_[last] = (shared & ((1U << used) - 1)) | 1U << used;
    send(last + 1, false);
    block_[last] = shared;
    running_on_ = false;
    discard(step_);
  }

  template <class A>
  void archive(A& a) {
    a(chain_, end_, step_, running_on_);
    if (!a.require(end_ / 8 < buffer_bytes(largest_frame_) - kHeaderBytes - kSlackBytes, EPLC_CORRUPT)) end_ = 0;
    if (!a.require(step_ <= end_, EPLC_CORRUPT)) step_ = 0;
    for (std::uint32_t i = 0; i <= end_ / 8; ++i) a(block_[i]);
  }

 private:
  static constexpr std::uint32_t kSmallestBlock = 4;

  EPLC_COLD void spill() {
    if (step_ != 0) return close_block();
    send(end_ / 8, true);
    running_on_ = true;
    discard(end_ / 8 * 8);
  }

  /// Each slice's header overwrites bytes that have already gone.
  void send(std::uint32_t bytes, bool goes_on) {
    for (std::uint32_t at = 0; at < bytes; at += slice_bytes_) {
      const bool last = bytes - at <= slice_bytes_;
      const std::uint32_t size = kHeaderBytes + (last ? bytes - at : slice_bytes_);
      std::uint8_t* frame = block_ + at - kHeaderBytes;
      frame[0] = chain_.control() | (last && !goes_on ? 0 : kBlockGoesOn);
      const std::uint32_t checksum = chain_.checksum_of(frame, size);
      store(frame + 1, checksum);
      chain_.pass(checksum);
      if (out_.on_frame != nullptr) out_.on_frame(out_.user, frame, size);
    }
  }

  void discard(std::uint32_t count) {
    end_ -= count;
    step_ = 0;
    for (std::uint32_t i = 0; i <= end_ / 8; ++i)
      block_[i] = load<std::uint16_t>(block_ + (count / 8) + i) >> count % 8;
    block_[end_ / 8] &= (1U << end_ % 8) - 1;
  }

  Chain chain_;
  eplc_uplink out_{};
  std::uint8_t* block_ = nullptr;
  std::uint32_t largest_frame_ = 0;
  std::uint32_t slice_bytes_ = 0;
  /// In bits: the size of a block, where the unfinished step begins, and where it ends so far.
  std::uint32_t room_ = 0;
  std::uint32_t step_ = 0;
  std::uint32_t end_ = 0;
  bool running_on_ = false;
};

}  // namespace eplc::core::link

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
  static constexpr std::uint32_t buffer_bytes(std::uint32_t frame_bytes) { return frame_bytes + kSlackBytes + 4; }

  /// `buffer` is zeroed and has `buffer_bytes(frame_bytes)`.
  void start(const Terms& terms, const eplc_uplink& out, std::uint8_t* buffer, std::uint32_t frame_bytes) {
    chain_.start(terms);
    out_ = out;
    block_ = buffer + 1;
    largest_frame_ = frame_bytes;
    limit_frames(frame_bytes);
  }

  /// Applies to every frame from now on, also to those of steps that are already written.
  bool limit_frames(std::size_t bytes) {
    if (bytes < kSmallestFrame) return false;
    frame_bytes_ = static_cast<std::uint32_t>(bytes < largest_frame_ ? bytes : largest_frame_);
    room_ = 8 * (slice_bytes(0) > kSmallestBlock ? slice_bytes(0) : kSmallestBlock);
    return true;
  }

  /// Appends the low `count` bits of `value`, and returns them.
  EPLC_APART std::uint32_t bits(std::uint32_t value, unsigned count) { return bits_inline(value, count); }
  EPLC_INLINE std::uint32_t bits_inline(std::uint32_t value, unsigned count) {
    value &= ~(~0U << count);
    const std::uint32_t at = end_;
    end_ = at + count;
    std::uint8_t* byte = block_ + (at / 8);
    store<std::uint32_t>(byte, *byte | value << at % 8);
    if (EPLC_UNLIKELY(at + count >= room_)) spill();
    return value;
  }

  EPLC_INLINE unsigned unary(unsigned value, unsigned limit) {
    bits(1U << value, value < limit ? value + 1 : limit);
    return value;
  }

  EPLC_INLINE void end_step() {
    step_ = end_;
    if (EPLC_UNLIKELY(running_on_)) close_block();
  }

  bool empty() const { return end_ == 0; }
  /// Whether two more steps like the unfinished one might overflow the block.
  bool nearly_full() const { return end_ + (2 * (end_ - step_)) >= room_; }
  /// Since the last restart point.
  std::uint32_t frames() const { return frames_; }

  /// The block must be empty.
  void restart() {
    restarts_ = true;
    frames_ = 0;
  }

  /// While it is set, frames go to `on_urgent_frame` if there is one.
  bool urgent() const { return urgent_; }
  void set_urgent(bool urgent) { urgent_ = urgent; }

  /// Sends the finished steps, and moves what there is of the next one to the front.
  EPLC_APART void close_block() {
    const std::uint32_t last = step_ / 8;
    const unsigned used = step_ % 8;
    const std::uint8_t shared = block_[last];
    block_[last] = (shared & ((1U << used) - 1)) | 1U << used;
    send(last + 1, false);
    block_[last] = shared;
    discard(step_);
  }

  template <class A>
  void archive(A& a) {
    std::uint32_t frame_bytes = frame_bytes_;
    a(chain_, frame_bytes, frames_, end_, step_, running_on_, restarts_, urgent_);
    if (frame_bytes < frame_bytes_) limit_frames(frame_bytes);
    if (!a.require(end_ / 8 < largest_frame_ && step_ <= end_, EPLC_CORRUPT)) end_ = step_ = 0;
    for (std::uint32_t i = 0; i <= end_ / 8; ++i) a(block_[i]);
  }

 private:
  static constexpr std::uint32_t kSmallestBlock = 4;

  std::uint32_t slice_bytes(std::uint8_t control) const { return frame_bytes_ - 1 - chain_.check_bytes(control); }

  /// The block is full, or overfull by one write.
  EPLC_COLD void spill() {
    if (step_ != 0) close_block();
    while (end_ >= room_) {
      send(slice_bytes(kBlockGoesOn), true);
      discard(8 * slice_bytes(kBlockGoesOn));
    }
  }

  void send(std::uint32_t bytes, bool goes_on) {
    for (std::uint8_t* slice = block_; bytes > 0;) {
      std::uint8_t control = chain_.sequence() | (restarts_ ? kRestartPoint : 0) | (running_on_ ? kContinuesBlock : 0);
      running_on_ = goes_on || bytes > slice_bytes(control);
      control |= running_on_ ? kBlockGoesOn : 0;
      const std::uint32_t size = bytes < slice_bytes(control) ? bytes : slice_bytes(control);
      send_slice(control, slice, size);
      slice += size;
      bytes -= size;
    }
  }

  /// The control byte overwrites a byte that has gone, and the check borrows those that follow.
  void send_slice(std::uint8_t control, std::uint8_t* slice, std::uint32_t size) {
    slice[-1] = control;
    const std::uint32_t checksum = chain_.checksum_of(slice - 1, size + 1);
    const auto borrowed = load<std::uint32_t>(slice + size);
    store(slice + size, checksum);
    const auto on_frame = urgent_ && out_.on_urgent_frame != nullptr ? out_.on_urgent_frame : out_.on_frame;
    if (on_frame != nullptr) on_frame(out_.user, slice - 1, 1 + size + chain_.check_bytes(control));
    store(slice + size, borrowed);
    chain_.pass(control, checksum);
    restarts_ = false;
    ++frames_;
  }

  void discard(std::uint32_t count) {
    end_ -= count;
    step_ = 0;
    for (std::uint32_t i = 0; i <= end_ / 8; ++i)
      block_[i] = load<std::uint16_t>(block_ + (count / 8) + i) >> count % 8;
    block_[end_ / 8] &= (1U << end_ % 8) - 1;
  }

  /// In bits: where the block ends so far, its size, and where the unfinished step begins.
  std::uint32_t end_ = 0;
  std::uint32_t room_ = 0;
  std::uint32_t step_ = 0;
  std::uint8_t* block_ = nullptr;
  bool running_on_ = false;
  bool restarts_ = false;
  bool urgent_ = false;
  std::uint32_t frames_ = 0;
  std::uint32_t largest_frame_ = 0;
  std::uint32_t frame_bytes_ = 0;
  Chain chain_;
  eplc_uplink out_{};
};

}  // namespace eplc::core::link

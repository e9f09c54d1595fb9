#pragma once

#include <cstdint>

#include "runtime/core/link/sender.h"
#include "runtime/core/sketch/hash.h"

namespace eplc::core::link {

/// The sending end of a link to several shards, with the functions of `Sender`. Each shard gets frames of its own,
/// with its rows and with all progress.
template <std::uint32_t Shards, std::uint32_t FrameBytes>
class Scatter {
 public:
  /// `out` has an entry for each shard. All of them hear of the clock once a `period`, and after so many rows. With
  /// `numbers_events`, it counts the events of each millisecond in place of being told their order.
  void start(const Terms& terms, Time period, bool numbers_events, Env& env, const eplc_uplink* out) {
    for (std::uint32_t shard = 0; shard < Shards; ++shard)
      senders_[shard].start(terms, {kNever, false}, env.now, out[shard], &env);
    env_ = &env;
    period_ = period;
    numbers_events_ = numbers_events;
    due_ = Env::after(env.now, period);
  }

  /// Equal for equal integers of any width, on every processor. Saved state depends on it.
  template <class T>
  EPLC_INLINE static std::uint32_t shard_of(Nullable<T> key) {
    return key.present ? (sketch_hash(key.value) >> 32) * Shards >> 32 : 0;
  }
  /// For rows that need no key: each shard in turn takes a run of them.
  EPLC_INLINE std::uint32_t next_in_turn() { return dealt_++ / kRun % Shards; }

  EPLC_INLINE void begin_step(Phase phase) {
    phase_ = phase;
    ++step_;
    if (!numbers_events_ || phase != Phase::event) return;
    order_ = env_->now == numbered_at_ ? order_ + 1 : 0;
    numbered_at_ = env_->now;
  }
  EPLC_INLINE void set_order(std::uint32_t order) { order_ = numbers_events_ ? order_ : order; }

  template <class Coder, class Row>
  EPLC_INLINE void row(Time now, std::uint32_t number, Coder (&channels)[Shards], Change change, const Row& row,
                       std::uint32_t shard = 0) {
    enter(shard).row(now, number, channels[shard], change, row);
  }
  /// Deliveries of several rows go only to a lone shard.
  void end(Time now, std::uint32_t number, End end) { enter(0).end(now, number, end); }

  bool limit_frames(std::size_t /*bytes*/) { return false; }
  Time deadline() const { return due_; }

  // The calls below come between steps.

  EPLC_INLINE void flush_if_due(Time now) {
    if (EPLC_UNLIKELY(now >= due_ || records_ >= kRecordsBetweenMarks * Shards)) flush(now, now);
  }

  /// A shard that would learn nothing gets no frame.
  EPLC_COLD void flush(Time progress, Time now) {
    for (std::uint32_t shard = 0; shard < Shards; ++shard) {
      if (has_records_[shard] || progress > told_) senders_[shard].flush(progress, now);
      has_records_[shard] = false;
    }
    records_ = 0;
    told_ = progress;
    due_ = senders_[0].finished() ? kNever : Env::after(now, period_);
  }

  void restart() {
    for (auto& sender : senders_) sender.restart();
  }
  void begin_draining(Time now) {
    for (auto& sender : senders_) sender.begin_draining(now);
  }
  void finish(Time now) {
    for (auto& sender : senders_) sender.finish(now);
    due_ = kNever;
  }

  template <class A>
  void archive(A& a) {
    a(senders_, has_records_, due_, told_, numbered_at_, order_, records_, dealt_);
  }

 private:
  static constexpr std::uint32_t kRun = 256;
  static constexpr std::uint32_t kRecordsBetweenMarks = 4096;

  /// Only the senders that take part in a step are told of it.
  EPLC_INLINE Sender<FrameBytes>& enter(std::uint32_t shard) {
    Sender<FrameBytes>& sender = senders_[shard];
    if (entered_[shard] != step_) sender.begin_step(phase_);
    sender.set_order(order_);
    entered_[shard] = step_;
    has_records_[shard] = true;
    ++records_;
    return sender;
  }

  Env* env_ = nullptr;
  Time period_ = 0;
  Time due_ = kNever;
  Time told_ = INT64_MIN;
  Time numbered_at_ = INT64_MIN;
  std::uint64_t step_ = 1;
  std::uint32_t order_ = 0;
  /// Since the last flush.
  std::uint32_t records_ = 0;
  std::uint32_t dealt_ = 0;
  Phase phase_ = Phase::event;
  bool numbers_events_ = false;
  bool has_records_[Shards] = {};
  std::uint64_t entered_[Shards] = {};
  Sender<FrameBytes> senders_[Shards];
};

}  // namespace eplc::core::link

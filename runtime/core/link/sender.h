#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/link/column.h"
#include "runtime/core/link/frame_writer.h"
#include "runtime/core/link/record.h"
#include "runtime/core/row.h"

namespace eplc::core::link {

struct Batching {
  /// The longest that a record waits, in event time. With 0, it waits only until the fragment's call returns.
  Time period = 0;
  /// A frame goes once a period even without rows, since the receiver's clock has to move.
  bool heartbeat = false;
};

/// The sending end of a link. The fragment tells it where steps begin, and gives it what crosses the link.
template <std::uint32_t FrameBytes>
class Sender {
 public:
  static_assert(FrameBytes >= kSmallestFrame);

  void start(const Terms& terms, Batching batching, Time start, const eplc_uplink& out) {
    terms_ = terms;
    batching_ = batching;
    heads_.start(start);
    writer_.start(terms, out, buffer_, FrameBytes);
    code_greeting(writer_, {kFormatVersion, static_cast<std::uint32_t>(terms.plan), start});
    rest(start);
  }

  bool limit_frames(std::size_t bytes) { return writer_.limit_frames(bytes); }

  EPLC_INLINE void begin_step(Phase phase) { step_ = {phase, true}; }
  /// For the events from now on.
  void set_order(std::uint32_t order) { order_ = order; }

  template <class Columns, class Row>
  void row(Time now, std::uint32_t number, Channel<Columns>& channel, Change change, const Row& row) {
    Record record{now, false, &channel.history};
    Columns::fields(
        [&](const auto& column, const auto& field) { record.surprising |= column.surprised_by(field, record); },
        channel.columns, row);
    record.surprising =
        begin_record(now, number, change == Change::insert ? Kind::insert : Kind::remove, record.surprising);
    Columns::fields([&](auto& column, const auto& field) { column.code(writer_, field, record); }, channel.columns,
                    row);
    end_record(now);
  }

  void end(Time now, std::uint32_t number, End end) {
    begin_record(now, number, static_cast<Kind>(static_cast<int>(Kind::delivery) + static_cast<int>(end)), false);
    end_record(now);
  }

  bool finished() const { return heads_.last().kind == Kind::finish; }

  /// When the next frame is due.
  Time deadline() const { return batching_.period > 0 ? due_ : kNever; }

  // The calls below come between steps.

  /// However far the clock has jumped, it sends one frame at most.
  EPLC_INLINE void flush_if_due(Time now) {
    if (EPLC_UNLIKELY(now >= due_)) flush(now, now);
  }

  /// Sends what waits, and that the sender has come as far as `progress`. The next period counts from `now`.
  EPLC_COLD void flush(Time progress, Time now) {
    if (!finished()) {
      mark(Kind::progress, progress);
      close_block();
    }
    rest(now);
  }

  void begin_draining(Time now) { mark(Kind::drain, now); }

  void finish(Time now) {
    if (finished()) return;
    mark(Kind::finish, now);
    close_block();
    rest(now);
  }

  template <class A>
  void archive(A& a) {
    a(writer_, heads_, due_, order_, waiting_);
  }

 private:
  struct alignas(2) Step {
    Phase phase = Phase::event;
    /// It has no record yet.
    bool fresh = true;
  };

  void rest(Time now) {
    waiting_ = false;
    due_ = batching_.heartbeat && !finished() ? Env::after(now, batching_.period > 0 ? batching_.period : 1) : kNever;
  }

  EPLC_APART bool begin_record(Time now, std::uint32_t channel, Kind kind, bool surprising) {
    const Head& last = heads_.last();
    const bool opens_step = step_.fresh || last.time != now || !is_of_channel(last.kind);
    // A replay has jumped over the deadline: the frame holds what it would have held live.
    if (waiting_ && opens_step && deadline() < now) flush(due_ > last.time ? due_ : last.time, now);
    frames_ = writer_.frames();
    if (opens_step) writer_.end_step();
    step_.fresh = false;
    return heads_.code(writer_, {now, order_, channel, kind, step_.phase, opens_step, surprising}, terms_).surprising;
  }

  EPLC_APART void end_record(Time now) {
    const Time due = Env::after(now, batching_.period);
    if (due < due_ || due_ < now || writer_.frames() != frames_) due_ = due;
    waiting_ = true;
  }

  void mark(Kind kind, Time time) {
    writer_.end_step();
    if (!finished()) heads_.code(writer_, {time, 0, 0, kind, Phase::event}, terms_);
  }

  void close_block() {
    writer_.end_step();
    if (!writer_.empty()) writer_.close_block();
  }

  Time due_ = kNever;
  Step step_;
  /// Records have been written since the last flush.
  bool waiting_ = false;
  /// The writer's count when the record began: if a full frame has gone since, only this step waits.
  std::uint8_t frames_ = 0;
  std::uint32_t order_ = 0;
  Terms terms_;
  Batching batching_;
  FrameWriter writer_;
  HeadCoder heads_;
  std::uint8_t buffer_[FrameWriter::buffer_bytes(FrameBytes)] = {};
};

}  // namespace eplc::core::link

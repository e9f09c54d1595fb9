#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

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

/// x86 makes its NaNs negative and Arm does not. Frames are the same on both.
template <class T>
EPLC_INLINE void drop_sign_of_nan(T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    using Word = codec::WordOf<T>;
    constexpr Word kNegativeNan = sizeof(T) == 8 ? 0xFFF8'0000'0000'0000 : 0xFFC0'0000;
    if (bits_as<Word>(value) == kNegativeNan) value = bits_as<T>(kNegativeNan << 1 >> 1);
  }
}

/// The sending end of a link. The fragment tells it where steps begin, and gives it what crosses the link.
/// `C` repeats the codec of its terms, so that an image holds the code of one.
template <std::uint32_t FrameBytes, Codec C = Codec::light>
class Sender {
 public:
  static_assert(FrameBytes >= kSmallestFrame);

  /// Only the strong codec needs an `env`, for its memory.
  void start(const Terms& terms, Batching batching, Time start, const eplc_uplink& out, Env* env = nullptr) {
    terms_ = terms;
    batching_ = batching;
    start_ = start;
    env_ = env;
    heads_.start(start, terms);
    writer_.start(terms, out, buffer_, FrameBytes);
    rest(start);
  }

  bool limit_frames(std::size_t bytes) { return writer_.limit_frames(bytes); }

  EPLC_INLINE void begin_step(Phase phase) { step_ = {phase, true}; }
  /// For the events from now on.
  void set_order(std::uint32_t order) { order_ = order; }

  template <class Coder, class Row>
  void row(Time now, std::uint32_t number, Coder& channel, Change change, Row row) {
    Row::fields([](auto& field) EPLC_INLINE_LAMBDA { drop_sign_of_nan(field.value); }, row);
    const bool opens = open_record(now);
    if (!channel.enter(span_, env_)) return env_->lose(EPLC_LOSS_LINK_FULL);
    Record record{now};
    const Kind kind = change == Change::insert ? Kind::insert : Kind::remove;
    record.surprising = write_head(symbol_of(number, kind, step_.phase, opens), channel.surprised_by(row, record), now);
    channel.write(writer_, row, record);
    ++rows_;
    close_record(now);
  }

  void end(Time now, std::uint32_t number, End end) {
    const auto kind = static_cast<Kind>(static_cast<int>(Kind::delivery) + static_cast<int>(end));
    write_head(symbol_of(number, kind, step_.phase, open_record(now)), false, now);
    close_record(now);
  }

  /// Comes before a record of an urgent channel: its frame is due as soon as its step is over.
  void hurry(Time now) {
    if (open_record(now)) step_.fresh = true;
    writer_.set_urgent(true);
    waiting_ = false;
  }

  bool finished() const { return heads_.kind() == Kind::finish; }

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
      if (C != Codec::plain || batching_.heartbeat) mark(Kind::progress, progress);
      close_block();
    }
    rest(now);
  }

  /// Sends what waits, and makes the next frame a restart point.
  void restart() {
    close_block();
    restart_from_ = 0;
  }

  void begin_draining(Time now) { mark(Kind::drain, now); }

  /// The end is a restart point, so that it arrives, and counts the rows, whatever was lost before.
  void finish(Time now) {
    if (finished()) return;
    if (terms_.restart_frames != 0) restart();
    mark(Kind::finish, now);
    close_block();
    rest(now);
  }

  template <class A>
  void archive(A& a) {
    a(writer_, heads_, start_, due_, order_, span_, rows_, restart_from_, frames_, waiting_);
  }

 private:
  struct alignas(2) Step {
    Phase phase = Phase::event;
    /// It has no record yet.
    bool fresh = true;
  };

  void rest(Time now) {
    waiting_ = false;
    writer_.set_urgent(false);
    due_ = batching_.heartbeat && !finished() ? Env::after(now, batching_.period > 0 ? batching_.period : 1) : kNever;
  }

  /// Gives whether the record opens a step.
  EPLC_INLINE bool open_record(Time now) {
    if (!step_.fresh && heads_.time() == now && is_of_channel(heads_.kind())) return false;
    if (EPLC_UNLIKELY(due_ < now || writer_.frames() >= restart_from_)) prepare_step(now);
    writer_.end_step();
    step_.fresh = false;
    return true;
  }

  EPLC_COLD void prepare_step(Time now) {
    // A replay has jumped over the deadline: the frame holds what it would have held live.
    if (waiting_ && deadline() < now) flush(due_ > heads_.time() ? due_ : heads_.time(), now);
    if (writer_.frames() > restart_from_ || (writer_.frames() == restart_from_ && ends_span())) begin_span();
  }

  /// The last frame of a span goes a little early, or the step that overflowed it would need a frame of its own.
  bool ends_span() const { return restart_from_ == 0 || writer_.nearly_full(); }

  void begin_span() {
    close_block();
    writer_.restart();
    code_greeting(writer_, {static_cast<std::uint8_t>(++span_), kFormatVersion, terms_.check_bytes == kLongestCheck,
                            start_, static_cast<std::uint32_t>(terms_.plan)});
    code_origin(writer_, {static_cast<std::uint64_t>(heads_.time()) - start_, rows_});
    heads_.start(heads_.time(), terms_);
    if (C == Codec::plain) close_block();
    restart_from_ =
        terms_.restart_frames == 0 ? UINT32_MAX : (terms_.restart_frames > 2 ? terms_.restart_frames - 1 : 1);
  }

  EPLC_APART bool write_head(std::uint32_t symbol, bool surprising, Time time) {
    if constexpr (C == Codec::plain)
      return heads_.code_plain(writer_, symbol, time, order_, surprising, terms_, start_);
    return heads_.code(writer_, symbol, time, order_, surprising, terms_);
  }

  EPLC_INLINE void close_record(Time now) {
    if (EPLC_UNLIKELY(!waiting_ || writer_.frames() != frames_)) set_deadline(now);
  }

  /// For the first record of a frame.
  EPLC_APART void set_deadline(Time now) {
    const Time due = writer_.urgent() ? now : Env::after(now, batching_.period);
    if (due < due_ || due_ < now || waiting_) due_ = due;
    frames_ = writer_.frames();
    waiting_ = true;
  }

  void mark(Kind kind, Time time) {
    if (finished()) return;
    if (writer_.empty() && (restart_from_ == 0 || writer_.frames() > restart_from_)) begin_span();
    writer_.end_step();
    write_head(symbol_of(0, kind, Phase::event, false), false, time);
  }

  void close_block() {
    writer_.end_step();
    if (!writer_.empty()) writer_.close_block();
  }

  Step step_;
  /// Records have been written since the last flush.
  bool waiting_ = false;
  Time due_ = kNever;
  /// The writer's count when the deadline was set: if a full frame has gone since, only the present step waits.
  std::uint32_t frames_ = 0;
  /// The writer's count from which a restart point is near; 0 if it is due now.
  std::uint32_t restart_from_ = 0;
  std::uint32_t span_ = 0;
  std::uint32_t rows_ = 0;
  std::uint32_t order_ = 0;
  FrameWriter writer_;
  HeadCoder heads_;
  Terms terms_;
  Batching batching_;
  Time start_ = 0;
  Env* env_ = nullptr;
  std::uint8_t buffer_[FrameWriter::buffer_bytes(FrameBytes)] = {};
};

}  // namespace eplc::core::link

#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/link/column.h"
#include "runtime/core/link/frame_reader.h"
#include "runtime/core/link/record.h"
#include "runtime/core/row.h"

namespace eplc::core::link {

/// The receiving end of a link: a queue of records, of which the first one's head can be seen.
class Receiver {
 public:
  void start(const Terms& terms, Time start) {
    terms_ = terms;
    start_ = head_.time = start;
    reader_.start(terms);
  }
  void use(std::uint8_t* buffer, std::uint32_t bytes) { reader_.use(buffer, bytes); }
  void clear(const Env& env) { reader_.clear(env); }

  eplc_status accept(const Env& env, const std::uint8_t* frame, std::size_t size) {
    if (failed()) return EPLC_CORRUPT;
    return finished() && !terms_.rejoins ? EPLC_OUT_OF_SEQUENCE : reader_.accept(env, frame, size);
  }

  /// Whether `head` is of a record that has not been taken.
  bool has_record() {
    while (!ready_ && (!finished() || terms_.rejoins) && !failed() && (reader_.has_bits() || enter_block())) {
      if (reader_.has_bits()) read_head();
    }
    return ready_ && !failed();
  }

  /// The head of the first record or, if there is none, of the last one: nothing earlier will come.
  const Head& head() const { return head_; }
  bool finished() const { return head().kind == Kind::finish && !failed(); }
  /// Frames with the right checksums made no sense, or are of a run with another start. Nothing more is read.
  bool failed() const { return reader_.failed(); }
  void fail() { reader_.fail(); }
  /// The sender did not start with this node, or has started again, so its records may be late.
  bool has_own_clock() const { return has_own_clock_; }

  /// Counts as lost the rows that restart points have shown to be missing since the last call.
  void count_missed(Env& env) {
    std::uint32_t& lost = env.stats.lost[EPLC_LOSS_LINK_FULL];
    lost = missed_ < UINT32_MAX - lost ? lost + missed_ : UINT32_MAX;
    missed_ = 0;
  }

  /// Takes a record that has no row.
  void take() { ready_ = false; }

  /// Takes a record of this channel, and passes it to `on_row(Change, Row)` or to `on_end(End)`.
  template <class Row, class Coder, class OnRow, class OnEnd>
  void take(Env& env, Coder& channel, OnRow&& on_row, OnEnd&& on_end) {
    take();
    const Kind kind = head().kind;
    if (kind >= Kind::delivery)
      return on_end(static_cast<End>(static_cast<int>(kind) - static_cast<int>(Kind::delivery)));
    if (!channel.enter(spans_, &env)) return reader_.fail();
    Record record{head().time, head().surprising, &env};
    Row row{};
    env.failed = false;
    channel.read(reader_, row, record);
    ++rows_;
    // A node's own events, whose lane is of no plan, were counted when they were pushed.
    env.stats.events += terms_.plan != 0 ? 1 : 0;
    if (!env.take_failure() && !failed()) on_row(kind == Kind::insert ? Change::insert : Change::remove, row);
  }

  template <class A>
  void archive(A& a) {
    a(reader_, heads_, head_, start_, spans_, rows_, missed_, skipping_, ready_, has_own_clock_);
  }

 private:
  bool enter_block() {
    bool restarts = false;
    if (!reader_.enter_block(restarts)) return false;
    if (restarts) restart();
    if (skipping_) reader_.skip_block();
    return true;
  }

  /// A span that was repeated long after its time is skipped.
  void restart() {
    const Time start = code_greeting(reader_, {}).start;
    const Origin origin = code_origin(reader_, {});
    const auto time = static_cast<Time>(start + origin.since_start);
    if (terms_.rejoins && (spans_ == 0 || start != start_ || (origin.since_start == 0 && origin.rows == 0))) {
      has_own_clock_ |= spans_ != 0 || start != start_;
      start_ = head_.time = start;
      rows_ = 0;
    }
    const std::uint32_t missed = origin.rows - rows_;
    if (start != start_ || (!terms_.resumes && missed != 0)) reader_.fail();
    skipping_ = time < head_.time || (time == head_.time && static_cast<std::int32_t>(missed) < 0);
    if (skipping_) return;
    missed_ += missed;
    rows_ = origin.rows;
    ++spans_;
    heads_.start(time, terms_);
  }

  void read_head() {
    const bool plain = terms_.codec == Codec::plain;
    const bool surprising = plain ? heads_.code_plain(reader_, 0, 0, 0, false, terms_, start_)
                                  : heads_.code(reader_, 0, 0, 0, false, terms_);
    const Head next = heads_.head(surprising);
    if (plain && next.time < head_.time) return reader_.skip_block();
    if (next.time < head_.time || next.channel >= terms_.channels) return reader_.fail();
    head_ = next;
    ready_ = true;
  }

  FrameReader reader_;
  HeadCoder heads_;
  Head head_;
  Terms terms_;
  Time start_ = 0;
  /// The restart points that it has read; the rows that were sent so far, and those of them not yet counted as lost.
  std::uint32_t spans_ = 0;
  std::uint32_t rows_ = 0;
  std::uint32_t missed_ = 0;
  /// Until the next restart point.
  bool skipping_ = true;
  bool ready_ = false;
  bool has_own_clock_ = false;
};

}  // namespace eplc::core::link

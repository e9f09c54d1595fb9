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
    heads_.start(start);
    reader_.start(terms);
  }
  void use(std::uint8_t* buffer, std::uint32_t bytes) { reader_.use(buffer, bytes); }
  void clear(const Env& env) { reader_.clear(env); }

  eplc_status accept(const Env& env, const std::uint8_t* frame, std::size_t size) {
    if (failed()) return EPLC_CORRUPT;
    return finished() ? EPLC_OUT_OF_SEQUENCE : reader_.accept(env, frame, size);
  }

  /// Whether `head` is of a record that has not been taken.
  bool has_record() {
    if (!greeted_ && reader_.has_record()) read_greeting();
    if (!ready_ && !finished() && reader_.has_record()) read_head();
    return ready_ && !failed();
  }

  /// The head of the first record or, if there is none, of the last one: nothing earlier will come.
  const Head& head() const { return heads_.last(); }
  bool finished() const { return head().kind == Kind::finish && !failed(); }
  /// Frames with the right checksums made no sense, or are of a run with another start. Nothing more is read.
  bool failed() const { return reader_.failed(); }

  /// Takes a record that has no row.
  void take() { ready_ = false; }

  /// Takes a record of this channel, and passes it to `on_row(Change, Row)` or to `on_end(End)`.
  template <class Row, class Columns, class OnRow, class OnEnd>
  void take(Env& env, Channel<Columns>& channel, OnRow&& on_row, OnEnd&& on_end) {
    take();
    const Kind kind = head().kind;
    if (kind >= Kind::delivery)
      return on_end(static_cast<End>(static_cast<int>(kind) - static_cast<int>(Kind::delivery)));
    const Record record{head().time, head().surprising, &channel.history, &env};
    Row row{};
    env.failed = false;
    Columns::fields([&](auto& column, auto& field) { field = column.code(reader_, field, record); }, channel.columns,
                    row);
    if (!env.take_failure() && !failed()) on_row(kind == Kind::insert ? Change::insert : Change::remove, row);
  }

  template <class A>
  void archive(A& a) {
    a(reader_, heads_, greeted_, ready_);
  }

 private:
  void read_greeting() {
    if (code_greeting(reader_, {}).start != head().time) reader_.fail();
    greeted_ = true;
  }

  void read_head() {
    const Time before = head().time;
    const Head& next = heads_.code(reader_, {}, terms_);
    if (next.time < before || next.channel >= terms_.channels) reader_.fail();
    ready_ = true;
  }

  FrameReader reader_;
  HeadCoder heads_;
  Terms terms_;
  bool greeted_ = false;
  bool ready_ = false;
};

}  // namespace eplc::core::link

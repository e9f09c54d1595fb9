#pragma once

#include <cstdint>

#include "runtime/core/delivery/packet.h"

namespace eplc::core::delivery {

struct Patience {
  /// How long an acknowledgement may take before the sender asks. The wait doubles while nothing answers.
  Time first = 2000;
  Time longest = 300'000;
};

/// The sending end's bookkeeping; the bytes themselves lie in some spool. Nothing is sent again on a mere time-out,
/// since the receiver may only be slow: the sender asks, and goes back if the answer lacks what was sent before the
/// question.
class Sending {
 public:
  /// With session 0, the receiver supplies one. `kept` is the oldest byte that the spool has.
  void start(std::uint64_t session, Offset kept, Offset window, Patience patience) {
    *this = {};
    session_ = session;
    kept_ = next_ = kept;
    window_ = window;
    patience_ = patience;
    pause_ = patience.first;
  }

  std::uint64_t session() const { return session_; }
  /// The receiver has everything before this for good.
  Offset kept() const { return kept_; }
  bool greeted() const { return greeted_; }

  /// The link is new, so what was under way may be lost, and the receiver does not know who speaks.
  void reconnect() {
    greeted_ = false;
    ask_at_ = kAtOnce;
    pause_ = patience_.first;
    ++round_;
  }

  /// When `hello` is due, if the spool ends at `end`.
  Time deadline(Offset end) const { return (greeted_ ? next_ : end) > kept_ ? ask_at_ : kNever; }

  /// The same for a sender that says hello although it has nothing to send.
  Time hello_deadline() const { return ask_at_; }

  Packet hello(Time now, std::uint64_t link) {
    ask_at_ = now + pause_;
    pause_ = 2 * pause_ < patience_.longest ? 2 * pause_ : patience_.longest;
    return {Kind::hello, session_, kept_, next_ - kept_, round_, 0, {}, link};
  }

  /// How many bytes may go now.
  Offset sendable(Offset end) const {
    const Offset last = end - kept_ < window_ ? end : kept_ + window_;
    return greeted_ && last > next_ ? last - next_ : 0;
  }

  /// The head of the next packet of the stream; `sent` must follow.
  Packet head() const { return {window_ <= kNarrowWindow ? Kind::narrow : Kind::wide, 0, next_}; }

  void sent(Offset bytes, Time now) {
    if (next_ == kept_) ask_at_ = now + pause_;
    next_ += bytes;
  }

  void hear(const Packet& packet, Offset end, Time now) {
    if (packet.kind == Kind::offer && session_ == 0) return open(packet.session);
    if ((packet.kind != Kind::ack && packet.kind != Kind::answer) || packet.session != session_) return;
    // The spool is older than what the receiver has, as after restoring a backup: its offsets mean other bytes.
    if (packet.offset > end) return open(0);
    if (packet.offset > kept_) keep(packet.offset, now);
    if (packet.kind == Kind::answer && packet.round == round_) take_answer(packet, now);
  }

 private:
  static constexpr Time kAtOnce = INT64_MIN;

  void open(std::uint64_t session) {
    session_ = session;
    reconnect();
  }

  void keep(Offset offset, Time now) {
    kept_ = offset;
    if (next_ < kept_) next_ = kept_;
    wait_afresh(now);
  }

  /// An answer's `sent` counts from its own offset, and is 0 if all that was asked about has been kept.
  void take_answer(const Packet& answer, Time now) {
    if (greeted_ && answer.held >= answer.sent) return;
    const Offset wanted = answer.offset + answer.held;
    next_ = wanted > kept_ && wanted <= next_ ? wanted : kept_;
    greeted_ = true;
    ++round_;
    wait_afresh(now);
  }

  void wait_afresh(Time now) {
    pause_ = patience_.first;
    ask_at_ = now + pause_;
  }

  std::uint64_t session_ = 0;
  Offset kept_ = 0;
  Offset next_ = 0;
  Offset window_ = 0;
  Patience patience_;
  Time pause_ = 0;
  Time ask_at_ = kAtOnce;
  std::uint8_t round_ = 0;
  bool greeted_ = false;
};

}  // namespace eplc::core::delivery

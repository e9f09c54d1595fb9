#pragma once

#include <cstdint>

#include "runtime/core/link/number_models.h"

namespace eplc::core::link {

/// A step is one round of timers or one input event, with everything that it causes. Within a millisecond, timers
/// come first.
enum class Phase : std::uint8_t { timers, event };

enum class Kind : std::uint8_t {
  insert,
  remove,
  /// The three `End`s.
  delivery,
  forced,
  tick,
  /// Every timer up to this time has fired.
  progress,
  /// The input has ended, and the steps from here on release what was held back.
  drain,
  /// Nothing follows.
  finish,
};

constexpr bool is_of_channel(Kind kind) { return kind < Kind::progress; }

/// What a record says before its row.
struct Head {
  Time time = 0;
  /// Of an event, among those of its millisecond.
  std::uint32_t order = 0;
  std::uint32_t channel = 0;
  Kind kind = Kind::progress;
  Phase phase = Phase::timers;
  /// The first record of its step. The others repeat its time and order.
  bool opens_step = false;
  bool surprising = false;

  template <class A>
  void archive(A& a) {
    a(time, order, channel, kind, phase, opens_step, surprising);
  }
};

/// Codes heads. One that follows its predecessor as it did last time, at the usual interval, takes one bit.
class HeadCoder {
 public:
  void start(Time time) { last_.time = time; }
  const Head& last() const { return last_; }

  /// The result is `surprising` if the row or the time is.
  template <class Io>
  EPLC_APART const Head& code(Io& io, const Head& head, const Terms& terms) {
    const bool late = Io::kWrites && head.opens_step && times_.surprised_by(head.time, {});
    const bool surprising = code_symbol(io, symbol_of(head), head.surprising || late, terms);
    if (last_.opens_step) {
      last_.time = times_.code(io, head.time, {0, surprising});
      last_.order = terms.ordered && last_.phase == Phase::event ? code_rice(io, head.order, 0) : 0;
    } else if (!is_of_channel(last_.kind)) {
      const auto from = static_cast<std::uint64_t>(last_.time);
      last_.time = static_cast<Time>(from + code_sized(io, head.time - from));
    }
    return last_;
  }

  template <class A>
  void archive(A& a) {
    a(last_, times_, successors_);
  }

 private:
  static constexpr unsigned kTagBits = 5;
  static constexpr unsigned kContexts = 8;

  static std::uint32_t symbol_of(const Head& head) {
    return head.channel << kTagBits | static_cast<unsigned>(head.opens_step) << 4 |
           static_cast<unsigned>(head.phase) << 3 | static_cast<unsigned>(head.kind);
  }

  template <class Io>
  bool code_symbol(Io& io, std::uint32_t symbol, bool surprising, const Terms& terms) {
    std::uint32_t& usual = successors_[((3 * last_.channel) + static_cast<unsigned>(last_.kind)) % kContexts];
    const bool routine = code_flag(io, symbol == usual && !surprising);
    last_.surprising = !routine && code_flag(io, surprising);
    const bool other = !routine && (!last_.surprising || code_flag(io, symbol != usual));
    symbol = other ? code_bits(io, symbol, kTagBits + bit_length(terms.channels - 1)) : usual;
    last_.channel = symbol >> kTagBits;
    last_.opens_step = (symbol >> 4 & 1) != 0;
    last_.phase = static_cast<Phase>(symbol >> 3 & 1);
    last_.kind = static_cast<Kind>(symbol & 7);
    if (is_of_channel(last_.kind)) usual = symbol;
    return last_.surprising;
  }

  Head last_;
  IntegerModel<Time> times_;
  std::uint32_t successors_[kContexts] = {};
};

template <class Io>
Greeting code_greeting(Io& io, const Greeting& greeting) {
  return {static_cast<std::uint8_t>(io.bits(greeting.version, 8)), code_bits(io, greeting.plan, 32),
          static_cast<Time>(code_bits(io, static_cast<std::uint64_t>(greeting.start), 64))};
}

}  // namespace eplc::core::link

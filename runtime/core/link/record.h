#pragma once

#include <cstdint>

#include "runtime/core/codec/integer_model.h"
#include "runtime/core/link/terms.h"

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

/// A head's channel, kind, phase and whether it opens a step, as one number.
inline constexpr unsigned kTagBits = 5;
constexpr std::uint32_t symbol_of(std::uint32_t channel, Kind kind, Phase phase, bool opens_step) {
  return channel << kTagBits | static_cast<unsigned>(opens_step) << 4 | static_cast<unsigned>(phase) << 3 |
         static_cast<unsigned>(kind);
}
constexpr Kind kind_of(std::uint32_t symbol) { return static_cast<Kind>(symbol & 7); }
constexpr Phase phase_of(std::uint32_t symbol) { return static_cast<Phase>(symbol >> 3 & 1); }
constexpr bool opens_step(std::uint32_t symbol) { return (symbol >> 4 & 1) != 0; }

/// Codes the time from one step to the next as its distance from the usual one.
class IntervalModel {
 public:
  void start(std::uint32_t period) { usual_ = last_ = period; }
  EPLC_INLINE bool surprised_by(std::uint64_t interval) const { return streak_.holds() && interval != usual_; }

  template <class Io>
  EPLC_INLINE std::uint64_t code(Io& io, std::uint64_t interval, bool surprising) {
    if (streak_.holds() && !surprising) return usual_;
    const std::uint32_t known = codec::zigzag(static_cast<std::uint32_t>(interval) - usual_);
    const std::uint32_t error = codec::code_adaptive(io, interval < kLong ? known : UINT32_MAX, errors_);
    streak_.learn(error == 0);
    if (EPLC_UNLIKELY(error == UINT32_MAX)) return codec::code_sized(io, interval);
    const std::uint32_t value = (usual_ + codec::unzigzag(error)) % kLong;
    if (value == last_) usual_ = value;
    return last_ = value;
  }

  template <class A>
  void archive(A& a) {
    a(usual_, last_, errors_, streak_);
  }

 private:
  static constexpr std::uint32_t kLong = 1U << 30;

  /// The latest interval that came twice in a row.
  std::uint32_t usual_ = 0;
  std::uint32_t last_ = 0;
  codec::Magnitude errors_;
  codec::Streak streak_;
};

/// Codes heads. A writer passes what it has to say, and either end then finds the head here.
class HeadCoder {
 public:
  /// At a restart point, whose time this is.
  void start(Time time, const Terms& terms) {
    *this = {};
    time_ = time;
    intervals_.start(terms.period);
  }

  Time time() const { return time_; }
  Kind kind() const { return kind_of(symbol_); }
  Head head(bool surprising) const {
    return {time_, order_, symbol_ >> kTagBits, kind(), phase_of(symbol_), opens_step(symbol_), surprising};
  }

  /// A head that follows its predecessor as it did last time, at the usual interval, takes one bit.
  /// Gives whether the record is surprising, as it is if the row or the time is.
  template <class Io>
  EPLC_INLINE bool code(Io& io, std::uint32_t symbol, Time time, std::uint32_t order, bool surprising,
                        const Terms& terms) {
    const std::uint64_t interval = static_cast<std::uint64_t>(time) - time_;
    surprising |= Io::kWrites && opens_step(symbol) && intervals_.surprised_by(interval);
    std::uint32_t& usual = successors_[(symbol_ + (3 * (symbol_ >> kTagBits))) % kContexts];
    if (codec::code_flag(io, symbol == usual && !surprising)) {
      symbol_ = usual;
      surprising = false;
    } else {
      surprising = code_unusual(io, symbol, usual, surprising, terms);
    }
    if (opens_step(symbol_)) {
      pass(intervals_.code(io, interval, surprising));
      order_ = has_order(terms) ? codec::code_rice_in_parts(io, order, 0) : 0;
    } else if (!is_of_channel(kind())) {
      pass(codec::code_sized(io, interval));
    }
    return surprising;
  }

  /// The plain codec's: no step refers to another, and times count from the link's `start`.
  template <class Io>
  bool code_plain(Io& io, std::uint32_t symbol, Time time, std::uint32_t order, bool surprising, const Terms& terms,
                  Time start) {
    symbol_ = code_symbol(io, symbol, terms);
    if (opens_step(symbol_) || !is_of_channel(kind())) {
      const std::uint64_t since = static_cast<std::uint64_t>(time) - start;
      const std::uint64_t unit = codec::code_flag(io, since % 1000 == 0) ? 1000 : 1;
      time_ = start;
      pass(unit * codec::code_delta(io, since / unit));
    }
    if (opens_step(symbol_)) order_ = has_order(terms) ? codec::code_gamma(io, order) : 0;
    return kind() <= Kind::remove && codec::code_flag(io, surprising);
  }

  template <class A>
  void archive(A& a) {
    a(time_, symbol_, order_, intervals_, successors_);
  }

 private:
  static constexpr unsigned kContexts = 8;

  EPLC_INLINE void pass(std::uint64_t interval) { time_ = static_cast<Time>(time_ + interval); }
  EPLC_INLINE bool has_order(const Terms& terms) const { return terms.ordered && phase_of(symbol_) == Phase::event; }

  template <class Io>
  static std::uint32_t code_symbol(Io& io, std::uint32_t symbol, const Terms& terms) {
    return codec::code_bits(io, symbol, kTagBits + codec::bit_length(terms.channels - 1));
  }

  template <class Io>
  EPLC_APART bool code_unusual(Io& io, std::uint32_t symbol, std::uint32_t& usual, bool surprising,
                               const Terms& terms) {
    surprising = codec::code_flag(io, surprising);
    const bool other = !surprising || codec::code_flag(io, symbol != usual);
    symbol_ = other ? code_symbol(io, symbol, terms) : usual;
    if (is_of_channel(kind())) usual = symbol_;
    return surprising;
  }

  Time time_ = 0;
  std::uint32_t symbol_ = symbol_of(0, Kind::progress, Phase::timers, false);
  std::uint32_t order_ = 0;
  IntervalModel intervals_;
  std::uint32_t successors_[kContexts] = {};
};

/// What follows the greeting of a restart point.
struct Origin {
  /// Of the last record before it.
  std::uint64_t since_start = 0;
  /// Sent before it, modulo 2^32.
  std::uint32_t rows = 0;
};

template <class Io>
Origin code_origin(Io& io, const Origin& origin) {
  return {codec::code_sized(io, origin.since_start), codec::code_sized(io, origin.rows)};
}

}  // namespace eplc::core::link

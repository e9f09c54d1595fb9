#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/env.h"
#include "runtime/core/link/codes.h"

// Even at -Os: a loop would double the instructions of a sample.
#define EPLC_UNROLL _Pragma("GCC unroll 12")

// A model is what both ends of a link have learnt about one column. Both learn from the coded values alone, so no
// choice of theirs needs to be sent.
namespace eplc::core::link {

/// The latest changes of a channel's small integers, newest first, whichever column they were in.
struct History {
  static constexpr unsigned kTaps = 12;
  std::int16_t changes[kTaps] = {};

  EPLC_INLINE void push(std::int32_t change) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(changes);
    EPLC_UNROLL for (unsigned pair = (kTaps / 2) - 1; pair > 0; --pair) {
      store(bytes + (4 * pair), load<std::uint32_t>(bytes + (4 * pair) - 2));
    }
    changes[1] = changes[0];
    changes[0] = static_cast<std::int16_t>(change < -32768 ? -32768 : (change > 32767 ? 32767 : change));
  }

  template <class A>
  void archive(A& a) {
    a(changes);
  }
};

/// What the columns of one record share.
struct Record {
  Time time = 0;
  /// Some column became null or not null, or broke its streak. If not, columns on a streak take no bits.
  bool surprising = false;
  History* history = nullptr;
  /// Where a reader puts strings and lists.
  Env* env = nullptr;
};

/// Counts how many times in a row a model has guessed exactly.
class Streak {
 public:
  EPLC_INLINE bool holds() const { return length_ == kLong; }
  EPLC_INLINE bool covers(const Record& record) const { return holds() && !record.surprising; }
  EPLC_INLINE void learn(bool guessed) { length_ = guessed ? length_ + (holds() ? 0 : 1) : 0; }

  template <class A>
  void archive(A& a) {
    a(length_);
  }

 private:
  static constexpr std::uint8_t kLong = 16;
  std::uint8_t length_ = 0;
};

/// Guesses a column's next change from the history of all columns: a sign-sign least-mean-squares filter.
class CrossChannel {
 public:
  static constexpr bool kNeedsRow = true;

  std::uint32_t guess(std::uint32_t last, const Record& record) const {
    std::uint32_t sum = 1U << (kScale - 1);
    EPLC_UNROLL for (unsigned i = 0; i < History::kTaps; ++i) sum += weights_[i] * record.history->changes[i];
    return last + (static_cast<std::int32_t>(sum) >> kScale);
  }

  void study(std::uint32_t value, std::uint32_t guessed, const Record& record) {
    if (value == guessed) return;
    const int step = static_cast<std::int32_t>(value - guessed) > 0 ? kStep : -kStep;
    EPLC_UNROLL for (unsigned i = 0; i < History::kTaps; ++i) {
      if (const int change = record.history->changes[i]) weights_[i] += change > 0 ? step : -step;
    }
  }

  EPLC_INLINE static void note(std::uint32_t value, std::uint32_t last, const Record& record) {
    record.history->push(static_cast<std::int32_t>(value - last));
  }

  template <class A>
  void archive(A& a) {
    a(weights_);
  }

 private:
  static constexpr int kScale = 12;
  static constexpr int kStep = 12;

  std::int16_t weights_[History::kTaps] = {};
};

/// Guesses that a column keeps its distance from the event time.
class FollowsClock {
 public:
  static constexpr bool kNeedsRow = false;

  std::uint64_t guess(std::uint64_t /*last*/, const Record& record) const { return record.time + distance_; }
  void study(std::uint64_t /*value*/, std::uint64_t /*guessed*/, const Record& /*record*/) {}
  void note(std::uint64_t value, std::uint64_t /*last*/, const Record& record) { distance_ = value - record.time; }

  template <class A>
  void archive(A& a) {
    a(distance_);
  }

 private:
  std::uint64_t distance_ = 0;
};

/// Codes the error of whichever guess has lately been best: the last value, the last value plus the last change, or
/// a third that suits the type. Where no guess saves anything, it sends the raw bits.
template <class T>
class IntegerModel {
 public:
  EPLC_INLINE bool surprised_by(T value, const Record& record) const {
    return streak_.holds() && static_cast<T>(guess(best_, record)) != value;
  }

  template <class Io>
  EPLC_APART T code(Io& io, T value, const Record& record) {
    const Word guessed = guess(best_, record);
    if (streak_.covers(record)) return remember(static_cast<T>(guessed));
    if (const unsigned bits = errors_[best_].bits(); bits + 2 >= kWidth) {
      value = static_cast<T>(code_bits(io, widen(value), kWidth));
    } else {
      value = static_cast<T>(guessed + unzigzag(code_rice(io, error(value, guessed), bits)));
    }
    errors_[best_].learn(error(value, guessed));
    // A streak is checked before the row is coded, so it cannot rest on the row's earlier columns.
    streak_.learn(static_cast<T>(guessed) == value && !(Third::kNeedsRow && best_ == 2));
    if (age_ < kYouth || age_ % kStudyPeriod == 0) study(value, guessed, record);
    age_ = age_ == UINT8_MAX ? kYouth : age_ + 1;
    third_.note(widen(value), last_, record);
    return remember(value);
  }

  template <class A>
  void archive(A& a) {
    a(last_, change_, third_, errors_, best_, age_, streak_);
  }

 private:
  static constexpr unsigned kWidth = 8 * sizeof(T);
  static constexpr unsigned kGuesses = 3;
  /// Studying costs more than coding, so after its first values a model studies one in a few.
  static constexpr std::uint8_t kYouth = 128;
  static constexpr std::uint8_t kStudyPeriod = 4;
  using Word = std::conditional_t<kWidth == 64, std::uint64_t, std::uint32_t>;
  using Third = std::conditional_t<kWidth == 64, FollowsClock, CrossChannel>;

  EPLC_INLINE static Word widen(T value) { return static_cast<Word>(static_cast<std::make_signed_t<Word>>(value)); }
  EPLC_INLINE static Word error(T value, Word guessed) { return zigzag(widen(static_cast<T>(widen(value) - guessed))); }

  EPLC_INLINE Word guess(unsigned which, const Record& record) const {
    if (which == 2) return third_.guess(last_, record);
    return which == 1 ? last_ + change_ : last_;
  }

  /// Tries the guesses that were not used.
  EPLC_APART void study(T value, Word guessed, const Record& record) {
    const unsigned used = best_;
    for (unsigned i = 0; i < kGuesses; ++i) {
      const Word other = i == used ? guessed : guess(i, record);
      if (i == 2) third_.study(widen(value), other, record);
      if (i != used) errors_[i].learn(error(value, other));
      if (errors_[i] < errors_[best_]) best_ = i;
    }
    if (best_ != used) streak_.learn(false);
  }

  EPLC_INLINE T remember(T value) {
    change_ = widen(value) - last_;
    last_ = widen(value);
    return value;
  }

  Word last_ = 0;
  Word change_ = 0;
  Third third_;
  Magnitude errors_[kGuesses];
  std::uint8_t best_ = 0;
  std::uint8_t age_ = 0;
  Streak streak_;
};

/// Codes the bits in which a float differs from the last one, so NaNs and the sign of zero survive.
/// Where that saves nothing, it sends the raw bits.
template <class T>
class FloatModel {
 public:
  bool surprised_by(T value, const Record& /*record*/) const {
    return streak_.holds() && bits_as<Word>(value) != last_;
  }

  template <class Io>
  EPLC_APART T code(Io& io, T value, const Record& record) {
    if (streak_.covers(record)) return bits_as<T>(last_);
    const Word known = bits_as<Word>(value) ^ last_;
    const Word difference = cost_ >= kWidth << 4 ? code_bits(io, known, kWidth) : code_difference(io, known);
    const unsigned cost = difference == 0 ? 1 : bit_length(difference) - trailing_zeros(difference) + (2 * kPlaceBits);
    cost_ += cost - (cost_ >> 4);
    streak_.learn(difference == 0);
    last_ ^= difference;
    return bits_as<T>(last_);
  }

  template <class A>
  void archive(A& a) {
    a(last_, cost_, streak_);
  }

 private:
  static constexpr unsigned kWidth = 8 * sizeof(T);
  static constexpr unsigned kPlaceBits = kWidth == 64 ? 6 : 5;
  using Word = std::conditional_t<kWidth == 64, std::uint64_t, std::uint32_t>;

  static unsigned trailing_zeros(Word word) { return bit_length(static_cast<Word>(word ^ (word - 1))) - 1; }

  template <class Io>
  static Word code_difference(Io& io, Word difference) {
    if (code_flag(io, difference == 0)) return 0;
    const unsigned zeros = io.bits(trailing_zeros(difference), kPlaceBits);
    return (code_sized(io, static_cast<Word>(difference >> zeros >> 1)) << 1 | 1) << zeros;
  }

  Word last_ = 0;
  /// Sixteen times the running mean of the bits that a difference takes.
  std::uint16_t cost_ = 0;
  Streak streak_;
};

class BooleanModel {
 public:
  bool surprised_by(bool value, const Record& /*record*/) const { return streak_.holds() && value != last_; }

  template <class Io>
  bool code(Io& io, bool value, const Record& record) {
    if (streak_.covers(record)) return last_;
    value = code_flag(io, value);
    streak_.learn(value == last_);
    return last_ = value;
  }

  template <class A>
  void archive(A& a) {
    a(last_, streak_);
  }

 private:
  bool last_ = false;
  Streak streak_;
};

}  // namespace eplc::core::link

#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/codec/codes.h"
#include "runtime/core/codec/cross_channel.h"
#include "runtime/core/codec/grid.h"
#include "runtime/core/env.h"

// The light codec. A model is what both ends of a link have learnt about one column. Both learn from the coded values
// alone, so no choice of theirs needs to be sent.
namespace eplc::core::codec {

/// What the columns of one record share.
struct Record {
  EPLC_INLINE explicit Record(Time at, bool is_surprising = false, Env* owner = nullptr)
      : time(at), surprising(is_surprising), env(owner) {}

  Time time;
  /// Some column became null or not null, or broke its streak. If not, columns on a streak take no bits.
  bool surprising;
  /// A hash of the key columns, which are coded first.
  std::uint32_t key = 0;
  History* history = nullptr;
  /// Where a reader puts strings and lists.
  Env* env;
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

// Three kinds of third guess. One that `kNeedsRow` rests on the row's earlier columns.

/// The last value, plus what the latest changes of all columns suggest.
class FollowsOthers {
 public:
  static constexpr bool kNeedsRow = true;

  EPLC_INLINE std::uint32_t guess(std::uint32_t last, const Record& record) const {
    return last + filter_.guess(*record.history);
  }
  EPLC_INLINE void study(std::uint32_t error, bool young, const Record& record) {
    filter_.study(static_cast<std::int32_t>(error), *record.history, young ? kYoungStep : kStep);
  }
  EPLC_INLINE static void note(std::uint32_t value, std::uint32_t last, const Record& record) {
    record.history->push(value - last);
  }

  template <class A>
  void archive(A& a) {
    a(filter_);
  }

 private:
  static constexpr std::uint32_t kYoungStep = 48;
  static constexpr std::uint32_t kStep = 24;

  CrossChannel filter_;
};

/// The value that keeps its distance from the event time.
class FollowsClock {
 public:
  static constexpr bool kNeedsRow = false;

  std::uint64_t guess(std::uint64_t /*last*/, const Record& record) const { return record.time + distance_; }
  void study(std::uint64_t /*error*/, bool /*young*/, const Record& /*record*/) {}
  void note(std::uint64_t value, std::uint64_t /*last*/, const Record& record) { distance_ = value - record.time; }

  template <class A>
  void archive(A& a) {
    a(distance_);
  }

 private:
  std::uint64_t distance_ = 0;
};

/// The last value of the same key, or of one that shares its slot.
template <class Word>
class FollowsKey {
 public:
  static constexpr bool kNeedsRow = true;

  Word guess(Word /*last*/, const Record& record) const { return lasts_[record.key % kSlots]; }
  void study(Word /*error*/, bool /*young*/, const Record& /*record*/) {}
  void note(Word value, Word /*last*/, const Record& record) { lasts_[record.key % kSlots] = value; }

  template <class A>
  void archive(A& a) {
    a(lasts_);
  }

 private:
  static constexpr unsigned kSlots = 16;

  Word lasts_[kSlots] = {};
};

template <class T, bool Keyed>
using ThirdGuess =
    std::conditional_t<Keyed, FollowsKey<WordOf<T>>, std::conditional_t<sizeof(T) == 8, FollowsClock, FollowsOthers>>;

/// Codes the error of whichever guess has lately been best: the last value, the last value plus the last change, or
/// a third. Where no guess saves anything, it sends the raw bits.
template <class T, bool Keyed = false>
class IntegerModel {
 public:
  EPLC_INLINE bool surprised_by(T value, const Record& record) const {
    return streak_.holds() && misses(value, record);
  }

  template <class Io>
  EPLC_APART T code(Io& io, T value, const Record& record) {
    const Word guessed = guess(best_, record);
    if (EPLC_UNLIKELY(streak_.covers(record))) return remember(static_cast<T>(guessed));
    Word missed = error(value, guessed);
    if (const unsigned bits = errors_[best_].bits(); EPLC_UNLIKELY(bits + 2 >= kWidth)) {
      missed = code_bits(io, missed, kWidth);
    } else {
      missed = code_rice(io, missed, bits);
    }
    if constexpr (!Io::kWrites) value = static_cast<T>(guessed + unzigzag(missed));
    errors_[best_].learn(missed);
    // A streak is checked before the row is coded, so it cannot rest on the row's earlier columns.
    streak_.learn(missed == 0 && !(Third::kNeedsRow && best_ == 2));
    if (EPLC_UNLIKELY(rest_-- == 0)) study(value, guessed, record);
    third_.note(widen(value), last_, record);
    return remember(value);
  }

  /// Goes on from a value that was sent in another way.
  void resume_at(T value) {
    last_ = widen(value);
    change_ = 0;
    streak_.learn(false);
  }

  template <class A>
  void archive(A& a) {
    a(last_, change_, third_, errors_, best_, age_, rest_, streak_);
    if (!a.require(best_ < kGuesses, EPLC_CORRUPT)) best_ = 0;
  }

 private:
  static constexpr unsigned kWidth = 8 * sizeof(T);
  static constexpr unsigned kGuesses = 3;
  /// Studying costs more than coding, so after its first values a model rests between those that it studies.
  static constexpr std::uint8_t kYouth = 255;
  static constexpr std::uint8_t kRest = 6;
  using Word = WordOf<T>;
  using Third = ThirdGuess<T, Keyed>;

  EPLC_INLINE static Word widen(T value) { return static_cast<Word>(static_cast<std::make_signed_t<Word>>(value)); }
  EPLC_INLINE static Word error(T value, Word guessed) { return zigzag(widen(static_cast<T>(widen(value) - guessed))); }

  EPLC_INLINE Word guess(unsigned which, const Record& record) const {
    return which == 2 ? third_.guess(last_, record) : simple_guess(which);
  }
  EPLC_INLINE Word simple_guess(unsigned which) const { return which == 1 ? last_ + change_ : last_; }

  EPLC_APART bool misses(T value, const Record& record) const {
    return static_cast<T>(Third::kNeedsRow ? simple_guess(best_) : guess(best_, record)) != value;
  }

  /// Tries the guesses that were not used.
  EPLC_APART void study(T value, Word guessed, const Record& record) {
    const unsigned used = best_;
    const Word third = used == 2 ? guessed : third_.guess(last_, record);
    third_.study(widen(value) - third, age_ < kYouth, record);
    if (used != 0) errors_[0].learn(error(value, simple_guess(0)));
    if (used != 1) errors_[1].learn(error(value, simple_guess(1)));
    if (used != 2) errors_[2].learn(error(value, third));
    if (age_ == 1) errors_[0].assume(error(value, last_));
    if (age_ <= 1) errors_[1] = errors_[2] = errors_[0];
    for (unsigned i = 0; i < kGuesses; ++i) best_ = errors_[i] < errors_[best_] ? i : best_;
    if (best_ != used) streak_.learn(false);
    age_ += age_ < kYouth ? 1 : 0;
    rest_ = age_ < kYouth ? 0 : kRest;
  }

  EPLC_INLINE T remember(T value) {
    change_ = widen(value) - last_;
    last_ = widen(value);
    return value;
  }

  Word last_ = 0;
  Word change_ = 0;
  Magnitude errors_[kGuesses];
  std::uint8_t best_ = 0;
  std::uint8_t age_ = 0;
  std::uint8_t rest_ = 0;
  Streak streak_;
  Third third_;
};

}  // namespace eplc::core::codec

#pragma once

#include <cstdint>

#include "runtime/core/codec/strong/oddities.h"
#include "runtime/core/codec/strong/word_list.h"

namespace eplc::core::codec {

/// Codes the words of one column. It asks in turn whether a word is one that earlier rows offer, whether it is in the
/// column's list, and whether it is no number, and else codes it as a number.
class WordCoder {
 public:
  enum class Kind : std::uint8_t { integers, doubles, names };

  void start(std::uint32_t column, Kind kind, std::uint64_t* list, std::uint32_t list_room) {
    column_ = column;
    seed_ = combine(1, column, 0);
    kind_ = kind;
    list_.use(list, list_room);
    method_.lists = kind == Kind::names;
    if (kind == Kind::doubles) numbers_.move_to(Lattice::of(Lattice::Form::decimal));
  }

  const Lattice* lattice() const { return kind_ != Kind::names ? &numbers_.lattice() : nullptr; }
  const Method& method() const { return method_; }
  float number_bits() const { return numbers_.bits(); }

  /// Learns from the rows so far what the new method needs.
  void adopt(const Method& method, Knowledge& known) {
    const Method old = method_;
    method_ = method;
    const std::uint32_t now = known.rows.now();
    for (std::uint32_t row = now - known.rows.kept(kRelearntRows); row != now; ++row) {
      const std::uint64_t word = known.rows.word(row, column_);
      for (unsigned i = 0; i < Method::kKeys; ++i) {
        if (method.keys[i].size != 0 && !(method.keys[i] == old.keys[i])) note(lookup(i, known, row), word, known, row);
      }
      if (method.lists && !old.lists && is_value(word) && !list_.has(word, known, seed_)) list_.add(word, known, seed_);
    }
  }

  /// A name that it does not know comes back as `kSpeltWord`. The caller then says by `rename` what it was.
  template <class Coder>
  EPLC_INLINE std::uint64_t code(Coder& coder, std::uint64_t word, Knowledge& known) {
    const std::uint32_t now = known.rows.now();
    if (method_.guesses) {
      word = code_with_offers(coder, word, known);
    } else {
      word = code_unknown(coder, word, known, {column_, seed_, now - 1, 0}, 0);
    }
    return known.rows.word(now, column_) = word;
  }

  /// The bits of a value whose word was `kSpeltWord`.
  template <class Coder>
  std::uint64_t code_stray(Coder& coder, std::uint64_t bits) {
    return oddities_.code_stray(coder, bits);
  }

  void rename(std::uint64_t word, Knowledge& known) {
    known.rows.word(known.rows.now(), column_) = word;
    list_.add(word, known, seed_);
  }

  template <class A>
  void archive(A& a) {
    a(method_, numbers_, offer_weights_, list_, oddities_);
  }

 private:
  static constexpr unsigned kOffers = Method::kKeys + 2;
  static constexpr std::uint32_t kRelearntRows = 16384;
  static constexpr unsigned kRunBits = Memo::kValueBits - Rows::kMostBits;
  static_assert(kOffers <= Outcome::kListed);

  /// What the memo knows of a key: its last row, and how many times in a row that value came.
  struct Lookup {
    Memo::Slot slot;
    std::uint64_t hash = 0;
    bool found = false;
    std::uint32_t row = 0;
    unsigned run = 0;
  };

  struct Offers {
    std::uint64_t words[kOffers] = {};
    /// A bit for each that is there.
    unsigned mask = 0;

    void add(unsigned place, std::uint64_t word) {
      words[place] = word;
      mask |= 1U << place;
    }
    unsigned agreeing(unsigned place) const {
      unsigned same = 0;
      for (unsigned i = 0; i < kOffers; ++i) same |= static_cast<unsigned>(words[i] == words[place]) << i;
      return same & mask;
    }
  };

  EPLC_INLINE Lookup lookup(unsigned key, const Knowledge& known, std::uint32_t row) const {
    const std::uint64_t hash = method_.keys[key].hash(seed_ + key, known.rows, row);
    const Memo::Slot slot = known.memo[hash];
    return {slot, hash, slot.found(), slot.value() >> kRunBits, slot.value() & ((1U << kRunBits) - 1)};
  }

  EPLC_INLINE void note(const Lookup& last, std::uint64_t word, const Knowledge& known, std::uint32_t row) const {
    const bool again = last.found && known.rows.word(last.row, column_) == word;
    last.slot.store(row << kRunBits | (again ? last.run + (last.run + 1 < 1U << kRunBits ? 1 : 0) : 0));
  }

  template <class Coder>
  EPLC_APART std::uint64_t code_with_offers(Coder& coder, std::uint64_t word, Knowledge& known) {
    const std::uint32_t now = known.rows.now();
    Lookup lookups[Method::kKeys];
    const Offers offers = gather_offers(lookups, known);
    const Place place{column_, seed_, method_.follows_key && lookups[0].found ? lookups[0].row : now - 1,
                      lookups[0].hash};
    const unsigned taken = code_choice(coder, word, offers, lookups, known);
    if (taken < kOffers) {
      word = offers.words[taken];
      pass(word, taken, known, place);
    } else {
      word = code_unknown(coder, word, known, place, offers.mask);
    }
    for (unsigned i = 0; i < Method::kKeys && method_.keys[i].size != 0; ++i) note(lookups[i], word, known, now);
    return word;
  }

  /// The value of each key's last row, the last value, and that plus its change.
  EPLC_INLINE Offers gather_offers(Lookup* lookups, const Knowledge& known) const {
    const std::uint32_t now = known.rows.now();
    Offers offers;
    for (unsigned i = 0; i < Method::kKeys && method_.keys[i].size != 0; ++i) {
      lookups[i] = lookup(i, known, now);
      if (lookups[i].found) offers.add(i, known.rows.word(lookups[i].row, column_));
    }
    const std::uint64_t last = known.rows.word(now - 1, column_);
    offers.add(Method::kKeys, last);
    if (kind_ == Kind::integers) offers.add(Method::kKeys + 1, (2 * last) - known.rows.word(now - 2, column_));
    return offers;
  }

  /// Gives the place of the first offer that is the word, or `kOffers`.
  template <class Coder>
  EPLC_INLINE unsigned code_choice(Coder& coder, std::uint64_t word, const Offers& offers, const Lookup* lookups,
                                   Knowledge& known) {
    const Rows& rows = known.rows;
    const std::uint32_t now = rows.now();
    const auto coarse = [](unsigned outcome) { return outcome < Outcome::kNumber ? outcome : Outcome::kNumber; };
    const unsigned beside = column_ == 0 ? 0
                                         : coarse(rows.outcome(now, column_ - 1)) +
                                               (column_ == 1 ? 0 : 8 * coarse(rows.outcome(now, column_ - 2)));
    const unsigned above = coarse(rows.outcome(now - 1, column_)) + (8 * coarse(rows.outcome(now - 2, column_))) +
                           (64 * coarse(rows.outcome(now - 3, column_)));
    unsigned runs = offers.mask;
    for (unsigned i = 0; i < Method::kKeys; ++i) runs = runs << kRunBits | (lookups[i].found ? lookups[i].run : 0);
    for (unsigned place = 0, open = offers.mask; open != 0; ++place) {
      if ((open >> place & 1) == 0) continue;
      const unsigned agreeing = offers.agreeing(place);
      const std::uint64_t offer = offers.words[place];
      const std::uint64_t seed = seed_ + 32;
      Contexts contexts;
      contexts.add(seed, agreeing << 16 | open << 24 | runs);
      contexts.add(seed, agreeing << 16 | open << 24 | beside,
                   lookups[0].found ? rows.outcome(lookups[0].row, column_) : 0);
      contexts.add(seed, agreeing << 16 | open << 24 | above);
      contexts.add(seed + offer, open == offers.mask, offers.words[Method::kKeys]);
      for (unsigned i = 0; i < Method::kKeys && method_.keys[i].size != 0; ++i)
        contexts.add(lookups[i].hash, offer, open == offers.mask);
      if (known.mixer.code(coder, word == offer, contexts, 0, offer_weights_[place])) return place;
      open &= ~agreeing;
    }
    return kOffers;
  }

  void pass(std::uint64_t word, unsigned outcome, Knowledge& known, const Place& place) {
    known.rows.outcome(known.rows.now(), column_) = static_cast<std::uint8_t>(outcome);
    numbers_.pass(word, known, place, method_.lists);
  }

  template <class Coder>
  EPLC_INLINE std::uint64_t code_unknown(Coder& coder, std::uint64_t word, Knowledge& known, const Place& place,
                                         unsigned offered) {
    if (method_.lists && list_.code(coder, word, known, place, offered)) {
      pass(word, Outcome::kListed, known, place);
      return word;
    }
    if (oddities_.code(coder, word, kind_ != Kind::names ? &numbers_ : nullptr, known, place)) {
      pass(word, Outcome::kOther, known, place);
    } else {
      word = numbers_.code(coder, word, known, place, method_.mixes);
    }
    if (method_.lists && is_value(word)) list_.add(word, known, seed_);
    return word;
  }

  std::uint32_t column_ = 0;
  std::uint64_t seed_ = 0;
  Kind kind_ = Kind::integers;
  Method method_;
  NumberCoder numbers_;
  Weights offer_weights_[kOffers];
  WordList list_;
  Oddities oddities_;
};

}  // namespace eplc::core::codec

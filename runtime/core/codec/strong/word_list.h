#pragma once

#include <cstdint>

#include "runtime/core/codec/strong/number_coder.h"

namespace eplc::core::codec {

/// The distinct words of a column of labels. When it is full, a new word replaces the oldest.
class WordList {
 public:
  void use(std::uint64_t* words, std::uint32_t room) {
    words_ = words;
    room_ = room;
  }

  bool has(std::uint64_t word, const Knowledge& known, std::uint64_t seed) const {
    return place_of(word, known, seed) != kNotListed;
  }

  void add(std::uint64_t word, const Knowledge& known, std::uint64_t seed) {
    const auto place = static_cast<std::uint32_t>(added_++ % room_);
    words_[place] = word;
    known.memo[combine(seed, word, 2)].store(place);
  }

  /// True if the word is in the list, and has been coded by its place there.
  template <class Coder>
  EPLC_APART bool code(Coder& coder, std::uint64_t& word, Knowledge& known, const Place& place, unsigned offered) {
    if (added_ == 0) return false;
    const std::uint32_t wanted = Coder::kWrites ? place_of(word, known, place.seed) : 0;
    const std::uint32_t now = known.rows.now();
    Contexts contexts;
    contexts.add(place.seed + 48, 0);
    contexts.add(place.seed + 48, known.rows.word(now - 1, place.column));
    contexts.add(place.seed + 48, place.key);
    contexts.add(place.seed + 48, place.column > 0 ? known.rows.word(now, place.column - 1) : 0);
    contexts.add(place.seed + 48, offered, known.rows.outcome(now - 1, place.column));
    if (!known.mixer.code(coder, wanted != kNotListed, contexts, 0, weights_[0])) return false;
    const std::uint32_t last = size() - 1;
    std::uint32_t found = 0;
    for (unsigned bit = bit_length(last); bit-- > 0;) {
      const std::uint32_t upper = found | 1U << bit;
      if (upper <= last && known.mixer.code(coder, wanted >= upper, contexts, upper, weights_[1])) found = upper;
    }
    word = words_[found];
    return true;
  }

  /// Whoever owns the words saves them.
  template <class A>
  void archive(A& a) {
    a(weights_, added_);
  }

 private:
  static constexpr std::uint32_t kNotListed = UINT32_MAX;

  std::uint32_t size() const { return added_ < room_ ? static_cast<std::uint32_t>(added_) : room_; }

  std::uint32_t place_of(std::uint64_t word, const Knowledge& known, std::uint64_t seed) const {
    const Memo::Slot slot = known.memo[combine(seed, word, 2)];
    return slot.found() && slot.value() < size() && words_[slot.value()] == word ? slot.value() : kNotListed;
  }

  std::uint64_t* words_ = nullptr;
  std::uint32_t room_ = 0;
  std::uint64_t added_ = 0;
  Weights weights_[2];
};

}  // namespace eplc::core::codec

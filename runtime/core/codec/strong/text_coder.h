#pragma once

#include <cstdint>
#include <initializer_list>

#include "runtime/core/codec/strong/number_coder.h"
#include "runtime/core/compare.h"

namespace eplc::core::codec {

/// Spells strings, and keeps the latest in a ring. The word of a string is its size and its place in all that the ring
/// has held.
class TextCoder {
 public:
  static constexpr std::uint32_t kLongest = 64U << 20;

  bool allocate(const Env& env, unsigned bits) { return ring_.allocate(env, 1U << bits); }
  void reset() {
    ring_.reset();
    end_ = 0;
    sizes_ = {};
    for (Weights& weights : weights_) weights = {};
  }
  void clear(const Env& env) { ring_.clear(env); }

  /// `kSpeltWord` if the ring does not hold it.
  std::uint64_t word_of(Text text, const Knowledge& known) const {
    const Memo::Slot slot = slot_of(text, known);
    const std::uint64_t start = end_ - ((end_ - slot.value()) & ((1U << Memo::kValueBits) - 1));
    const std::uint64_t word = start << kSizeBits | text.size;
    if (!slot.found() || text.size >> kSizeBits != 0 || !holds(word)) return kSpeltWord;
    for (std::uint32_t i = 0; i < text.size; ++i) {
      if (at(start + i) != text[i]) return kSpeltWord;
    }
    return word;
  }

  /// A copy in the scratch memory; empty if the word is nonsense.
  Text text_of(std::uint64_t word, Env& env) const {
    char* copy = holds(word) && size_of(word) != 0 ? env.temporary<char>(size_of(word)) : nullptr;
    if (copy == nullptr) return {};
    for (std::uint32_t i = 0; i < size_of(word); ++i) copy[i] = at((word >> kSizeBits) + i);
    return {copy, size_of(word)};
  }

  /// Codes `text` byte by byte, and gives its new word. `above` is the word of the column's last string.
  template <class Coder>
  EPLC_APART std::uint64_t spell(Coder& coder, Text& text, std::uint64_t above, std::uint64_t seed, Knowledge& known,
                                 Env& env) {
    const std::uint32_t above_size = holds(above) ? size_of(above) : 0;
    Contexts contexts;
    contexts.add(seed + 80, 0);
    contexts.add(seed + 80, above_size);
    const auto size =
        static_cast<std::uint32_t>(sizes_.code(coder, text.size, 3, known.mixer, contexts) % (kLongest + 1));
    char* copy = Coder::kWrites || size == 0 ? nullptr : env.temporary<char>(size);
    Spelling spelling{seed + 96};
    const std::uint64_t start = end_;
    std::uint32_t done = 0;
    for (; done < size && !coder.overran(); ++done) {
      const char same_place = done < above_size ? at((above >> kSizeBits) + done) : '\0';
      const char byte = code_byte(coder, Coder::kWrites ? text[done] : '\0', spelling, same_place, done, known);
      if (copy != nullptr) copy[done] = byte;
    }
    if (!Coder::kWrites) text = {copy, copy != nullptr ? done : 0};
    if (size >> kSizeBits != 0 || text.size != size) return kSpeltWord;
    slot_of(text, known).store(static_cast<std::uint32_t>(start));
    return start << kSizeBits | size;
  }

  template <class A>
  void archive(A& a) {
    a(ring_, end_, sizes_, weights_);
  }

 private:
  static constexpr unsigned kSizeBits = 12;

  /// How far a string has come.
  struct Spelling {
    std::uint64_t seed;
    /// Its latest bytes.
    std::uint64_t recent = 0;
    /// Where the ring goes on after the same bytes, and how many of those have agreed.
    std::uint32_t match = 0;
    unsigned matched = 0;
    /// A bit for each of its latest bytes that was the one above it.
    unsigned like_above = 0;
  };

  static std::uint32_t size_of(std::uint64_t word) { return word & ((1U << kSizeBits) - 1); }
  static Memo::Slot slot_of(Text text, const Knowledge& known) { return known.memo[combine(hash(3, text), 0)]; }

  char at(std::uint64_t place) const { return static_cast<char>(ring_.wrapped(place)); }

  bool holds(std::uint64_t word) const {
    const std::uint64_t start = word >> kSizeBits;
    return start + size_of(word) <= end_ && end_ - start <= ring_.size();
  }

  template <class Coder>
  char code_byte(Coder& coder, char known_byte, Spelling& spelling, char above, std::uint32_t place, Knowledge& known) {
    const Memo::Slot slot = known.memo[combine(spelling.seed, spelling.recent & 0xFFFF'FFFF'FF, 0)];
    if (spelling.matched == 0 && slot.found()) spelling.match = slot.value();
    slot.store(static_cast<std::uint32_t>(end_));
    const auto expected = ring_.wrapped(spelling.match++);
    Contexts contexts;
    for (const std::uint64_t mask : {0U, 0xFFU, 0xFFFFU, 0xFFFFFFU})
      contexts.add(spelling.seed, spelling.recent & mask);
    contexts.add(spelling.seed, static_cast<std::uint8_t>(above), spelling.like_above & 7);
    contexts.add(spelling.seed, expected, bit_length(spelling.matched));
    contexts.add(spelling.seed, place < 64 ? place : 64);
    unsigned node = 1;
    for (unsigned bit = 8; bit-- > 0;) {
      const bool one = (static_cast<std::uint8_t>(known_byte) >> bit & 1) != 0;
      node = node << 1 | static_cast<unsigned>(
                             known.mixer.code(coder, one, contexts, node, weights_[spelling.matched > 2 ? 1 : 0]));
    }
    const auto byte = static_cast<char>(node);
    spelling.recent = spelling.recent << 8 | (node & 0xFF);
    spelling.matched = (node & 0xFF) == expected ? spelling.matched + 1 : 0;
    spelling.like_above = spelling.like_above << 1 | static_cast<unsigned>(byte == above);
    ring_.wrapped(end_++) = node & 0xFF;
    return byte;
  }

  Array<std::uint8_t> ring_;
  std::uint64_t end_ = 0;
  MixedNumber sizes_;
  Weights weights_[2];
};

}  // namespace eplc::core::codec

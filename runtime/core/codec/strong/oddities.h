#pragma once

#include <cstdint>
#include <initializer_list>

#include "runtime/core/codec/strong/lattice_fit.h"
#include "runtime/core/codec/strong/number_coder.h"

namespace eplc::core::codec {

/// Codes the words of a column that are no numbers on its lattice, and the changes of that lattice.
class Oddities {
 public:
  /// True if the word is odd, and has been coded. Without `numbers`, every word is.
  template <class Coder>
  EPLC_INLINE bool code(Coder& coder, std::uint64_t& word, NumberCoder* numbers, Knowledge& known, const Place& place) {
    Lattice better;
    Odd odd = Coder::kWrites ? oddness_of(word, numbers) : Odd::none;
    if (Coder::kWrites && is_due_for_fit(odd, numbers) && fit(word, *numbers, known.rows, place.column, better)) {
      odd = Odd::lattice;
    }
    const bool was_odd = known.rows.outcome(known.rows.now() - 1, place.column) == Outcome::kOther;
    if (!Counter(any_[was_odd ? 1 : 0]).code(coder, odd != Odd::none) && numbers != nullptr) return false;
    odd = code_oddness(coder, odd, known, place);
    if (odd == Odd::lattice && numbers != nullptr) {
      numbers->move_to(Lattice::code(coder, better));
      odd = code_oddness(coder, oddness_of(word, numbers), known, place);
    }
    if (odd == Odd::none && numbers != nullptr) return false;
    trouble_ += odd == Odd::stray ? kTroubleOfStray : 0;
    word = odd == Odd::stray ? code_stray(coder, word) : (odd == Odd::null ? kNullWord : kSpeltWord);
    return true;
  }

  /// Any 64 bits. They are mostly those of last time, such as a NaN's.
  template <class Coder>
  EPLC_APART std::uint64_t code_stray(Coder& coder, std::uint64_t bits) {
    if (!Counter(same_stray_).code(coder, bits == stray_)) stray_ = code_bits(coder, bits, 64);
    return stray_;
  }

  template <class A>
  void archive(A& a) {
    a(weights_, any_, same_stray_, stray_, numbered_, next_fit_, trouble_);
  }

 private:
  /// A new lattice comes before a word, which may still be odd.
  enum class Odd : std::uint8_t { none, null, spelt, stray, lattice };

  static constexpr std::uint32_t kTroubleOfStray = 16;
  static constexpr std::uint64_t kLongestFitPause = 1U << 15;
  static constexpr std::uint32_t kOldestFitted = 16384;

  EPLC_INLINE static Odd oddness_of(std::uint64_t word, const NumberCoder* numbers) {
    if (!is_value(word) || numbers == nullptr) return word == kNullWord ? Odd::null : Odd::spelt;
    return numbers->lattice().has_form(word) ? Odd::none : Odd::stray;
  }

  template <class Coder>
  EPLC_APART Odd code_oddness(Coder& coder, Odd odd, Knowledge& known, const Place& place) {
    Contexts contexts;
    contexts.add(place.seed + 64, 0);
    contexts.add(place.seed + 64, place.column > 0 && known.rows.word(known.rows.now(), place.column - 1) == kNullWord);
    for (const Odd each : {Odd::null, Odd::spelt, Odd::lattice, Odd::stray}) {
      if (known.mixer.code(coder, odd == each, contexts, static_cast<unsigned>(each), weights_)) return each;
    }
    return Odd::none;
  }

  /// It counts numbers, and runs faster where they stray from the lattice or need corrections.
  std::uint64_t clock(const NumberCoder& numbers) const { return numbered_ + (8 * (trouble_ + numbers.corrections())); }

  /// A lattice is sought ever more rarely, and for each of the first strays.
  EPLC_INLINE bool is_due_for_fit(Odd odd, const NumberCoder* numbers) {
    if (odd != Odd::none && odd != Odd::stray) return false;
    ++numbered_;
    return clock(*numbers) >= next_fit_ || (odd == Odd::stray && trouble_ < 8 * kTroubleOfStray);
  }

  EPLC_APART bool fit(std::uint64_t word, const NumberCoder& numbers, const Rows& rows, std::uint32_t column,
                      Lattice& better) {
    LatticeFit words;
    bool wants_more = words.add(word);
    for (std::uint32_t age = 1; wants_more && age <= rows.kept(kOldestFitted); ++age) {
      if (const std::uint64_t older = rows.word(rows.now() - age, column); is_value(older))
        wants_more = words.add(older);
    }
    next_fit_ = clock(numbers) + (clock(numbers) < kLongestFitPause ? clock(numbers) : kLongestFitPause);
    if (!words.improves_on(numbers.lattice())) return false;
    better = words.best();
    return true;
  }

  Weights weights_;
  std::uint32_t any_[2] = {};
  std::uint32_t same_stray_ = 0;
  std::uint64_t stray_ = 0;
  /// Only an encoder's: see `clock`.
  std::uint64_t numbered_ = 0;
  std::uint64_t next_fit_ = 0;
  std::uint64_t trouble_ = 0;
};

}  // namespace eplc::core::codec

#pragma once

#include <cstdint>

#include "runtime/core/codec/strong/forecast.h"
#include "runtime/core/codec/strong/lattice.h"
#include "runtime/core/codec/strong/mixer.h"
#include "runtime/core/codec/strong/rows.h"

namespace eplc::core::codec {

/// What all columns of a table learn into.
struct Knowledge {
  std::uint32_t columns = 0;
  Rows rows;
  Mixer mixer;
  /// The last row of each key, the place of each listed value, and the correction of each cell.
  Memo memo;
  Array<Trail> trails;
};

/// Where a value stands.
struct Place {
  std::uint32_t column;
  /// Tells this column's contexts from those of others.
  std::uint64_t seed;
  /// The row from whose value it is predicted, and the hash of its first key.
  std::uint32_t base;
  std::uint64_t key;
};

/// Codes a word that has the form of the lattice: the error of its predicted cell, and then which of that cell's it is.
class NumberCoder {
 public:
  const Lattice& lattice() const { return lattice_; }
  float bits() const { return forecast_.bits(); }
  /// How many corrections had to be spelt out.
  std::uint32_t corrections() const { return corrections_; }

  void move_to(const Lattice& lattice) {
    lattice_ = lattice;
    forecast_ = {};
    ++generation_;
  }

  /// Gives the word, and notes its change and outcome.
  template <class Coder>
  EPLC_INLINE std::uint64_t code(Coder& coder, std::uint64_t word, Knowledge& known, const Place& place, bool mixes) {
    Trail& trail = known.trails[place.column];
    const std::uint64_t base = base_cell(known, place);
    const std::uint8_t before = known.rows.outcome(place.base, place.column);
    const auto [change, level] = forecast_.predict(known.trails.begin(), known.columns, place.column,
                                                   before > Outcome::kNumber ? before - Outcome::kNumber : 0);
    const auto whole = nearest<std::int64_t>(change);
    const float fraction = change - static_cast<float>(whole);
    const Aim aim{base + whole, whole, fraction < 0, level, magnitude_of(fraction)};
    std::uint64_t error = Coder::kWrites ? aim.turned(lattice_.cell_of(word) - aim.cell) : 0;
    error = mixes ? mixed_.code(coder, error, aim.pivot(), known.mixer, contexts_of(aim, known, place))
                  : code_noise(coder, error, aim);
    const std::uint64_t cell = aim.cell + aim.turned(error);
    const float moved = distance(cell, base);
    forecast_.learn(moved, trail);
    trail.push(moved);
    known.rows.outcome(known.rows.now(), place.column) =
        Outcome::kNumber + bit_length(zigzag(error) / 2 + (error >> 63));
    std::uint64_t number = lattice_.number_at(static_cast<std::int64_t>(cell));
    if (!lattice_.is_dense()) number += code_correction(coder, lattice_.number_of(word) - number, cell, known, place);
    last_ = lattice_.word_of(static_cast<std::int64_t>(number));
    return last_;
  }

  /// For a word that was coded in another way. Values that are only names tell the other columns nothing.
  void pass(std::uint64_t word, Knowledge& known, const Place& place, bool is_name) {
    const bool moves = !is_name && is_value(word) && word != known.rows.word(place.base, place.column);
    known.trails[place.column].push(moves ? distance(lattice_.cell_of(word), base_cell(known, place)) : 0);
    known.trails[place.column].surprise = 0;
    if (is_value(word)) last_ = word;
  }

  template <class A>
  void archive(A& a) {
    a(lattice_, forecast_, mixed_, corrected_, recalls_, noise_, last_, corrections_, generation_, correction_length_);
  }

 private:
  /// Errors are turned so that the prediction leans to the positive side of its cell.
  struct Aim {
    std::uint64_t cell;
    std::int64_t change;
    bool leans_down;
    float level;
    float lean;

    std::uint64_t turned(std::uint64_t error) const { return leans_down ? 0 - error : error; }
    unsigned pivot() const { return level > 0 ? nearest<unsigned>(level) : 0; }
    /// The level in parts of a bit.
    unsigned grade(float parts) const { return static_cast<unsigned>((level + 4.5F) * parts); }
  };

  static constexpr unsigned kGrades = 4;
  static constexpr unsigned kReach = 4;
  static constexpr unsigned kSmallPivots = 4;

  static float distance(std::uint64_t to, std::uint64_t from) {
    return static_cast<float>(static_cast<std::int64_t>(to - from));
  }

  /// Small numbers as they are, and large ones by their length.
  static int bucket(float value, int exact) {
    const float size = magnitude_of(value) + 0.5F;
    const int rank =
        size < static_cast<float>(exact) ? static_cast<int>(size) : exact + static_cast<int>(log2_of(size));
    return value < 0 ? -rank : rank;
  }

  EPLC_INLINE std::uint64_t base_cell(const Knowledge& known, const Place& place) const {
    const std::uint64_t word = known.rows.word(place.base, place.column);
    return lattice_.cell_of(is_value(word) ? word : last_);
  }

  Contexts contexts_of(const Aim& aim, const Knowledge& known, const Place& place) const {
    const float* own = known.trails[place.column].latest();
    const float sign = aim.leans_down ? -1 : 1;
    const std::uint32_t neighbour = place.column > 0 ? place.column - 1 : 0;
    const std::uint8_t beside = place.column > 0 ? known.rows.outcome(known.rows.now(), neighbour) : 0;
    const int change = bucket(sign * static_cast<float>(aim.change), 12);
    const int lean = aim.level < 1.5F ? static_cast<int>(aim.lean * 8) : 0;
    const std::uint64_t seed = place.seed + (generation_ << 8);
    Contexts contexts;
    contexts.add(seed, aim.grade(3), lean);
    contexts.add(seed, aim.grade(1), change, lean / 2);
    contexts.add(seed, change, bucket(sign * own[0], 3), bucket(sign * own[1], 3), bucket(sign * own[2], 2));
    contexts.add(seed, aim.grade(1), beside, bucket(sign * known.trails[neighbour].latest()[0], 2));
    contexts.add(seed, known.rows.outcome(place.base, place.column), bit_length(zigzag(aim.cell)),
                 place.base + 1 == known.rows.now());
    contexts.add(seed, aim.cell, aim.leans_down);
    if (place.key != 0) contexts.add(seed, place.key, change, aim.leans_down);
    return contexts;
  }

  /// One counter for each decision, by its place beside the pivot.
  template <class Coder>
  EPLC_INLINE std::uint64_t code_noise(Coder& coder, std::uint64_t error, const Aim& aim) {
    const unsigned pivot = aim.pivot();
    auto& counters = noise_[pivot < kSmallPivots ? pivot : kSmallPivots][aim.grade(kGrades) % kGrades];
    return code_signed(coder, error, pivot, 1, [&](Node node, bool bit) EPLC_INLINE_LAMBDA {
      if (node.part == Node::Part::sign && pivot >= 2) return coder.bit(bit, 0x8000);
      const int place = clamped(static_cast<int>(node.length - pivot + kReach), 0, static_cast<int>(2 * kReach));
      return Counter(counters[static_cast<unsigned>(node.part)][place]).code(coder, bit);
    });
  }

  /// A cell mostly holds the value that it held last time.
  template <class Coder>
  EPLC_APART std::uint64_t code_correction(Coder& coder, std::uint64_t correction, std::uint64_t cell, Knowledge& known,
                                           const Place& place) {
    const Memo::Slot slot = known.memo[combine(place.seed + generation_, cell, 1)];
    const std::uint64_t usual = slot.found() ? unzigzag(std::uint64_t{slot.value()}) : 0;
    if (Counter(recalls_[slot.found() ? 1 : 0]).code(coder, correction == usual)) {
      correction = usual;
    } else {
      Contexts contexts;
      contexts.add(place.seed + 16, generation_);
      contexts.add(place.seed + 16, generation_,
                   lattice_.number_at(static_cast<std::int64_t>(cell)) >> exponent_shift());
      correction = corrected_.code(coder, correction, correction_length_, known.mixer, contexts);
      correction_length_ = bit_length(zigzag(correction) / 4);
      ++corrections_;
    }
    slot.store(static_cast<std::uint32_t>(zigzag(correction)));
    return correction;
  }

  /// The numbers of a floating form lie the closer the smaller its exponent is.
  unsigned exponent_shift() const {
    if (lattice_.form <= Lattice::Form::rounded_decimal) return 63;
    return lattice_.form == Lattice::Form::any_double ? 52 : 23;
  }

  Lattice lattice_;
  Forecast forecast_;
  MixedNumber mixed_;
  MixedNumber corrected_;
  std::uint32_t recalls_[2] = {};
  std::uint32_t noise_[kSmallPivots + 1][kGrades][5][(2 * kReach) + 1] = {};
  /// The last word that was a value.
  std::uint64_t last_ = 0;
  std::uint32_t corrections_ = 0;
  /// Counts lattices.
  std::uint64_t generation_ = 0;
  std::uint8_t correction_length_ = 0;
};

}  // namespace eplc::core::codec

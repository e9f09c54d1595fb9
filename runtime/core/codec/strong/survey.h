#pragma once

#include <cstdint>

#include "runtime/core/codec/strong/lattice.h"
#include "runtime/core/codec/strong/rows.h"

namespace eplc::core::codec {

/// Chooses a column's `Method` from the latest rows. Only an encoder does this.
class Survey {
 public:
  static constexpr std::uint32_t kMostRows = 8192;

  bool allocate(const Env& env, std::uint32_t columns) {
    return samples_.allocate(env, kMostRows) && slots_.allocate(env, 4 * kMostRows) && late_.allocate(env, columns);
  }
  void clear(const Env& env) {
    samples_.clear(env);
    slots_.clear(env);
    late_.clear(env);
  }

  /// For each column in order. `number_bits` is what its numbers have lately cost, and `lattice` is null for strings.
  Method choose(const Rows& rows, std::uint32_t column, const Lattice* lattice, float number_bits) {
    take_samples(rows, column, lattice);
    Method method;
    const Costs alone = costs_of(rows, kNoPart);
    const Costs first = find_first_key(rows, column, method.keys[0], lattice != nullptr && 2 * repeats_ < count_);
    const float least = first.least();
    method.follows_key = method.keys[0].size != 0 && first.from_key < 0.95F * first.from_last;
    for (unsigned i = 0; i < Method::kKeys && method.keys[i].size != 0; ++i) {
      settle(rows);
      if (i + 1 < Method::kKeys) find_key(rows, column, method.keys[i + 1]);
    }
    method.late = late_[column];
    method.lists = lattice == nullptr || listing_pays(number_bits);
    const bool key_pays =
        method.keys[0].size != 0 &&
        (least < 0.92F * alone.from_last || least < alone.from_last - (kLeastGain * static_cast<float>(count_)));
    const bool mostly_repeats = repeats_ > count_ - (count_ / 16) || (repeats_ > count_ / 8 && number_bits > 6);
    method.guesses = key_pays || method.lists || mostly_repeats || steps_ > (count_ / 2) + repeats_;
    method.mixes = method.guesses || number_bits < kNoiseBits;
    if (!method.guesses) method = {{}, false, false, false, method.mixes, method.late};
    return method;
  }

 private:
  static constexpr std::uint32_t kNoPart = UINT32_MAX;
  /// Keys are sought among this many first columns, and as many on either side of the column.
  static constexpr std::uint32_t kReach = 10;
  /// In bits a value.
  static constexpr float kLeastGain = 0.2F;
  static constexpr float kLeastGainOfLate = 2;
  static constexpr float kNoiseBits = 5.5F;

  struct Sample {
    std::uint64_t word;
    std::uint64_t cell;
    /// Of the parts of the key so far.
    std::uint64_t hash;
    /// Of its distance from the value before.
    std::uint8_t length;
    /// An earlier key offers its value.
    bool settled;
  };

  /// In bits, if a value that is not offered is coded as its distance from the last value, or from that of its key.
  struct Costs {
    float from_last = 0;
    float from_key = 0;
    float least() const { return from_last < from_key ? from_last : from_key; }
  };

  /// Counts the lengths of distances by what the key offers: nothing, the last value, or another.
  class Lengths {
   public:
    static constexpr unsigned kOffered = 65;
    void add(unsigned offer, unsigned length) { ++counts_[offer][length]; }

    float bits() const {
      float bits = 0;
      for (const auto& counts : counts_) {
        float total = 0;
        for (unsigned length = 0; length <= kOffered; ++length) {
          if (counts[length] == 0) continue;
          const auto count = static_cast<float>(counts[length]);
          total += count;
          bits += (count * (static_cast<float>(length % kOffered) - log2_of(count))) + kBitsToLearn;
        }
        if (total > 0) bits += total * log2_of(total);
      }
      return bits;
    }

   private:
    static constexpr float kBitsToLearn = 3;
    std::uint32_t counts_[3][kOffered + 1] = {};
  };

  static unsigned length_of(std::uint64_t distance) {
    return bit_length(distance >> 63 != 0 ? 0 - distance : distance);
  }

  void take_samples(const Rows& rows, std::uint32_t column, const Lattice* lattice) {
    count_ = rows.kept(kMostRows);
    first_ = rows.now() - count_;
    repeats_ = steps_ = 0;
    for (std::uint32_t i = 0; i < count_; ++i) {
      const std::uint64_t word = rows.word(first_ + i, column);
      const std::uint64_t cell = lattice != nullptr ? lattice->cell_of(word) : combine(1, word) >> 52;
      const std::uint64_t last = i > 0 ? samples_[i - 1].cell : cell;
      samples_[i] = {word, cell, 0, static_cast<std::uint8_t>(length_of(cell - last)), false};
      repeats_ += cell == last ? 1 : 0;
      steps_ += i > 1 && cell != last && cell - last == last - samples_[i - 2].cell ? 1 : 0;
    }
  }

  /// Calls `use(sample, last sample with the same key or null)`, for the key so far with one more part.
  template <class Use>
  EPLC_INLINE void match(const Rows& rows, std::uint32_t part, Use use) {
    const std::uint32_t mask = (2U << bit_length(count_ - 1) << 1) - 1;
    for (std::uint32_t i = 0; i <= mask; ++i) slots_[i] = 0;
    for (std::uint32_t i = 1; i < count_; ++i) {
      Sample& sample = samples_[i];
      const std::uint64_t hash = combine(sample.hash, part == kNoPart ? 0 : Key::word(rows, first_ + i, part));
      std::uint32_t& slot = slots_[hash >> 48 & mask];
      const std::uint32_t check = static_cast<std::uint32_t>(hash >> 32 | 1) << 16;
      if (!sample.settled) use(sample, (slot ^ check) >> 16 == 0 ? &samples_[slot & 0xFFFF] : nullptr);
      slot = check | i;
    }
  }

  EPLC_APART Costs costs_of(const Rows& rows, std::uint32_t part) {
    Lengths from_last;
    Lengths from_key;
    match(rows, part, [&](const Sample& sample, const Sample* same) {
      const unsigned offer = same == nullptr ? 0 : (same->word == (&sample)[-1].word ? 1 : 2);
      const bool offered = offer == 2 && same->word == sample.word;
      from_last.add(offer, offered ? Lengths::kOffered : sample.length);
      from_key.add(offer, same == nullptr ? sample.length : length_of(sample.cell - same->cell));
    });
    return {from_last.bits(), from_key.bits()};
  }

  bool is_within_reach(std::uint32_t part, std::uint32_t column) const {
    const std::uint32_t other = part / 2;
    const bool is_coded = late_[column] ? other != column : other < column && !late_[other];
    return (is_coded || part % 2 != 0) && (other < kReach || (other + kReach > column && other < column + kReach));
  }

  /// A measurement that stands before its key becomes late.
  Costs find_first_key(const Rows& rows, std::uint32_t column, Key& key, bool may_be_late) {
    late_[column] = may_be_late;
    const Costs costs = find_key(rows, column, key);
    late_[column] = false;
    bool needs_later = false;
    for (unsigned i = 0; i < key.size; ++i) needs_later |= !is_within_reach(key.parts[i], column);
    if (!needs_later) return costs;
    late_[column] = costs.from_key < costs.from_last - (kLeastGainOfLate * static_cast<float>(count_));
    return late_[column] ? costs : find_key(rows, column, key = {});
  }

  /// Adds the part that saves most, for as long as one saves enough.
  Costs find_key(const Rows& rows, std::uint32_t column, Key& key) {
    for (std::uint32_t i = 0; i < count_; ++i) samples_[i].hash = 0;
    Costs best = costs_of(rows, kNoPart);
    while (key.size < Key::kMostParts) {
      float goal = (0.99F * best.least()) - 12.0F;
      std::uint32_t chosen = kNoPart;
      for (std::uint32_t part = 0; part < 2 * late_.size() && goal > 0; ++part) {
        if (!is_within_reach(part, column)) continue;
        const Costs costs = costs_of(rows, part);
        if (costs.least() >= goal) continue;
        best = costs;
        goal = costs.least();
        chosen = part;
      }
      if (chosen == kNoPart) break;
      key.parts[key.size++] = static_cast<std::uint16_t>(chosen);
      for (std::uint32_t i = 0; i < count_; ++i) {
        samples_[i].hash = combine(samples_[i].hash, Key::word(rows, first_ + i, chosen));
      }
    }
    return best;
  }

  void settle(const Rows& rows) {
    match(rows, kNoPart,
          [](Sample& sample, const Sample* same) { sample.settled = same != nullptr && same->word == sample.word; });
  }

  /// For the values that nothing offers.
  bool listing_pays(float number_bits) {
    slots_.reset();
    const Memo counts{slots_};
    float listed = 0;
    float as_numbers = 0;
    float total = 1;
    for (std::uint32_t i = 1; i < count_; ++i) {
      const Sample& sample = samples_[i];
      if (sample.settled || sample.length == 0) continue;
      const Memo::Slot slot = counts[combine(1, sample.word, 0)];
      const std::uint32_t count = slot.found() ? slot.value() : 0;
      const float bits = clamped<float>(sample.length + 2, 0, number_bits + 2);
      listed += count != 0 ? log2_of(total / static_cast<float>(count)) + 0.5F : bits + 1;
      as_numbers += bits;
      slot.store(count + 1);
      ++total;
    }
    return listed < 0.97F * as_numbers;
  }

  Array<Sample> samples_;
  Array<std::uint32_t> slots_;
  Array<bool> late_;
  std::uint32_t first_ = 0;
  std::uint32_t count_ = 0;
  /// The values that are the last one, and those that repeat its change.
  std::uint32_t repeats_ = 0;
  std::uint32_t steps_ = 0;
};

}  // namespace eplc::core::codec

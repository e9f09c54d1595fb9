#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/sketch/hash.h"
#include "runtime/core/storage/ring.h"

// The drops of load shedding. Their choices follow from the seed, the rows and the shares alone, on every processor.
namespace eplc::core {

/// The share that a drop is to keep, from one event time to the next. Only `Capacity` changes can wait for their time;
/// when there is no room, the first takes effect early.
template <std::uint32_t Capacity>
class Quota {
 public:
  /// Anything that is no share counts as the nearest.
  void set(Env& env, double keep, Time from) {
    catch_up(env.now);
    if (Capacity != kGrowing && coming_.size() == Capacity) keep_ = coming_.take_front().keep;
    coming_.push(env, {from, static_cast<float>(keep < 1 ? (keep > 0 ? keep : 0) : 1)});
  }

  /// `planned` holds until the first change.
  EPLC_INLINE float at(Time now, float planned) {
    catch_up(now);
    return keep_.present ? keep_.value : planned;
  }

  template <class F>
  void parts(F&& f) {
    f(keep_, coming_);
  }

 private:
  struct Setting {
    Time from = 0;
    float keep = 1;

    template <class F>
    void parts(F&& f) {
      f(from, keep);
    }
  };

  EPLC_INLINE void catch_up(Time now) {
    while (EPLC_UNLIKELY(!coming_.empty()) && coming_.front().from <= now) keep_ = coming_.take_front().keep;
  }

  Float keep_;
  Ring<Setting, Capacity> coming_;
};

/// Keeps a share of its rows, chosen at random. Each row earns that share of a place, and one row is kept at a random
/// point of each place. So the count is never off by more than a row, where tossing coins would let queues wander, and
/// yet it cannot fall in step with devices that take turns.
class Shedder {
 public:
  const eplc_drops& counts() const { return counts_; }

  EPLC_INLINE bool keeps(float chance, std::uint64_t seed) {
    const std::uint64_t kept_so_far = counts_.offered++ - counts_.dropped;
    if (chance >= 1) return true;
    credit_ += chance > 0 ? static_cast<std::int32_t>(chance * kPlace) : 0;
    const bool kept = chance > 0 && credit_ > static_cast<std::int32_t>(scramble(seed + kept_so_far) % kPlace);
    credit_ -= kept ? kPlace : 0;
    counts_.dropped += kept ? 0 : 1;
    return kept;
  }

  template <class F>
  void parts(F&& f) {
    f(credit_, counts_.offered, counts_.dropped);
  }

 private:
  static constexpr std::int32_t kPlace = 1 << 24;

  std::int32_t credit_ = 0;
  eplc_drops counts_{};
};

struct WorthPoint {
  double value;
  double worth;
};

/// Along straight lines between the points, and level beyond them. Null and NaN are worth less than any value.
template <std::size_t N>
float worth_of(Double value, const WorthPoint (&curve)[N]) {
  if (!value.present || __builtin_isnan(value.value)) return -1;
  if (value.value <= curve[0].value) return static_cast<float>(curve[0].worth);
  for (std::size_t i = 1; i < N; ++i) {
    if (value.value >= curve[i].value) continue;
    const double along = (value.value - curve[i - 1].value) / (curve[i].value - curve[i - 1].value);
    return static_cast<float>(curve[i - 1].worth + (along * (curve[i].worth - curve[i - 1].worth)));
  }
  return static_cast<float>(curve[N - 1].worth);
}

/// Keeps the rows that are worth most: those that rank within the share among the latest, with ties drawn at random.
class SemanticShedder {
 public:
  const eplc_drops& counts() const { return chance_.counts(); }

  bool keeps(float keep, std::uint64_t seed, float worth) {
    latest_[counts().offered % kLatest] = worth;
    if (keep >= 1 || keep <= 0) return chance_.keeps(keep, seed);
    const bool kept = chance_.keeps(chance_of(worth, keep), seed);
    owed_ += keep - (kept ? 1.0F : 0.0F);
    return kept;
  }

  template <class F>
  void parts(F&& f) {
    f(chance_, latest_, owed_);
  }

 private:
  static constexpr std::uint32_t kLatest = 128;

  float chance_of(float worth, float keep) const {
    const auto known = static_cast<std::uint32_t>(counts().offered < kLatest ? counts().offered + 1 : kLatest);
    std::uint32_t better = 0;
    std::uint32_t equal = 0;
    for (std::uint32_t i = 0; i < known; ++i) {
      better += latest_[i] > worth ? 1 : 0;
      equal += latest_[i] == worth ? 1 : 0;
    }
    return ((keep * static_cast<float>(known)) + owed_ - static_cast<float>(better)) / static_cast<float>(equal);
  }

  Shedder chance_;
  float latest_[kLatest] = {};
  /// The rows by which it is short of its share. It corrects the rank, or values that only rise would all be kept.
  float owed_ = 0;
};

}  // namespace eplc::core

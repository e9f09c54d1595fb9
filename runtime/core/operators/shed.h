#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/sketch/hash.h"
#include "runtime/core/value.h"

// The drops of load shedding. Their choices follow from the seed, the rows and the shares alone, on every processor.
namespace eplc::core {

/// Keeps a share of its rows, chosen at random. Each row earns that share of a place, and one row is kept at a random
/// point of each place. So the count is never off by more than a row, where tossing coins would let queues wander, and
/// yet it cannot fall in step with devices that take turns.
class Shedder {
 public:
  /// Anything that is no share counts as the nearest.
  void set_keep(double keep) { keep_ = static_cast<float>(keep < 1 ? (keep > 0 ? keep : 0) : 1); }
  const eplc_drops& counts() const { return counts_; }

  /// `planned` is the share until `set_keep` is called.
  EPLC_INLINE bool keeps(float planned, std::uint64_t seed) { return draw(share(planned), seed); }

  template <class F>
  void parts(F&& f) {
    f(keep_, credit_, counts_.offered, counts_.dropped);
  }

 protected:
  float share(float planned) const { return keep_.present ? keep_.value : planned; }

  EPLC_INLINE bool draw(float chance, std::uint64_t seed) {
    const std::uint64_t kept_so_far = counts_.offered++ - counts_.dropped;
    if (chance >= 1) return true;
    credit_ += chance > 0 ? static_cast<std::int32_t>(chance * kPlace) : 0;
    const bool kept = chance > 0 && credit_ > static_cast<std::int32_t>(scramble(seed + kept_so_far) % kPlace);
    credit_ -= kept ? kPlace : 0;
    counts_.dropped += kept ? 0 : 1;
    return kept;
  }

 private:
  static constexpr std::int32_t kPlace = 1 << 24;

  Float keep_;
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
class SemanticShedder : public Shedder {
 public:
  bool keeps(float planned, std::uint64_t seed, float worth) {
    const float keep = share(planned);
    latest_[counts().offered % kLatest] = worth;
    if (keep >= 1 || keep <= 0) return draw(keep, seed);
    const bool kept = draw(chance_of(worth, keep), seed);
    owed_ += keep - (kept ? 1.0F : 0.0F);
    return kept;
  }

  template <class F>
  void parts(F&& f) {
    Shedder::parts(f);
    f(latest_, owed_);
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

  float latest_[kLatest] = {};
  /// The rows by which it is short of its share. It corrects the rank, or values that only rise would all be kept.
  float owed_ = 0;
};

}  // namespace eplc::core

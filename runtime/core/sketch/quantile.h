#pragma once

#include <cstdint>

#include "runtime/core/sketch/sorted.h"

// `approx_percentile`: a histogram whose buckets are numbers rounded to `Bits` bits after their first, so that a result
// is within 2^-(Bits + 1) of the true one, relative to it. When more than `Most` buckets are in use, neighbours are
// joined, which doubles that bound. The result depends on which values there are, and not on their order.
namespace eplc::core {

/// Numbers the buckets in the order of their values. `level` is how often they have been joined.
template <int Bits>
struct QuantileBucket {
  static constexpr int kDropped = 52 - Bits;
  static constexpr std::uint64_t kInfinity = std::uint64_t{0x7FF} << 52;

  EPLC_INLINE static std::int32_t of(double x) {
    const std::uint64_t size = bits_as<std::uint64_t>(x) & INT64_MAX;
    const std::uint64_t rounded = size + (std::uint64_t{1} << (kDropped - 1));
    const auto key = static_cast<std::int32_t>((rounded < kInfinity ? rounded : size) >> kDropped);
    return bits_as<std::int64_t>(x) < 0 ? -key : key;
  }

  EPLC_INLINE static std::int32_t joined(std::int32_t key, int level) {
    return key < 0 ? -(-key >> level) : key >> level;
  }

  static double middle(std::int32_t key, int level) {
    if (key == 0) return 0;
    const auto lowest = static_cast<std::uint64_t>(key < 0 ? -key : key) << level;
    const std::uint64_t size = ((2 * lowest) + (1U << level) - 1) << (kDropped - 1);
    const auto value = bits_as<double>(size < kInfinity ? size : kInfinity);
    return key < 0 ? -value : value;
  }
};

/// The least value that `Billionths` of the rows do not exceed. NaN is skipped, as null is.
/// If rows can leave, the buckets stay fine and are joined only to give a result.
template <int Bits, std::uint32_t Most, std::uint32_t Billionths, bool RowsLeave, std::uint32_t Capacity>
class Quantile {
 public:
  EPLC_INLINE void apply(Env& env, Change change, Double x) {
    if (!x.present || __builtin_isnan(x.value)) return;
    add(env, Bucket::joined(Bucket::of(x.value), level_), change == Change::insert ? 1 : -1);
  }

  Double result(Env& /*env*/) {
    if (total_ == 0) return {};
    seek(rank());
    const int further = RowsLeave ? joins_needed() : 0;
    return Bucket::middle(Bucket::joined(keys_[at_], further), level_ + further);
  }

  void merge(Env& env, const Quantile& other) {
    if (other.level_ > level_) join(env, other.level_ - level_);
    for (std::uint32_t i = 0; i < other.keys_.size(); ++i) {
      add(env, Bucket::joined(other.keys_[i], level_ - other.level_), other.counts_[i]);
    }
  }

  void clear(Env& env) {
    keys_.clear(env);
    counts_.clear(env);
  }

  void archive(Archive& a) {
    a(level_, keys_, counts_);
    if (!a.loading()) return;
    a.require(level_ < 24 && keys_.size() == counts_.size(), EPLC_CORRUPT);
    for (const std::int64_t count : counts_) {
      a.require(count > 0 && !__builtin_add_overflow(total_, count, &total_), EPLC_CORRUPT);
    }
  }

 private:
  using Bucket = QuantileBucket<Bits>;
  static constexpr std::uint32_t kRoom = RowsLeave || Capacity <= Most ? Capacity : Most + 1;

  /// Buckets near the quantile are mostly all in use, so that a key's distance from it is its position's too.
  EPLC_INLINE std::uint32_t place_of(std::int32_t key) const {
    if (at_ < keys_.size()) {
      const std::uint32_t guess = at_ + static_cast<std::uint32_t>(key - keys_[at_]);
      if (guess < keys_.size() && keys_[guess] == key) return guess;
    }
    return place_in(keys_, key);
  }

  EPLC_INLINE void add(Env& env, std::int32_t key, std::int64_t rows) {
    const std::uint32_t i = place_of(key);
    if (EPLC_UNLIKELY(i == keys_.size() || keys_[i] != key)) return open(env, i, key, rows);
    total_ += rows;
    below_ += i < at_ ? rows : 0;
    counts_[i] += rows;
    if (RowsLeave && counts_[i] == 0) close(env, i);
  }

  EPLC_APART void open(Env& env, std::uint32_t i, std::int32_t key, std::int64_t rows) {
    if (rows < 0 || !insert_at(env, keys_, i, key)) return;
    if (!insert_at(env, counts_, i, rows)) return erase_at(env, keys_, i);
    total_ += rows;
    if (i < at_) {
      ++at_;
      below_ += rows;
    }
    if (!RowsLeave && keys_.size() > Most) join(env, joins_needed());
  }

  EPLC_APART void close(Env& env, std::uint32_t i) {
    erase_at(env, keys_, i);
    erase_at(env, counts_, i);
    if (i < at_) --at_;
  }

  int joins_needed() const {
    int joins = 0;
    for (std::uint32_t size = keys_.size(); size > Most;) {
      ++joins;
      size = 1;
      for (std::uint32_t i = 1; i < keys_.size(); ++i)
        size += Bucket::joined(keys_[i], joins) != Bucket::joined(keys_[i - 1], joins) ? 1 : 0;
    }
    return joins;
  }

  EPLC_COLD void join(Env& env, int joins) {
    std::uint32_t size = 0;
    for (std::uint32_t i = 0; i < keys_.size(); ++i) {
      const std::int32_t key = Bucket::joined(keys_[i], joins);
      const bool is_new = size == 0 || keys_[size - 1] != key;
      size += is_new ? 1 : 0;
      counts_[size - 1] = counts_[i] + (is_new ? 0 : counts_[size - 1]);
      keys_[size - 1] = key;
    }
    keys_.truncate(env, size);
    counts_.truncate(env, size);
    level_ += joins;
    below_ = at_ = 0;
  }

  /// From 1, rounded up.
  std::int64_t rank() const {
    constexpr std::int64_t kBillion = 1'000'000'000;
    const std::int64_t billions = total_ < kBillion ? 0 : total_ / kBillion;
    const std::int64_t of_rest = (((total_ - (billions * kBillion)) * Billionths) + kBillion - 1) / kBillion;
    return Billionths == 0 ? 1 : (billions * Billionths) + of_rest;
  }

  /// One more row moves the quantile by a bucket at most, so this starts from the last result.
  void seek(std::int64_t rank) {
    while (below_ >= rank) below_ -= counts_[--at_];
    while (below_ + counts_[at_] < rank) below_ += counts_[at_++];
  }

  Vec<std::int32_t, kRoom> keys_;
  Vec<std::int64_t, kRoom> counts_;
  std::int64_t total_ = 0;
  /// The rows in the buckets before `at_`.
  std::int64_t below_ = 0;
  std::uint32_t at_ = 0;
  std::uint8_t level_ = 0;
};

}  // namespace eplc::core

#pragma once

#include <cstdint>

#include "runtime/core/sketch/hash.h"
#include "runtime/core/sketch/sorted.h"
#include "runtime/core/storage/map.h"

// `approx_count_distinct`: HyperLogLog with 2^Bits registers, whose standard error is 1.04 / sqrt(2^Bits).
// Up to `Few` values are told apart by 32 bits of their hashes, and counted. The result depends on the set alone.
namespace eplc::core {

/// What a sketch keeps of a value: its register, then its rank in 6 bits, then more of its hash.
template <int Bits>
struct Coupon {
  static constexpr int kSpareBits = 26 - Bits;
  static constexpr std::uint32_t kRankBits = 6;
  static constexpr std::uint32_t kHighestRank = 33;

  EPLC_INLINE static std::uint32_t of(std::uint64_t hash) {
    const auto rank = static_cast<std::uint32_t>(__builtin_clzll(hash << 32 | 1U << 31)) + 1;
    const auto spare = static_cast<std::uint32_t>(hash >> 32) & ((1U << kSpareBits) - 1);
    return (static_cast<std::uint32_t>(hash >> (64 - Bits)) << kRankBits | rank) << kSpareBits | spare;
  }
  /// The register and the rank together.
  static constexpr std::uint32_t cell(std::uint32_t coupon) { return coupon >> kSpareBits; }
  static constexpr std::uint32_t index(std::uint32_t cell) { return cell >> kRankBits; }
  static constexpr std::uint8_t rank(std::uint32_t cell) { return cell & ((1U << kRankBits) - 1); }
};

/// The highest rank in each register. It takes no memory until it is opened.
template <int Bits, std::uint32_t Capacity>
class Registers {
 public:
  static constexpr std::uint32_t kCount = 1U << Bits;

  bool is_open() const { return !ranks_.empty(); }
  bool open(Env& env) {
    if (!ranks_.extend(env, kCount)) env.lose(EPLC_LOSS_TOO_MANY_ROWS);
    return is_open();
  }

  std::uint8_t operator[](std::uint32_t index) const { return ranks_[index]; }
  EPLC_INLINE void raise(std::uint32_t index, std::uint8_t rank) {
    if (EPLC_UNLIKELY(rank > ranks_[index])) set(index, rank);
  }
  void set(std::uint32_t index, std::uint8_t rank) {
    tally(ranks_[index], -1);
    tally(ranks_[index] = rank, 1);
  }

  EPLC_INLINE std::int64_t estimate(std::int64_t at_least) {
    if (EPLC_UNLIKELY(estimate_ == 0)) estimate_ = work_out();
    return estimate_ < at_least ? at_least : estimate_;
  }

  void clear(Env& env) {
    ranks_.clear(env);
    weight_ = estimate_ = used_ = 0;
  }

  void archive(Archive& a) {
    a(ranks_);
    if (!a.loading()) return;
    a.require(ranks_.empty() || ranks_.size() == kCount, EPLC_CORRUPT);
    for (const std::uint8_t rank : ranks_) {
      if (a.require(rank <= kHighestRank, EPLC_CORRUPT)) tally(rank, 1);
    }
  }

 private:
  static constexpr std::uint32_t kHighestRank = Coupon<Bits>::kHighestRank;

  void tally(std::uint8_t rank, std::int32_t times) {
    estimate_ = 0;
    if (rank == 0) return;
    used_ += times;
    weight_ += times * (std::int64_t{1} << (kHighestRank - rank));
  }

  /// Ertl's estimator, which needs neither a table of biases nor a logarithm, and so is the same on every processor.
  EPLC_APART std::int64_t work_out() const {
    if (used_ == 0) return 0;
    constexpr double kAlpha = 0.7213475204444817;
    double power = static_cast<double>(kCount - used_) / kCount;
    double of_empty = power;
    for (double before = -1, scale = 1; of_empty != before; scale *= 2) {
      before = of_empty;
      power *= power;
      of_empty += power * scale;
    }
    const double of_used = static_cast<double>(weight_) / static_cast<double>(std::int64_t{1} << kHighestRank);
    const double count = kAlpha * kCount * kCount / ((kCount * of_empty) + of_used);
    return static_cast<std::int64_t>((2 * count) + 1) / 2;
  }

  Vec<std::uint8_t, Capacity> ranks_;
  /// The sum of 2^(kHighestRank - rank) over the registers in use.
  std::int64_t weight_ = 0;
  /// 0 until it is asked for.
  std::int64_t estimate_ = 0;
  std::int32_t used_ = 0;
};

/// Of rows that never leave.
template <int Bits, std::uint32_t Few, bool Fixed>
class DistinctCount {
 public:
  template <class T>
  EPLC_INLINE void apply(Env& env, Change /*change*/, Nullable<T> x) {
    if (x.present) add(env, Coupons::of(sketch_hash(x.value)));
  }

  EPLC_INLINE Long result(Env& /*env*/) { return registers_.is_open() ? registers_.estimate(Few + 1) : few_.size(); }

  void merge(Env& env, const DistinctCount& other) {
    for (std::uint32_t i = 0; i < other.few_.size(); ++i) add(env, other.few_[i]);
    if (!other.registers_.is_open() || (!registers_.is_open() && !spill(env))) return;
    for (std::uint32_t i = 0; i < registers_.kCount; ++i) registers_.raise(i, other.registers_[i]);
  }

  template <class F>
  void parts(F&& f) {
    f(few_, registers_);
  }

 private:
  using Coupons = Coupon<Bits>;

  EPLC_INLINE void add(Env& env, std::uint32_t coupon) {
    if (registers_.is_open() || !listed(env, coupon)) raise(coupon);
  }

  EPLC_INLINE void raise(std::uint32_t coupon) {
    registers_.raise(Coupons::index(Coupons::cell(coupon)), Coupons::rank(Coupons::cell(coupon)));
  }

  /// False if it was one too many, and the registers have taken over.
  EPLC_APART bool listed(Env& env, std::uint32_t coupon) {
    const std::uint32_t at = place_in(few_, coupon);
    if (at < few_.size() && few_[at] == coupon) return true;
    if (few_.size() >= Few) return !spill(env);
    insert_at(env, few_, at, coupon);
    return true;
  }

  bool spill(Env& env) {
    if (!registers_.open(env)) return false;
    for (const std::uint32_t coupon : few_) raise(coupon);
    few_.clear(env);
    return true;
  }

  Vec<std::uint32_t, Fixed ? Few : kGrowing> few_;
  Registers<Bits, Fixed ? 1U << Bits : kGrowing> registers_;
};

/// Gives what a `DistinctCount` of the rows that are there now would. A register can fall only if its lower ranks are
/// known, so this keeps a count for each distinct value.
template <int Bits, std::uint32_t Few, std::uint32_t Capacity>
class SlidingDistinctCount {
 public:
  template <class T>
  void apply(Env& env, Change change, Nullable<T> x) {
    if (!x.present) return;
    const std::uint32_t coupon = Coupons::of(sketch_hash(x.value));
    if (!comes_or_goes(env, coupons_, change, coupon)) return;
    if (registers_.is_open()) return pass_on(env, change, coupon);
    if (coupons_.size() <= Few || !registers_.open(env)) return;
    for (const Slot slot : coupons_.slots()) pass_on(env, Change::insert, coupons_.key(slot).value.value);
  }

  Long result(Env& /*env*/) {
    return coupons_.size() > Few && registers_.is_open() ? registers_.estimate(Few + 1) : coupons_.size();
  }

  template <class F>
  void parts(F&& f) {
    f(coupons_, cells_, registers_);
  }

 private:
  using Coupons = Coupon<Bits>;
  template <std::uint32_t Room>
  using Copies = Map<Single<Int>, std::uint32_t, Room>;

  static constexpr std::uint32_t if_many(std::uint32_t room) {
    return Capacity == kGrowing ? kGrowing : Capacity > Few ? room : 1;
  }
  static Single<Int> key_of(std::uint32_t bits) { return {static_cast<std::int32_t>(bits)}; }

  /// Whether that was its first copy, or its last.
  template <std::uint32_t Room>
  static bool comes_or_goes(Env& env, Copies<Room>& copies, Change change, std::uint32_t bits) {
    const Slot slot = change == Change::insert ? copies.find_or_add(env, key_of(bits)) : copies.find(key_of(bits));
    if (slot == kNoSlot) return false;
    if (change == Change::insert) return copies[slot]++ == 0;
    if (--copies[slot] > 0) return false;
    copies.remove(env, slot);
    return true;
  }

  void pass_on(Env& env, Change change, std::uint32_t coupon) {
    std::uint32_t cell = Coupons::cell(coupon);
    const std::uint32_t index = Coupons::index(cell);
    if (!comes_or_goes(env, cells_, change, cell)) return;
    if (change == Change::insert) return registers_.raise(index, Coupons::rank(cell));
    if (registers_[index] != Coupons::rank(cell)) return;
    while (Coupons::rank(cell) > 0 && cells_.find(key_of(cell)) == kNoSlot) --cell;
    registers_.set(index, Coupons::rank(cell));
  }

  Copies<Capacity> coupons_;
  Copies<if_many(Capacity)> cells_;
  Registers<Bits, if_many(1U << Bits)> registers_;
};

}  // namespace eplc::core

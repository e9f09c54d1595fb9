#pragma once

#include <cstdint>

#include "runtime/core/storage/buffer.h"

// Where vectors are wide, a loop over a run is one masked step, and a change rewrites the whole run without a branch.
#if defined(__clang__) && defined(__AVX2__)
#define EPLC_WHOLE_RUNS true
#define EPLC_RUN_LOOP _Pragma("clang loop vectorize(enable) vectorize_width(32) unroll(disable)")
#else
#define EPLC_WHOLE_RUNS false
#define EPLC_RUN_LOOP EPLC_VECTOR_LOOP
#endif

namespace eplc::core {

/// Integers in rising order, each with a payload, in short runs under a directory: a search is two counts that take
/// no branch on the data, and a change stays within one run. It only grows, so a microcontroller has a `Tree`.
class SortedNumbers {
 public:
  using Payload = std::uint32_t;

  struct Place {
    std::uint32_t run;
    std::uint32_t at;
  };

  std::int64_t key(Place place) const { return run(place.run).keys[place.at]; }
  Payload& operator[](Place place) { return run(place.run).payloads[place.at]; }
  const Payload& operator[](Place place) const { return run(place.run).payloads[place.at]; }

  Place begin() const { return runs() > 0 && size(0) > 0 ? Place{0, 0} : end(); }
  Place end() const { return {runs(), 0}; }
  bool is_end(Place place) const { return place.run == runs(); }
  /// A change that leaves their number as it is moves only the later entries of its own run, by one place.
  std::uint32_t runs() const { return lasts_.size(); }
  bool has(Place place) const { return place.run < runs() && place.at < size(place.run); }
  EPLC_INLINE Place previous(Place place) const {
    return place.at > 0 ? Place{place.run, place.at - 1} : Place{place.run - 1, size(place.run - 1) - 1};
  }
  EPLC_INLINE Place next(Place place) const {
    return place.at + 1 < size(place.run) ? Place{place.run, place.at + 1} : Place{place.run + 1, 0};
  }

  /// One place back or on if that is `wanted` and stays within the run, without a branch.
  EPLC_INLINE static Place previous_in_run(Place place, bool wanted) {
    return {place.run, place.at - static_cast<std::uint32_t>(wanted & (place.at > 0))};
  }
  EPLC_INLINE Place next_in_run(Place place, bool wanted) const {
    return {place.run, place.at + static_cast<std::uint32_t>(wanted & (place.at + 1 < size(place.run)))};
  }

  /// The first place whose key is not below `key`.
  EPLC_INLINE Place lower_bound(std::int64_t key) const {
    std::uint32_t first = 0;
    std::uint32_t count = runs();
    if (count == 0) return end();
    for (; count > kRun; count -= count / 2) first += lasts_[first + (count / 2) - 1] < key ? count / 2 : 0;
    first += count_below(&lasts_[first], count, key);
    if (first == runs()) return end();
    const std::uint32_t below = count_below(&run(first).keys[0], kRun, key);
    return below < size(first) ? Place{first, below} : end();
  }

  /// Puts an entry before `place`. False if there is no room.
  EPLC_INLINE bool insert(Env& env, Place place, std::int64_t key, Payload payload) {
    if (EPLC_UNLIKELY(runs() == 0) && !add_run(env, 0)) return false;
    if (EPLC_UNLIKELY(size(0) == 0) || is_end(place)) place = {runs() - 1, size(runs() - 1)};
    if (EPLC_UNLIKELY(size(place.run) == kRun)) {
      if (!halve(env, place.run)) return false;
      if (place.at > kRun / 2) place = {place.run + 1, place.at - (kRun / 2)};
    }
    Run& into = run(place.run);
    const std::uint32_t before = into.size++;
    // Only if it changes: the next search loads the directory in vectors, which would wait for the store.
    if (EPLC_UNLIKELY(place.at == before)) lasts_[place.run] = key;
    into.keys.insert(place.at, key, before);
    into.payloads.insert(place.at, payload, before);
    return true;
  }

  EPLC_INLINE void erase(Env& env, Place place) {
    Run& from = run(place.run);
    const std::uint32_t after = --from.size;
    if (EPLC_UNLIKELY(place.at == after) && after > 0) lasts_[place.run] = from.keys[after - 1];
    from.keys.erase(place.at, after + 1);
    from.payloads.erase(place.at, after + 1);
    if (EPLC_UNLIKELY(from.size < kRun / 8)) tidy(env, place.run);
  }

  template <class F>
  void parts(F&& f) {
    f(store_, spare_, order_, lasts_);
  }

 private:
  static constexpr std::uint32_t kRun = 32;

  /// `kRun` items, with `Unused` on both sides.
  template <class T, T Unused>
  class Column {
   public:
    Column() {
      for (T& item : items_) item = Unused;
    }
    T& operator[](std::uint32_t i) { return items_[i + 1]; }
    const T& operator[](std::uint32_t i) const { return items_[i + 1]; }

    /// `size` is how many are in use before the change.
    EPLC_INLINE void insert(T at, T item, std::uint32_t size) {
      if constexpr (EPLC_WHOLE_RUNS) {
        rewrite([&](T i, T before, T here, T /*after*/) { return i < at ? here : i == at ? item : before; });
      } else {
        __builtin_memmove(items_ + at + 2, items_ + at + 1, (size - at) * sizeof(T));
        items_[at + 1] = item;
      }
    }
    EPLC_INLINE void erase(T at, std::uint32_t size) {
      if constexpr (EPLC_WHOLE_RUNS) {
        rewrite([&](T i, T /*before*/, T here, T after) { return i < at ? here : after; });
      } else {
        __builtin_memmove(items_ + at + 1, items_ + at + 2, (size - at) * sizeof(T));
      }
    }

   private:
    template <class Choose>
    EPLC_INLINE void rewrite(Choose choose) {
      T chosen[kRun];
      EPLC_RUN_LOOP
      for (std::size_t i = 0; i < kRun; ++i)
        chosen[i] = choose(static_cast<T>(i), items_[i], items_[i + 1], items_[i + 2]);
      __builtin_memcpy(items_ + 1, chosen, sizeof chosen);
    }

    T items_[kRun + 2];
  };

  struct Run {
    /// Those beyond `size` are the greatest, so that none counts as below.
    Column<std::int64_t, INT64_MAX> keys;
    Column<Payload, 0> payloads;
    std::uint32_t size = 0;
  };

  std::uint32_t size(std::uint32_t n) const { return run(n).size; }
  Run& run(std::uint32_t n) { return store_[order_[n]]; }
  const Run& run(std::uint32_t n) const { return store_[order_[n]]; }

  /// `count` is at most `kRun`.
  EPLC_INLINE static std::uint32_t count_below(const std::int64_t* keys, std::size_t count, std::int64_t key) {
    std::uint32_t below = 0;
    EPLC_RUN_LOOP
    for (std::size_t i = 0; i < (EPLC_WHOLE_RUNS ? kRun : count); ++i) below += i < count && keys[i] < key ? 1 : 0;
    return below;
  }

  /// Appends the entries of one run from `first` on to another.
  void move(std::uint32_t from_run, std::uint32_t first, std::uint32_t to_run) {
    Run& from = run(from_run);
    Run& to = run(to_run);
    for (std::uint32_t i = first; i < from.size; ++i, ++to.size) {
      lasts_[to_run] = to.keys[to.size] = from.keys[i];
      to.payloads[to.size] = from.payloads[i];
      from.keys[i] = INT64_MAX;
    }
    from.size = first;
  }

  EPLC_COLD bool add_run(Env& env, std::uint32_t n) {
    const std::uint32_t before = runs();
    const bool room =
        (!spare_.empty() || (store_.extend(env, store_.size() + 1) && spare_.push(env, store_.size() - 1))) &&
        order_.extend(env, before + 1) && lasts_.extend(env, before + 1);
    if (!room) {
      order_.truncate(env, before);
      env.lose(EPLC_LOSS_TOO_MANY_ROWS);
      return false;
    }
    __builtin_memmove(order_.begin() + n + 1, order_.begin() + n, (before - n) * sizeof(Slot));
    __builtin_memmove(lasts_.begin() + n + 1, lasts_.begin() + n, (before - n) * sizeof(std::int64_t));
    order_[n] = spare_[spare_.size() - 1];
    spare_.truncate(env, spare_.size() - 1);
    return true;
  }

  EPLC_APART bool halve(Env& env, std::uint32_t n) {
    if (!add_run(env, n + 1)) return false;
    move(n, kRun / 2, n + 1);
    lasts_[n] = run(n).keys[(kRun / 2) - 1];
    return true;
  }

  /// Joins a short run to its neighbour. Only a lone run stays when it is empty.
  EPLC_APART void tidy(Env& env, std::uint32_t n) {
    if (runs() == 1) return;
    const std::uint32_t first = n + 1 < runs() ? n : n - 1;
    if (size(first) + size(first + 1) > kRun) return;
    move(first + 1, 0, first);
    spare_.push(env, order_[first + 1]);
    const std::uint32_t after = runs() - first - 2;
    __builtin_memmove(order_.begin() + first + 1, order_.begin() + first + 2, after * sizeof(Slot));
    __builtin_memmove(lasts_.begin() + first + 1, lasts_.begin() + first + 2, after * sizeof(std::int64_t));
    order_.truncate(env, runs() - 1);
    lasts_.truncate(env, runs() - 1);
  }

  Vec<Run, kGrowing> store_;
  Vec<Slot, kGrowing> spare_;
  /// For each run in order, where it is stored and its greatest key.
  Vec<Slot, kGrowing> order_;
  Vec<std::int64_t, kGrowing> lasts_;
};

}  // namespace eplc::core

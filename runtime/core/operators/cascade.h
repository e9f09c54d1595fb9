#pragma once

#include <cstdint>

#include "runtime/core/storage/ring.h"

namespace eplc::core {

/// How many times over one event may cause another.
inline constexpr std::uint32_t kMaxCascadeDepth = 10'000;
/// A cascade that multiplies as it goes is stopped sooner: when this many rows wait beyond `kDeepCascade`.
inline constexpr std::uint32_t kMaxCascadeRows = 1'000'000;
inline constexpr std::uint32_t kDeepCascade = 16;

/// The order in which the rows that statements have inserted are handed on: breadth first, earlier lanes first.
/// The rows themselves wait in their stream's `Queue`.
template <std::uint32_t Lanes, std::uint32_t Capacity>
class Cascade {
 public:
  struct Turn {
    std::uint32_t stream = 0;
    std::uint32_t rows = 0;
    std::uint32_t depth = 0;
    End end = End::delivery;
  };

  EPLC_INLINE bool add(Env& env, std::uint32_t lane, std::uint32_t stream, std::uint32_t rows, End end) {
    return lanes_[lane].push(env, {stream, rows, depth_ + 1, end});
  }

  /// Adds rows to the stream's turn, if it has one to come.
  bool extend(std::uint32_t lane, std::uint32_t stream, std::uint32_t rows) {
    for (std::uint32_t i = 0; i < lanes_[lane].size(); ++i) {
      if (lanes_[lane][i].stream != stream) continue;
      lanes_[lane][i].rows += rows;
      return true;
    }
    return false;
  }

  /// Calls `deliver(turn, wanted)` until no row waits. Once it has run away, the rest are not wanted.
  template <class Deliver>
  EPLC_INLINE void run(Env& env, Deliver&& deliver) {
    bool runaway = false;
    for (std::uint32_t lane = 0; lane < Lanes;) {
      if (lanes_[lane].empty()) {
        ++lane;
        continue;
      }
      const Turn turn = lanes_[lane].take_front();
      depth_ = turn.depth;
      runaway |= depth_ > kDeepCascade && (depth_ > kMaxCascadeDepth || lanes_[lane].size() > kMaxCascadeRows);
      deliver(turn, !runaway);
      lane = 0;
    }
    depth_ = 0;
    if (EPLC_UNLIKELY(runaway)) env.run_away();
  }

  void clear(Env& env) { dispose(env, lanes_); }

 private:
  Ring<Turn, Capacity> lanes_[Lanes];
  std::uint32_t depth_ = 0;
};

/// The rows of one stream that wait for their turn.
template <class Row, std::uint32_t Capacity>
class Queue {
 public:
  EPLC_INLINE void add(Env& env, Change change, Row row) {
    if (keep_row(env, row) && rows_.push(env, {row, change})) ++open_;
  }

  /// Gives the rows added since the last call a turn.
  template <class AnyCascade>
  EPLC_INLINE void close(Env& env, AnyCascade& cascade, std::uint32_t lane, std::uint32_t stream, End end) {
    if ((open_ > 0 || end == End::forced) && !cascade.add(env, lane, stream, open_, end)) {
      for (; open_ > 0; --open_) rows_.pop_back(env);
    }
    open_ = 0;
  }

  /// The same, but they join the rows that still wait: all that one event does to a named window is one delivery.
  template <class AnyCascade>
  void merge(Env& env, AnyCascade& cascade, std::uint32_t lane, std::uint32_t stream, End end) {
    if (open_ > 0 && cascade.extend(lane, stream, open_)) open_ = 0;
    close(env, cascade, lane, stream, end);
  }

  /// A copy, since its readers may add rows.
  EPLC_INLINE Changed<Row> operator[](std::uint32_t i) const { return rows_[i]; }

  EPLC_INLINE void drop(Env& env, std::uint32_t rows) {
    while (rows-- > 0) rows_.pop_front(env);
  }

  void clear(Env& env) { rows_.clear(env); }

 private:
  Ring<Changed<Row>, Capacity> rows_;
  std::uint32_t open_ = 0;
};

}  // namespace eplc::core

#pragma once

#include <cstdint>

#include "runtime/core/codec/strong/least_squares.h"

namespace eplc::core::codec {

/// What the columns of a table tell each other's forecasts.
struct Trail {
  static constexpr unsigned kDepth = 32;

  /// The latest changes in cells, newest first from `at`. Each is there twice, so that they can be read in one piece.
  float changes[2 * kDepth] = {};
  std::uint32_t at = 0;
  /// The last error, and by how many bits it was longer than expected.
  float error = 0;
  float surprise = 0;

  EPLC_INLINE void push(float change) {
    at = (at + kDepth - 1) % kDepth;
    changes[at] = changes[at + kDepth] = change;
  }
  EPLC_INLINE const float* latest() const { return changes + (at % kDepth); }

  template <class A>
  void archive(A& a) {
    a(changes, at, error, surprise);
  }
};

/// Predicts how far a column's next cell lies from its base, and how large the error will be.
class Forecast {
 public:
  struct Guess {
    float change;
    /// The binary logarithm of the expected error.
    float level;
  };

  /// `base_length` is that of the error of the row on which the prediction is based.
  EPLC_INLINE Guess predict(const Trail* trails, std::uint32_t columns, std::uint32_t column, unsigned base_length) {
    gather(trails, columns, column);
    linear_ = clamped(squares_.predict(inputs_), -kFarthest, kFarthest);
    const float slow = log2_of(slow_ + kLeastError);
    clues_[0] = 1;
    clues_[1] = log2_of(fast_ + kLeastError) - slow;
    clues_[2] = trails[(column > 0 ? column : columns) - 1].surprise;
    clues_[3] = clamped(static_cast<float>(base_length) - slow, -4.0F, 4.0F) * 0.5F;
    level_ = slow + (0.5F * clues_[1]);
    for (unsigned i = 0; i < kClues; ++i) level_ += trust_[i] * clues_[i];
    level_ = clamped(level_, -4.0F, 62.0F);
    return {advantage_ > 0 ? linear_ : 0, level_};
  }

  EPLC_INLINE void learn(float change, Trail& trail) {
    const float linear_error = magnitude_of(change - linear_);
    const float error = advantage_ > 0 ? change - linear_ : change;
    const float size = magnitude_of(error);
    const float expected = exp2_of(level_);
    const float spread = expected + (0.4F * linear_error) + 0.5F;
    squares_.learn(inputs_, change, 1 / (spread * spread));
    advantage_ += (log2_of((magnitude_of(change) + 0.5F) / (linear_error + 0.5F)) - advantage_) * (1.0F / 64);
    const float step = (clamped(size / expected, 0.0F, 4.0F) - 1) * 0.004F;
    for (unsigned i = 0; i < kClues; ++i) trust_[i] = clamped(trust_[i] + (step * clues_[i]), -4.0F, 4.0F);
    trail.error = error;
    trail.surprise = clamped(log2_of((size / expected) + 0.5F), -1.0F, 3.0F);
    age_ += age_ < kSlowAge ? 1 : 0;
    const float tamed = age_ < 4 ? size : clamped(size, 0.0F, (8 * (fast_ + slow_)) + 2);
    fast_ += (tamed + kNothing - fast_) * (age_ < 4 ? 1 : 0.35F);
    slow_ += (tamed + kNothing - slow_) * (age_ < 4 ? 1 : 1 / static_cast<float>(age_));
    bits_ += (log2_of(1 + size) + 2 - bits_) * (age_ < kSlowAge ? 1 / static_cast<float>(age_) : 1.0F / 256);
  }

  /// About what a number has lately cost.
  float bits() const { return bits_; }

  template <class A>
  void archive(A& a) {
    a(squares_, trust_, advantage_, fast_, slow_, bits_, age_);
  }

 private:
  static constexpr unsigned kClues = 4;
  static constexpr unsigned kSlowAge = 48;
  static constexpr float kFarthest = 1e18F;
  static constexpr float kLeastError = 0.05F;
  static constexpr float kNothing = 1e-6F;
  static constexpr std::uint32_t kNeighbours = 12;
  static constexpr unsigned kLeastOwn = 8;

  /// The changes of the nearest earlier columns in this row, of the neighbours in the rows before, and its own.
  EPLC_INLINE void gather(const Trail* trails, std::uint32_t columns, std::uint32_t column) {
    constexpr unsigned kMostOthers = LeastSquares::kMostInputs - kLeastOwn;
    const std::uint32_t first = column < kNeighbours ? 0 : column - kNeighbours + 1;
    const std::uint32_t end = first + kNeighbours < columns ? first + kNeighbours : columns;
    unsigned count = 0;
    inputs_.of[count++] = trails[column].error;
    const unsigned depth = end - first > 1 ? clamped((kMostOthers - 1) / (end - first - 1), 1U, 6U) : 0;
    for (std::uint32_t other = first; other < end; ++other) {
      if (other == column) continue;
      for (unsigned age = 0; age < depth; ++age) inputs_.of[count++] = trails[other].latest()[age];
    }
    inputs_.count = clamped((count + 20U) & ~3U, 0U, LeastSquares::kMostInputs);
    __builtin_memcpy(inputs_.of + count, trails[column].latest(), (inputs_.count - count) * sizeof(float));
  }

  LeastSquares squares_;
  float trust_[kClues] = {};
  /// The bits that the linear prediction has lately saved over none.
  float advantage_ = 0;
  /// Running means of the error's size.
  float fast_ = 0;
  float slow_ = 0;
  float bits_ = 0;
  std::uint32_t age_ = 0;

  // From `predict` to `learn`.
  LeastSquares::Inputs inputs_ = {};
  float clues_[kClues] = {};
  float linear_ = 0;
  float level_ = 0;
};

}  // namespace eplc::core::codec

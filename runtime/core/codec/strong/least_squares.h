#pragma once

#include <cstdint>

#include "runtime/core/codec/grid.h"
#include "runtime/core/codec/strong/real.h"

namespace eplc::core::codec {

/// A linear prediction whose weights solve the normal equations of recent examples. As it grows older, it looks at
/// fewer of them and solves less often.
class LeastSquares {
 public:
  static constexpr unsigned kMostInputs = 32;
  /// Those beyond the count, which is a multiple of 4, are not read.
  struct Inputs {
    float of[kMostInputs];
    unsigned count;
  };

  EPLC_INLINE float predict(const Inputs& inputs) const {
    Floats sums = {};
    for (unsigned i = 0; i < inputs.count; i += 4) sums += load<Floats>(weights_ + i) * load<Floats>(inputs.of + i);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  /// `weight` is the inverse of the variance that is expected of this example's error.
  EPLC_INLINE void learn(const Inputs& inputs, float target, float weight) {
    ++age_;
    if (age_ < kYouth || age_ * kGolden < UINT32_MAX / kStride) add(inputs, target, weight);
    if (age_ == next_solution_) solve(inputs.count);
  }

  template <class A>
  void archive(A& a) {
    a(products_, targets_, weights_, age_, next_solution_);
  }

 private:
  using Floats = float __attribute__((vector_size(16)));
  using Doubles = double __attribute__((vector_size(16)));
  static constexpr std::uint32_t kYouth = 1024;
  /// One example in this many is picked, at uneven steps that no hum can fall in with.
  static constexpr std::uint32_t kStride = 3;
  static constexpr std::uint32_t kGolden = 0x9E3779B9;
  static constexpr std::uint32_t kLongestPause = 256;
  /// The examples after which an old one counts for 1/e.
  static constexpr double kMemory = 1500;
  /// Draws the weights towards zero, in proportion to each input's size.
  static constexpr double kShrinkage = 1e-7;
  static constexpr double kFirstShrinkage = 128;

  template <class Vector, class T>
  EPLC_INLINE static Vector load(const T* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
  }

  /// The rows of the lower triangle, each padded to an even length.
  static constexpr unsigned start_of(unsigned row) { return row * (row + 2) / 2 + (row % 2); }
  static constexpr unsigned kTriangle = kMostInputs * (kMostInputs + 2) / 2;

  EPLC_APART void add(const Inputs& inputs, double target, double weight) {
    double wide[kMostInputs];
    for (unsigned i = 0; i < inputs.count; ++i) wide[i] = inputs.of[i];
    for (unsigned i = 0; i < inputs.count; ++i) {
      const double factor = wide[i] * weight;
      targets_[i] += factor * target;
      double* row = products_ + start_of(i);
      for (unsigned j = 0; j <= i; j += 2) {
        const Doubles sums = load<Doubles>(row + j) + (factor * load<Doubles>(wide + j));
        __builtin_memcpy(row + j, &sums, sizeof sums);
      }
    }
  }

  EPLC_INLINE static double dot(const double* a, const double* b, unsigned count) {
    Doubles sums = {};
    for (unsigned i = 0; i + 1 < count; i += 2) sums += load<Doubles>(a + i) * load<Doubles>(b + i);
    return sums[0] + sums[1] + (count % 2 != 0 ? a[count - 1] * b[count - 1] : 0);
  }

  /// By an LDL decomposition. An input that adds nothing to those before it gets no weight.
  EPLC_APART void solve(unsigned count) {
    double lower[kTriangle];
    double inverse[kMostInputs];
    double solution[kMostInputs];
    const double shrinkage = kShrinkage + (kFirstShrinkage / ((static_cast<double>(age_) * age_) + 16));
    for (unsigned i = 0; i < count; ++i) {
      double scaled[kMostInputs];
      double* row = lower + start_of(i);
      for (unsigned j = 0; j < i; ++j) {
        scaled[j] = products_[start_of(i) + j] - dot(scaled, lower + start_of(j), j);
        row[j] = scaled[j] * inverse[j];
      }
      const double rest = (products_[start_of(i) + i] * (1 + shrinkage)) + kLeastEvidence - dot(scaled, row, i);
      inverse[i] = rest > 0 ? 1 / rest : 0;
      solution[i] = targets_[i] - dot(row, solution, i);
    }
    for (unsigned i = count; i-- > 0;) {
      solution[i] *= inverse[i];
      for (unsigned j = i + 1; j < count; ++j) solution[i] -= lower[start_of(j) + i] * solution[j];
      weights_[i] = static_cast<float>(clamped(solution[i], -1e6, 1e6));
    }
    grow_older();
  }

  void grow_older() {
    const std::uint32_t pause = clamped(age_ / 8, 4U, kLongestPause);
    next_solution_ = age_ + pause;
    const double kept = 1 - (pause / kMemory);
    for (double& product : products_) product = magnitude_of(product) > kNothing ? product * kept : 0;
    for (double& target : targets_) target = magnitude_of(target) > kNothing ? target * kept : 0;
  }

  static constexpr double kLeastEvidence = 2;
  /// Keeps sums that only fade from becoming subnormal, which is slow.
  static constexpr double kNothing = 1e-30;

  double products_[kTriangle] = {};
  double targets_[kMostInputs] = {};
  float weights_[kMostInputs] = {};
  std::uint32_t age_ = 0;
  std::uint32_t next_solution_ = 8;
};

}  // namespace eplc::core::codec

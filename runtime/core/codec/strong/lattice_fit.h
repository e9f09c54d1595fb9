#pragma once

#include <cstdint>
#include <initializer_list>

#include "runtime/core/codec/strong/lattice.h"

namespace eplc::core::codec {

/// Finds the lattice on which some values are cheapest. Only an encoder does this, and sends what it finds.
class LatticeFit {
 public:
  static constexpr unsigned kMostWords = 192;

  /// In the order of time, or against it. False once it has enough.
  bool add(std::uint64_t word) {
    if (count_ == 0 || words_[count_ - 1] != word) words_[count_++] = word;
    return count_ < kMostWords;
  }

  /// True if it has found a lattice that is worth the change from `present`.
  bool improves_on(const Lattice& present) {
    using Form = Lattice::Form;
    least_bits_ = (0.98F * cost(present)) - kBitsOfChange;
    if (present.form == Form::integer) {
      try_form(Lattice::of(Form::integer));
      return found_;
    }
    for (const Form form : {Form::decimal, Form::rounded_decimal}) {
      if (try_decimals(form)) break;
    }
    for (const Form form : {Form::single, Form::respelt_single, Form::any_double}) try_form(Lattice::of(form));
    return found_;
  }

  const Lattice& best() const { return best_; }

 private:
  static constexpr float kBitsOfChange = 12;
  static constexpr float kBitsOfStep = 40;
  static constexpr float kBitsOfStray = 70;

  static float bits_of(std::uint64_t difference) { return log2_of(1 + static_cast<float>(zigzag(difference))); }

  unsigned count_with_form(const Lattice& lattice) const {
    unsigned count = 0;
    for (unsigned i = 0; i < count_; ++i) count += lattice.has_form(words_[i]) ? 1 : 0;
    return count;
  }

  /// A value that came before costs nothing beyond its cell, unless another has taken that cell since.
  float cost(const Lattice& lattice) const {
    constexpr unsigned kSlots = 1024;
    std::uint8_t last_in_slot[kSlots] = {};
    float bits = 0;
    std::uint64_t last = lattice.cell_of(words_[0]);
    for (unsigned i = 0; i < count_; ++i) {
      const std::uint64_t cell = lattice.cell_of(words_[i]);
      std::uint8_t& seen = last_in_slot[cell % kSlots];
      const bool known = seen != 0 && words_[seen - 1] == words_[i];
      const bool evicts = seen != 0 && !known && lattice.cell_of(words_[seen - 1]) == static_cast<std::int64_t>(cell);
      seen = i + 1;
      if (!lattice.has_form(words_[i])) {
        bits += kBitsOfStray;
        continue;
      }
      const std::uint64_t correction =
          lattice.number_of(words_[i]) - lattice.number_at(static_cast<std::int64_t>(cell));
      bits += bits_of(cell - last) + (evicts ? 3 : 0) + (known || correction == 0 ? 0 : 2 + bits_of(correction));
      last = cell;
    }
    return bits;
  }

  void consider(const Lattice& lattice) {
    const float bits = cost(lattice) + (lattice.stride == 0 ? kBitsOfStep : 0);
    if (bits >= least_bits_) return;
    least_bits_ = bits;
    best_ = lattice;
    found_ = true;
  }

  /// True if it has found digits enough for all values.
  bool try_decimals(Lattice::Form form) {
    unsigned most = 0;
    for (unsigned digits = 0; digits <= Lattice::kMostDigits && most < count_; ++digits) {
      const Lattice lattice = Lattice::of(form, digits);
      const unsigned count = count_with_form(lattice);
      if (count > most) try_form(lattice);
      if (count < most) break;
      most = count;
    }
    return most == count_;
  }

  void try_form(const Lattice& dense) {
    if (4 * count_with_form(dense) < 3 * count_) return;
    const bool is_even = dense.form <= Lattice::Form::rounded_decimal;
    if (is_even) try_strides(dense);
    double values[kMostWords];
    const unsigned count = sorted_values(dense, values);
    if (count < 2) return is_even ? void() : consider(dense);
    double gaps[kMostWords];
    for (unsigned i = 0; i + 1 < count; ++i) insert(gaps, i, values[i + 1] - values[i]);
    for (const unsigned rank : {0U, count / 8, (count - 1) / 2}) {
      const double step = refined(gaps[rank], gaps, count - 1);
      if (step > 1e-300 && (!is_even || step * dense.divisor > 1.5)) consider(through(dense, step, values, count));
    }
  }

  void try_strides(Lattice lattice) {
    consider(lattice);
    std::uint64_t stride = 0;
    const std::int64_t first = lattice.number_of(words_[0]);
    for (unsigned i = 1; i < count_ && stride != 1; ++i) {
      const std::uint64_t number = lattice.number_of(words_[i]);
      std::uint64_t rest = static_cast<std::int64_t>(number) < first ? first - number : number - first;
      for (std::uint64_t next = 0; rest != 0 && lattice.has_form(words_[i]); stride = rest, rest = next)
        next = stride % rest;
    }
    if (stride < 2 || stride > INT64_MAX || count_ < 4) return;
    lattice.stride = static_cast<std::int64_t>(stride);
    lattice.phase = (first % lattice.stride) + (first % lattice.stride < 0 ? lattice.stride : 0);
    consider(lattice);
  }

  static void insert(double* sorted, unsigned count, double value) {
    for (; count > 0 && sorted[count - 1] > value; --count) sorted[count] = sorted[count - 1];
    sorted[count] = value;
  }

  /// The distinct ones, of those that have the form.
  unsigned sorted_values(const Lattice& lattice, double* values) const {
    unsigned count = 0;
    for (unsigned i = 0; i < count_; ++i) {
      const double value = lattice.value_of(words_[i]);
      if (lattice.has_form(words_[i]) && magnitude_of(value) < 1e299) insert(values, count++, value);
    }
    unsigned distinct = 0;
    for (unsigned i = 0; i < count; ++i) {
      if (distinct == 0 || values[distinct - 1] != values[i]) values[distinct++] = values[i];
    }
    return distinct;
  }

  /// Each gap that is a multiple of the step makes it more exact, for the wider gaps that follow.
  static double refined(double step, const double* gaps, unsigned count) {
    double length = 0;
    double steps = 0;
    for (unsigned i = 0; i < count && gaps[i] < 1e9 * step; ++i) {
      const auto multiple = static_cast<double>(nearest<std::int64_t>(gaps[i] / step));
      if (multiple < 1 || magnitude_of((gaps[i] / step) - multiple) > 0.35) continue;
      length += gaps[i];
      steps += multiple;
      step = length / steps;
    }
    return step;
  }

  /// A lattice that comes near zero is taken to pass through it, which gives its step more exactly.
  static Lattice through(Lattice lattice, double step, const double* values, unsigned count) {
    const double farthest = -values[0] > values[count - 1] ? values[0] : values[count - 1];
    const auto cells = static_cast<double>(nearest<std::int64_t>(clamped(farthest / step, -1e15, 1e15)));
    const bool has_zero = cells != 0 && magnitude_of((farthest / step) - cells) < 0.02;
    lattice.stride = 0;
    lattice.step = has_zero ? farthest / cells : step;
    lattice.offset = has_zero ? 0 : values[count / 2];
    return lattice;
  }

  std::uint64_t words_[kMostWords] = {};
  unsigned count_ = 0;
  Lattice best_;
  float least_bits_ = 0;
  bool found_ = false;
};

}  // namespace eplc::core::codec

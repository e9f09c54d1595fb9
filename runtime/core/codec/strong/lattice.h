#pragma once

#include <cstdint>

#include "runtime/core/codec/codes.h"
#include "runtime/core/codec/grid.h"
#include "runtime/core/codec/strong/real.h"

namespace eplc::core::codec {

/// The double that is read from the shortest decimal of `value`: what a float becomes on its way through a text file.
inline double respelt(float value) {
  double divisor = 1;
  for (int digits = 0; digits <= 22 && magnitude_of(value) * divisor < 1e10; ++digits, divisor *= 10) {
    const double spelt = static_cast<double>(nearest<std::int64_t>(value * divisor)) / divisor;
    if (static_cast<float>(spelt) == value) return spelt;
  }
  return value;
}

/// Where the values of a column lie. A value, as a word, is an integer or the bits of a double. Its form numbers all
/// values that the column can take, and its cell is the nearest of evenly spaced points, in which it is predicted.
/// Thus knots that were turned into miles an hour are predicted as whole knots.
struct Lattice {
  enum class Form : std::uint8_t {
    integer,
    /// With `digits` after the point; and such a number rounded to a float.
    decimal,
    rounded_decimal,
    /// A float, and a float that has been `respelt`.
    single,
    respelt_single,
    any_double,
  };
  static constexpr unsigned kForms = 6;
  static constexpr unsigned kMostDigits = 22;

  Form form = Form::integer;
  std::uint8_t digits = 0;
  /// If not 0, cell k is number `k * stride + phase`. Else it is the value `k * step + offset`.
  std::int64_t stride = 1;
  std::int64_t phase = 0;
  double step = 1;
  double offset = 0;
  /// `10^digits`.
  double divisor = 1;

  static Lattice of(Form form, unsigned digits = 0) {
    Lattice lattice{form, static_cast<std::uint8_t>(digits)};
    lattice.divisor = power_of_ten(lattice.digits);
    return lattice;
  }

  /// Whether each number is a cell.
  bool is_dense() const { return stride == 1; }
  /// The distance between cells.
  double spacing() const { return stride != 0 ? static_cast<double>(stride) / divisor : step; }

  EPLC_INLINE double value_of(std::uint64_t word) const {
    return form == Form::integer ? static_cast<double>(static_cast<std::int64_t>(word)) : bits_as<double>(word);
  }

  EPLC_INLINE bool has_form(std::uint64_t word) const { return word_of(number_of(word)) == word; }

  /// The nearest, if the word has another form.
  EPLC_INLINE std::int64_t number_of(std::uint64_t word) const {
    return form == Form::integer ? static_cast<std::int64_t>(word) : number_near(bits_as<double>(word));
  }

  EPLC_INLINE std::uint64_t word_of(std::int64_t number) const {
    return form == Form::integer ? number : bits_as<std::uint64_t>(double_of(number));
  }

  EPLC_INLINE std::int64_t cell_of(std::uint64_t word) const {
    if (stride == 0) return rounded((value_of(word) - offset) / step);
    const auto number = static_cast<std::int64_t>(static_cast<std::uint64_t>(number_of(word)) - phase);
    return stride == 1 ? number : number / stride;
  }

  /// The number that a value of this cell is expected to have.
  EPLC_INLINE std::uint64_t number_at(std::int64_t cell) const {
    if (stride == 0) return number_near((static_cast<double>(cell) * step) + offset);
    return (static_cast<std::uint64_t>(cell) * stride) + phase;
  }

  template <class Io>
  static Lattice code(Io& io, const Lattice& known) {
    const auto form = static_cast<Form>(io.bits(static_cast<unsigned>(known.form), 3) % kForms);
    Lattice lattice = of(form, io.bits(known.digits, 5) % (kMostDigits + 1));
    lattice.stride = static_cast<std::int64_t>(code_sized(io, static_cast<std::uint64_t>(known.stride)) & INT64_MAX);
    if (lattice.stride > 1) lattice.phase = code_sized(io, static_cast<std::uint64_t>(known.phase));
    if (lattice.stride == 0) {
      lattice.step = clamped(bits_as<double>(code_bits(io, bits_as<std::uint64_t>(known.step), 64)), 1e-300, 1e300);
      lattice.offset = clamped(bits_as<double>(code_bits(io, bits_as<std::uint64_t>(known.offset), 64)), -1e300, 1e300);
    }
    return lattice;
  }

  template <class A>
  void archive(A& a) {
    a(form, digits, stride, phase, step, offset, divisor);
  }

 private:
  /// NaN gives the least.
  EPLC_INLINE static std::int64_t rounded(double value) { return nearest<std::int64_t>(clamped(value, -4e18, 4e18)); }

  /// Puts the bits of floating numbers in the order of their values, and back.
  template <class Signed>
  static Signed ordered(Signed bits) {
    return bits < 0 ? bits ^ std::numeric_limits<Signed>::max() : bits;
  }

  static float narrowed(double value) { return static_cast<float>(clamped<double>(value, -3.4e38, 3.4e38)); }

  std::int64_t number_near(double value) const {
    if (form <= Form::rounded_decimal) return rounded(value * divisor);
    if (form == Form::any_double) return ordered(bits_as<std::int64_t>(value));
    return ordered(bits_as<std::int32_t>(narrowed(value)));
  }

  double double_of(std::int64_t number) const {
    if (form == Form::any_double) return bits_as<double>(ordered(number));
    if (form <= Form::rounded_decimal) {
      const double value = static_cast<double>(number) / divisor;
      return form == Form::decimal ? value : narrowed(value);
    }
    const float value = narrowed(bits_as<float>(ordered(static_cast<std::int32_t>(number))));
    return form == Form::single ? value : respelt(value);
  }
};

}  // namespace eplc::core::codec

#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/codec/differences.h"
#include "runtime/core/codec/hint.h"
#include "runtime/core/codec/integer_model.h"

// The light codec's models for numbers that are not plain integers, and for booleans.
namespace eplc::core::codec {

/// Codes the cells of the grid that the compiler supplies. A value that has none is a surprise, and goes raw.
template <class T, const Hint& H, bool Keyed>
class GridModel {
 public:
  bool surprised_by(T value, const Record& record) const {
    CellOf<T> cell = 0;
    return !H.grid.find(value, cell) || cells_.surprised_by(cell, record);
  }

  template <class Io>
  EPLC_APART T code(Io& io, T value, const Record& record) {
    CellOf<T> cell = 0;
    const bool found = Io::kWrites && H.grid.find(value, cell);
    if (record.surprising && !code_flag(io, found)) return code_raw(io, value);
    cell = cells_.code(io, cell, record);
    return Io::kWrites && !H.key ? value : H.grid.at<T>(cell);
  }

  template <class A>
  void archive(A& a) {
    a(cells_);
  }

 private:
  IntegerModel<CellOf<T>, Keyed> cells_;
};

/// Codes floating numbers as integers while they are short decimals, and else by their changed bits.
template <class T, bool Keyed>
class FloatModel {
 public:
  bool surprised_by(T value, const Record& record) const {
    if (divisor_ == 0) return streak_.holds() && bits_as<Word>(value) != bits_.last();
    std::int32_t cell = 0;
    return !find(value, cell) || cells_.surprised_by(cell, record);
  }

  template <class Io>
  EPLC_APART T code(Io& io, T value, const Record& record) {
    if (divisor_ != 0) {
      std::int32_t cell = 0;
      const bool found = Io::kWrites && find(value, cell);
      if (!record.surprising || code_flag(io, found)) {
        wait_ = 0;
        return static_cast<T>(cells_.code(io, cell, record)) / divisor_;
      }
    } else if (streak_.covers(record)) {
      return bits_as<T>(bits_.last());
    }
    const Word last = bits_.last();
    value = bits_as<T>(bits_.code(io, bits_as<Word>(value)));
    streak_.learn(bits_.last() == last);
    look_for_decimals(value);
    return value;
  }

  template <class A>
  void archive(A& a) {
    a(cells_, bits_, divisor_, wait_, streak_);
  }

 private:
  using Word = WordOf<T>;
  /// Beyond this many cells, a number is a decimal by chance too often.
  static constexpr T kMostCells = sizeof(T) == 8 ? 1 << 30 : 1 << 20;
  static constexpr std::uint8_t kWait = 32;

  bool find(T value, std::int32_t& cell) const {
    if (!(magnitude_of(value * divisor_) < kMostCells)) return false;
    cell = nearest<std::int32_t>(value * divisor_);
    return bits_as<Word>(static_cast<T>(cell) / divisor_) == bits_as<Word>(value);
  }

  /// Looking is dear without a floating-point unit: after two failures in a row, it looks at one value in `kWait`.
  void look_for_decimals(T value) {
    if (divisor_ == 0 && wait_ > 1) {
      --wait_;
      return;
    }
    if (const int digits = decimal_digits(value, kMostCells); digits >= 0) {
      wait_ = divisor_ == 0 ? 0 : wait_;
      divisor_ = power_of_ten<T>(digits);
      cells_.resume_at(nearest<std::int32_t>(value * divisor_));
    } else if (divisor_ == 0 || ++wait_ > 1) {
      divisor_ = 0;
      wait_ = kWait;
    }
  }

  IntegerModel<std::int32_t, Keyed> cells_;
  FloatXor<Word> bits_;
  /// A power of ten, or 0 while the numbers are no decimals.
  T divisor_ = 0;
  std::uint8_t wait_ = 0;
  Streak streak_;
};

class BooleanModel {
 public:
  bool surprised_by(bool value, const Record& /*record*/) const { return streak_.holds() && value != last_; }

  template <class Io>
  bool code(Io& io, bool value, const Record& record) {
    if (streak_.covers(record)) return last_;
    value = code_flag(io, value);
    streak_.learn(value == last_);
    return last_ = value;
  }

  template <class A>
  void archive(A& a) {
    a(last_, streak_);
  }

 private:
  bool last_ = false;
  Streak streak_;
};

}  // namespace eplc::core::codec

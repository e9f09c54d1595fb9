#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/link/column.h"

// The plain codec has no state, so that each frame can be read by itself. docs/frames.md has the layout.
namespace eplc::core::link {

template <class Field, const Hint& H = kNoHint>
class PlainColumn;

template <class T, const Hint& H>
class PlainColumn<Nullable<T>, H> {
 public:
  bool surprised_by(const Nullable<T>& field, const Record& /*record*/) const {
    if constexpr (kInCells) {
      if (Cell cell = 0; !find(field.value, cell)) return true;
    }
    return !field.present;
  }

  template <class Io>
  Nullable<T> code(Io& io, const Nullable<T>& field, const Record& record) {
    if (record.surprising && codec::code_flag(io, !field.present)) return {};
    if constexpr (kInCells) {
      Cell cell = 0;
      const bool found = Io::kWrites && find(field.value, cell);
      if (!record.surprising || codec::code_flag(io, found)) return H.grid.at<T>(code_cell(io, cell));
    }
    return code_value(io, field.value, record);
  }

  template <class A>
  void archive(A& /*a*/) {}

 private:
  using Cell = codec::CellOf<T>;
  using Word = codec::WordOf<Cell>;

  static constexpr double kStep = H.grid.step / H.grid.divisor;
  static constexpr bool kInRange = H.least < H.most && (H.has_grid || std::is_integral_v<T>) && H.grid.relative == 0 &&
                                   -H.least < 1e9 * kStep && H.most < 1e9 * kStep;
  static constexpr bool kInCells = H.has_grid || kInRange;
  static constexpr Cell kFirst = kInRange ? codec::nearest<Cell>(H.least / kStep) : 0;
  static constexpr unsigned kBits =
      kInRange ? codec::bit_length(static_cast<Word>(codec::nearest<Cell>(H.most / kStep) - kFirst)) : 0;

  static bool find(T value, Cell& cell) {
    return H.grid.find(value, cell) && (!kInRange || (static_cast<Word>(cell) - kFirst) >> kBits == 0);
  }

  template <class Io>
  static Cell code_cell(Io& io, Cell cell) {
    if (kInRange) return static_cast<Cell>(codec::code_bits(io, static_cast<Word>(cell) - kFirst, kBits) + kFirst);
    return static_cast<Cell>(codec::unzigzag(codec::code_delta(io, codec::zigzag(static_cast<Word>(cell)))));
  }

  template <class Io, class Number>
  static Number code_value(Io& io, Number value, const Record& /*record*/) {
    if constexpr (std::is_same_v<Number, bool>) {
      return codec::code_flag(io, value);
    } else if constexpr (std::is_integral_v<Number>) {
      return static_cast<Number>(codec::unzigzag(codec::code_delta(io, codec::zigzag(static_cast<Word>(value)))));
    } else {
      return codec::code_raw(io, value);
    }
  }

  template <class Io>
  static Text code_value(Io& io, Text value, const Record& record) {
    std::uint32_t size = codec::code_gamma(io, value.size);
    char* copy = codec::room_for<char>(io, size, 8, record);
    for (std::uint32_t i = 0; i < size; ++i) {
      const auto byte = static_cast<char>(io.bits(Io::kWrites ? value[i] : 0, 8));
      if (copy != nullptr) copy[i] = byte;
    }
    return copy != nullptr ? Text{copy, size} : value;
  }

  template <class Io, class Element>
  static View<Nullable<Element>> code_value(Io& io, View<Nullable<Element>> list, const Record& record) {
    PlainColumn<Nullable<Element>> elements;
    return ListModel<Nullable<Element>, decltype(elements)>::code_elements(io, list, codec::code_gamma(io, list.size),
                                                                           elements, record);
  }
};

}  // namespace eplc::core::link

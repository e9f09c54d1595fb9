#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/codec/strong/mixer.h"
#include "runtime/host/pack/layout.h"
#include "runtime/host/pack/table_buffer.h"

namespace eplc::host::pack {

/// A piecewise linear approximation of one column of one frame, under an absolute bound.
class Lines {
 public:
  /// True if lines keep the bound, and take clearly fewer bits than the cells of the column's grid would.
  bool fit(const Column& column, const eplc_column& values, std::uint32_t rows);

  template <class Coder>
  void code(Coder& coder, std::uint32_t rows) {
    if (!Coder::kWrites) knots_.assign(1, {});
    knots_[0].height = static_cast<std::int64_t>(code_number(coder, knots_[0].height, heights_));
    for (std::size_t i = 1; knots_[i - 1].row + 1 < rows; ++i) {
      if (!Coder::kWrites) knots_.emplace_back();
      const Knot& last = knots_[i - 1];
      Knot& knot = knots_[i];
      const std::uint64_t rest = rows - 1 - last.row;
      knot.row =
          last.row + 1 + static_cast<std::uint32_t>(code_number(coder, knot.row - last.row - 1, lengths_) % rest);
      const auto expected = static_cast<std::uint64_t>(i > 1 ? extend(knots_[i - 2], last, knot.row) : last.height);
      knot.height = static_cast<std::int64_t>(expected + code_number(coder, knot.height - expected, heights_));
    }
  }

  /// Sets all rows of a column of `to`.
  void draw(const Column& column, TableBuffer& to, std::size_t position) const;

 private:
  /// Where two lines meet. Heights count parts of the bound.
  struct Knot {
    std::uint32_t row = 0;
    std::int64_t height = 0;
  };

  /// For the decisions of `code_signed`, by part and length.
  using Counters = std::uint32_t[5][65];

  template <class Coder>
  static std::uint64_t code_number(Coder& coder, std::uint64_t number, Counters& counters) {
    return core::codec::code_signed(coder, number, 4, 1, [&](core::codec::Node node, bool bit) {
      return core::codec::Counter(counters[static_cast<unsigned>(node.part)][node.length]).code(coder, bit);
    });
  }

  static double height_at(const Knot& from, const Knot& to, std::uint32_t row);
  static std::int64_t extend(const Knot& from, const Knot& to, std::uint32_t row);

  template <class T>
  bool fit_values(const core::codec::Grid& grid, const T* values, std::uint32_t rows);
  template <class T>
  Knot next_knot(const T* values, std::uint32_t rows, double unit, double slack) const;
  template <class T, class Use>
  void for_each_value(double unit, Use use) const;

  std::vector<Knot> knots_;
  Counters lengths_ = {};
  Counters heights_ = {};
};

}  // namespace eplc::host::pack

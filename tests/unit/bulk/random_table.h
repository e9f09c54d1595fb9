#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "runtime/host/bulk/batch_reader.h"
#include "runtime/host/event.h"

namespace eplc::test {

/// How the values of a column go.
enum class Habit : std::uint8_t { constant, runs, few, narrow, ramp, walk, spikes, noise, extremes };
inline constexpr int kHabits = 9;

inline const host::bulk::Types kEveryType{core::FieldType::boolean, core::FieldType::int8,  core::FieldType::int16,
                                          core::FieldType::int32,   core::FieldType::int64, core::FieldType::float32,
                                          core::FieldType::float64, core::FieldType::string};

class RandomTable {
 public:
  RandomTable(host::bulk::Types types, std::size_t rows, Habit habit, bool with_nulls, std::uint64_t seed)
      : types_(std::move(types)), rows_(rows), random_(seed) {
    texts_.reserve(rows * types_.size());
    for (const core::FieldType type : types_) add_column(type, habit, with_nulls);
  }

  const eplc_column* columns() const { return columns_.data(); }

  /// To the bit, but for the values of nulls.
  bool equals(const eplc_column* others) const {
    for (std::size_t column = 0; column < types_.size(); ++column) {
      for (std::size_t row = 0; row < rows_; ++row) {
        if (cell(columns_[column], types_[column], row) != cell(others[column], types_[column], row)) return false;
      }
    }
    return true;
  }

 private:
  static std::string cell(const eplc_column& column, core::FieldType type, std::size_t row) {
    if (column.nulls != nullptr && (column.nulls[row / 8] >> row % 8 & 1) != 0) return "null";
    const std::size_t size = host::value_size(type);
    if (!host::is_text(type)) return '=' + std::string(static_cast<const char*>(column.values) + (row * size), size);
    const auto text = host::load<core::Text>(column.values, row * size);
    return '=' + std::string(text.begin(), text.end());
  }

  std::int64_t next(Habit habit, std::int64_t last) {
    const auto below = [&](std::uint64_t limit) { return static_cast<std::int64_t>(random_() % limit); };
    switch (habit) {
      case Habit::constant:
        return -7;
      case Habit::runs:
        return below(40) == 0 ? below(100000) : last;
      case Habit::few:
        return below(5) * 1000003;
      case Habit::narrow:
        return 5000 + below(100);
      case Habit::ramp:
        return last + 1000;
      case Habit::walk:
        return last + below(41) - 20;
      case Habit::spikes:
        return below(8) == 0 ? below(60000) - 30000 : below(2);
      case Habit::noise:
        return static_cast<std::int64_t>(random_());
      case Habit::extremes:
        break;
    }
    return std::array<std::int64_t, 6>{INT64_MIN, INT64_MAX, 0, -1, INT16_MIN, INT16_MAX}.at(below(6));
  }

  template <class T>
  T value_of(std::int64_t number, Habit habit) {
    if constexpr (std::is_same_v<T, core::Text>) {
      const std::string& text = texts_.emplace_back(number == 0 ? "" : std::to_string(number));
      return host::bulk::view_of(text.data(), text.size());
    } else if constexpr (std::is_floating_point_v<T>) {
      if (habit == Habit::noise) return host::load<T>(&number);
      if (habit != Habit::extremes) return static_cast<T>(number) / 1000;
      using Limits = std::numeric_limits<T>;
      return std::array<T, 5>{-T{0}, Limits::quiet_NaN(), Limits::infinity(), Limits::denorm_min(), 1}.at(random_() %
                                                                                                          5);
    } else {
      return static_cast<T>(std::is_same_v<T, bool> ? number & 1 : number);
    }
  }

  void add_column(core::FieldType type, Habit habit, bool with_nulls) {
    std::vector<std::uint64_t>& values = values_.emplace_back(2 * rows_);
    std::vector<std::uint8_t>& nulls = nulls_.emplace_back((rows_ + 7) / 8);
    std::int64_t number = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
      number = next(habit, number);
      host::with_type(type, [&](auto zero) {
        host::store(values.data(), row * sizeof zero, value_of<decltype(zero)>(number, habit));
      });
      if (row < 3 || random_() % 5 == 0) nulls[row / 8] |= 1 << row % 8;
    }
    columns_.push_back({values.data(), with_nulls ? nulls.data() : nullptr});
  }

  host::bulk::Types types_;
  std::size_t rows_;
  std::mt19937_64 random_;
  std::vector<std::string> texts_;
  std::vector<std::vector<std::uint64_t>> values_;
  std::vector<std::vector<std::uint8_t>> nulls_;
  std::vector<eplc_column> columns_;
};

}  // namespace eplc::test

#pragma once

#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/host/event.h"

namespace eplc::bench {

/// Columns of numbers, from a file that tables.py wrote: the rows, the columns, and for each its
/// `FieldType` and its values.
struct Table {
  std::uint32_t rows = 0;
  std::vector<core::FieldType> types;
  std::vector<std::vector<char>> values;

  explicit Table(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    const auto number = [&] {
      std::uint32_t value = 0;
      file.read(reinterpret_cast<char*>(&value), sizeof value);
      return value;
    };
    rows = number();
    for (std::uint32_t left = number(); left > 0; --left) {
      types.push_back(static_cast<core::FieldType>(number()));
      values.emplace_back(rows * host::value_size(types.back()));
      file.read(values.back().data(), static_cast<std::streamsize>(values.back().size()));
    }
    if (!file) throw std::runtime_error("cannot read " + path);
  }

  std::vector<eplc_column> columns(std::size_t first_row = 0) const {
    std::vector<eplc_column> all;
    for (std::size_t i = 0; i < types.size(); ++i) {
      all.push_back({values[i].data() + (first_row * host::value_size(types[i])), nullptr});
    }
    return all;
  }

  double bytes() const {
    double total = 0;
    for (const std::vector<char>& column : values) total += column.size();
    return total;
  }

  /// Repeats the rows until there are `count`.
  void stretch(std::uint32_t count) {
    for (std::size_t i = 0; i < types.size(); ++i) {
      const std::size_t period = values[i].size();
      values[i].resize(count * host::value_size(types[i]));
      for (std::size_t at = period; at < values[i].size(); ++at) values[i][at] = values[i][at - period];
    }
    rows = count;
  }
};

}  // namespace eplc::bench

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/codec/grid.h"
#include "runtime/host/pack/table_codec.h"

namespace eplc::host::pack {

struct Column {
  std::string name;
  core::FieldType type = core::FieldType::int64;
  /// Lossy only under an error bound.
  core::codec::Grid grid;
};

using Columns = std::vector<Column>;

/// These numbers are stored in files.
enum class Goal : std::uint8_t { size, speed };

/// What a packed file says before its rows.
struct Layout {
  Goal goal = Goal::size;
  Columns columns;
};

inline constexpr std::size_t kMostColumns = 1024;

/// `x short, y short`; a name with other characters stands in backticks. Throws `UsageError`.
Columns parse_columns(std::string_view text);

Types types_of(const Columns& columns);

constexpr bool is_integer(core::FieldType type) {
  return type >= core::FieldType::int8 && type <= core::FieldType::int64;
}
constexpr bool is_floating(core::FieldType type) {
  return type == core::FieldType::float32 || type == core::FieldType::float64;
}

}  // namespace eplc::host::pack

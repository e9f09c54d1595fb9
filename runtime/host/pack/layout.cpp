#include "runtime/host/pack/layout.h"

#include <algorithm>

#include "runtime/host/error.h"
#include "runtime/host/text/words.h"

namespace eplc::host::pack {
namespace {

using core::FieldType;

FieldType parse_type(std::string_view word) {
  if (is_one_of(word, {"boolean", "bool"})) return FieldType::boolean;
  if (is_one_of(word, {"byte", "tinyint"})) return FieldType::int8;
  if (is_one_of(word, {"short", "smallint"})) return FieldType::int16;
  if (is_one_of(word, {"int", "integer"})) return FieldType::int32;
  if (is_one_of(word, {"long", "bigint"})) return FieldType::int64;
  if (is_one_of(word, {"float", "real"})) return FieldType::float32;
  if (is_one_of(word, {"double"})) return FieldType::float64;
  if (is_one_of(word, {"string", "varchar"})) return FieldType::string;
  throw UsageError(quote(word) + " is not one of the types boolean, byte, short, int, long, float, double and string");
}

Column parse_column(std::string_view text) {
  const std::size_t space = text.find_last_of(" \t");
  if (space == std::string_view::npos) throw UsageError(quote(text) + " is not a name and a type, such as 'x short'");
  std::string_view name = trim(text.substr(0, space));
  if (name.size() > 2 && name.front() == '`' && name.back() == '`') name = name.substr(1, name.size() - 2);
  return {std::string(name), parse_type(text.substr(space + 1))};
}

std::size_t end_of_column(std::string_view text) {
  std::size_t end = 0;
  for (bool quoted = false; end < text.size() && (quoted || text[end] != ','); ++end) quoted ^= text[end] == '`';
  return end;
}

}  // namespace

Columns parse_columns(std::string_view text) {
  Columns columns;
  for (text = trim(text); !text.empty() || columns.empty();) {
    const std::size_t end = end_of_column(text);
    Column column = parse_column(trim(text.substr(0, end)));
    if (std::any_of(columns.begin(), columns.end(), [&](const Column& other) { return other.name == column.name; })) {
      throw UsageError(quote(column.name) + " is there twice");
    }
    if (columns.size() == kMostColumns) throw UsageError("there are more than " + std::to_string(kMostColumns));
    columns.push_back(std::move(column));
    text = trim(text.substr(std::min(end + 1, text.size())));
  }
  return columns;
}

Types types_of(const Columns& columns) {
  Types types;
  for (const Column& column : columns) types.push_back(column.type);
  return types;
}

}  // namespace eplc::host::pack

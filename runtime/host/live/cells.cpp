#include "runtime/host/live/cells.h"

#include <algorithm>
#include <charconv>

#include "runtime/host/text/json_writer.h"
#include "runtime/host/text/payload_files.h"

namespace eplc::host {
namespace {

double as_printed(float value) {
  char digits[32];
  double wide = value;
  std::from_chars(digits, std::to_chars(digits, digits + sizeof digits, value).ptr, wide);
  return wide;
}

}  // namespace

Cell Cells::get(const FlatField& column, const eplc_result* result) {
  const char* row = reinterpret_cast<const char*>(result);
  const auto is_null = [&](const FieldTree* field) { return find_value(field->info, row, kWhole) == nullptr; };
  if (is_null(column.field) || std::any_of(column.holders.begin(), column.holders.end(), is_null)) return {};
  const core::FieldInfo& field = column.field->info;
  if (field.is_file && !field.is_list) {
    text_.clear();
    text_.put(name_file({load<eplc_text>(row, field.offset).data, load<eplc_text>(row, field.offset).size}, {}));
    return text_.text();
  }
  if (!is_scalar(field)) {
    text_.clear();
    put_json_value(text_, *column.field, row, kWhole);
    return text_.text();
  }
  return with_type(field.type, [&](auto type) -> Cell {
    using T = decltype(type);
    const T value = load<T>(row, field.offset);
    if constexpr (std::is_same_v<T, core::Text>) {
      return std::string_view(value.data, value.size);
    } else if constexpr (std::is_same_v<T, float>) {
      return as_printed(value);
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double>) {
      return value;
    } else {
      return std::int64_t{value};
    }
  });
}

}  // namespace eplc::host

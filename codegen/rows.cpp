#include "codegen/rows.h"

#include <algorithm>
#include <array>

#include "ir/diagnostics.h"

namespace eplc::codegen {

std::string value_type(ir::Type type) {
  static constexpr std::array kNames{"Boolean", "Byte", "Short", "Int", "Long", "Float", "Double", "String", "Dynamic"};
  const char* scalar = kNames.at(ir::index(type.scalar));
  return type.list ? fmt::format("List<{}>", scalar) : scalar;
}

std::string field_type(ir::Type type) {
  static constexpr std::array kTypes{"boolean", "int8",    "int16",  "int32",  "int64",
                                     "float32", "float64", "string", "dynamic"};
  return fmt::format("FieldType::{}", kTypes.at(ir::index(type.scalar)));
}

const std::string& RowType::field(ir::ColumnId column) const {
  const auto found = std::ranges::find(columns, column);
  if (found == columns.end()) throw ir::Bug(fmt::format("{} has no column {}", name, ir::index(column)));
  return fields[found - columns.begin()];
}

std::string state_struct(const std::string& name, const Lines& members, const Lines& names) {
  const std::string visit = block("template <class F> void parts(F&& visit_)", fmt::format("visit_({});", join(names)));
  return block("struct " + name, lines({lines(members), visit})) + ';';
}

std::string fields_function(const Lines& names) {
  Lines visits;
  for (const std::string& name : names) visits.push_back(fmt::format("visit_(rows_.{}...);", name));
  return block("template <class F, class... R> EPLC_INLINE static void fields(F&& visit_, R&... rows_)", lines(visits));
}

const RowType& Rows::of(const ir::Schema& schema, const std::string& name) {
  const auto [entry, is_new] = by_schema_.try_emplace(schema);
  if (is_new) {
    std::vector<ir::Column> columns;
    for (const ir::ColumnId column : schema) columns.push_back(graph_[column]);
    entry->second = declare(name, columns);
    entry->second.columns = schema;
  }
  return entry->second;
}

std::string Rows::struct_or_alias(const std::string& name, const std::string& definition) {
  const auto [twin, is_new] = by_members_.emplace(definition.substr(definition.find('{')), name);
  return is_new ? definition : fmt::format("using {} = {};", name, twin->second);
}

RowType Rows::declare(const std::string& name, const std::vector<ir::Column>& columns) {
  if (columns.empty()) return {};
  RowType row{claim(name), {}, {}};
  Namer fields;
  Lines members;
  for (const ir::Column& column : columns) {
    row.fields.push_back(fields.claim(member_name(column.name)));
    members.push_back(fmt::format("{} {};", value_type(column.type), row.fields.back()));
  }
  members.push_back(fields_function(row.fields));
  declarations_ += struct_or_alias(row.name, block("struct " + row.name, lines(members)) + ';') + "\n\n";
  return row;
}

}  // namespace eplc::codegen

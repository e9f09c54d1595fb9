#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/text.h"
#include "ir/graph.h"

namespace eplc::codegen {

/// `Int`, `List<Double>`.
std::string value_type(ir::Type type);

/// `FieldType::int32`, also for a list of them.
std::string field_type(ir::Type type);

/// A generated struct of nullable fields.
struct RowType {
  std::string name = "Unit";
  Lines fields;
  /// The column of each field, if it is the row of a schema.
  ir::Schema columns;

  /// `Name{values...}`.
  std::string make(const Lines& values) const { return fmt::format("{}{{{}}}", name, join(values)); }
  const std::string& field(ir::ColumnId column) const;
};

/// A struct of state, whose `parts` are the members called `names`.
std::string state_struct(const std::string& name, const Lines& members, const Lines& names);

/// The `fields` function of a row with these members.
std::string fields_function(const Lines& names);

/// Declares the row structs of one fragment.
class Rows {
 public:
  explicit Rows(const ir::Graph& graph) : graph_(graph) {}

  /// The one struct for these columns, which its first user names.
  const RowType& of(const ir::Schema& schema, const std::string& name);
  /// A struct of its own.
  RowType declare(const std::string& name, const std::vector<ir::Column>& columns);
  /// The definition of struct `name`, or an alias of an earlier one with the same members: templates are then
  /// compiled once for both.
  std::string struct_or_alias(const std::string& name, const std::string& definition);
  /// A name for any other type.
  std::string claim(const std::string& name) { return names_.claim(name); }

  const std::string& declarations() const { return declarations_; }

 private:
  const ir::Graph& graph_;
  Namer names_;
  std::map<ir::Schema, RowType> by_schema_;
  std::map<std::string, std::string> by_members_;
  std::string declarations_;
};

}  // namespace eplc::codegen

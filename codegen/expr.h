#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codegen/program.h"

namespace eplc::codegen {

/// `Int(25)`, `text("a")`.
std::string literal(const ir::Value& value, ir::Type type);

/// Prints expressions at one point of the generated code, where it knows how each column is spelled.
class Exprs {
 public:
  /// With the properties of the contexts around `owner`, whose capacity bounds the folds that it prints.
  Exprs(Program& program, Scope scope, ir::Capacity capacity);

  /// The same, with more columns.
  Exprs with(const RowType& row, std::string_view object) const;
  Exprs with(ir::ColumnId column, std::string text) const;
  void bind(ir::ColumnId column, std::string text);

  std::string operator()(ir::ExprId id) const { return print(id).text; }
  Lines operator()(const std::vector<ir::ExprId>& ids) const;
  /// An absent parameter is a null long.
  std::string or_null(std::optional<ir::ExprId> id) const { return id ? (*this)(*id) : "Long()"; }
  /// The same where no row is dropped if it fails: it is then null, and the failure ends there.
  std::string parameter(std::optional<ir::ExprId> id) const;
  const std::string& column(ir::ColumnId id) const;

  /// A `bool`: whether all the conditions are true, and none has failed. Empty if there are none.
  std::string all_hold(const std::vector<ir::ExprId>& conditions) const;
  std::string holds(std::optional<ir::ExprId> condition) const;

  /// `Row{...}` from the columns in scope; or the row that already is all of them.
  std::string make(const RowType& row) const;

  /// `if (env.take_failure()) leave`, if evaluating these could have failed.
  std::string unless_failed(const std::vector<ir::ExprId>& ids, std::string_view leave = "return;") const;

  Program& program() const { return *program_; }
  const ir::Capacity& capacity() const { return capacity_; }

 private:
  /// As in C++: a higher precedence binds tighter.
  struct Printed {
    std::string text;
    int precedence;
  };

  Printed print(ir::ExprId id) const;
  std::string operand(ir::ExprId id, int least_precedence) const;
  Printed print(const ir::Call& call, ir::Type type) const;
  Printed print_operator(const ir::Call& call, std::string_view infix) const;
  Printed print_choice(const ir::Call& call) const;
  std::string print_lazy(const ir::Call& call) const;
  std::string print(const ir::HostCall& call, ir::Type type) const;
  std::string print(const ir::Let& let) const;
  std::string print(const ir::Fold& fold, ir::Type type) const;
  std::string print(const ir::GroupValue& value) const;

  Program* program_;
  ir::Capacity capacity_;
  std::map<ir::ColumnId, std::string> columns_;
  /// The objects that are whole rows, by the name of their type.
  std::map<std::string, std::string> rows_;
  /// Numbers the locals of nested `Let`s and `Fold`s.
  int depth_ = 0;
};

/// A row of its own for the values of `ids`, such as a key.
RowType declare_row(Program& program, const std::string& name, const std::vector<ir::ExprId>& ids);

std::vector<ir::ExprId> values_of(const std::vector<ir::Assignment>& assignments);
std::vector<ir::ExprId> values_of(const std::vector<ir::SortKey>& keys);

/// The `Descending` mask of a sort.
std::string descending_mask(const std::vector<ir::SortKey>& keys);

std::string crontab_literal(Program& program, const ir::Crontab& crontab);

}  // namespace eplc::codegen

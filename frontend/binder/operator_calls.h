#pragma once

#include <optional>
#include <vector>

#include "frontend/binder/aggregation.h"

namespace eplc::frontend {

/// The operator that the expression calls, if it is such a call.
const OpDeclaration* called_operator(const Binder& b, const ast::Expr& e);
/// Refuses an operator that would hide an aggregate.
void check_operator_names(const Binder& b);

/// The `.op` operators that one select calls. A call stands for the item that was pushed, and the row is repeated for
/// each. An argument for a `%in` with a window is aggregated, as that of `window()` is.
class OperatorCalls {
 public:
  OperatorCalls(Binder& b, const ast::Select& select, const Feed& feed, Aggregation& aggregation)
      : b_(b), select_(select), feed_(feed), aggregation_(aggregation) {}

  /// Binds a call of an operator, and leaves the rest to the aggregation.
  std::optional<Value> claim(const ast::Expr& e, const Scope& scope);

  /// What the calls evaluate.
  std::vector<ExprId> exprs() const;
  bool any_is_read_by(const std::vector<ExprId>& exprs) const;
  /// Adds the operators, after those of the aggregation.
  NodeId emit(NodeId input) const;

 private:
  struct Call {
    ir::Apply apply;
    Value result;
    ir::Span where;
  };

  Value bind_call(const OpDeclaration& declared, const ast::Expr& e, const Scope& scope);
  void check_rows(const OpDeclaration& declared, ir::Span where) const;
  Value bind_payload(const ir::HostOperator& op, HostField port, const ast::Expr& argument, const Scope& scope);
  Value whole_row_for(const HostField& port, ir::Span where) const;
  Call new_call(const ir::HostFunction& function, ExprId call, ir::Span where);

  Binder& b_;
  const ast::Select& select_;
  const Feed& feed_;
  Aggregation& aggregation_;
  std::vector<Call> calls_;
};

}  // namespace eplc::frontend

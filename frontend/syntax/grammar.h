#pragma once

#include <optional>
#include <vector>

#include "frontend/syntax/ast.h"
#include "frontend/syntax/cursor.h"

// The rules of the recursive-descent parser that its files share. Each refuses the statement at its first error.
namespace eplc::frontend::parse {

// parse_expression.cpp
ast::Expr expression(Cursor& in);
/// The expression after `keyword`, if that comes next.
std::optional<ast::Expr> expression_after(Cursor& in, std::string_view keyword);
/// An expression without comparisons or logic, for places where `and`, `or` or `=` mean something else.
ast::Expr arithmetic(Cursor& in);
/// A node that began at `start` and ends at the last token taken.
ast::Expr node(const Cursor& in, ir::Span start, ast::Expr::Kind kind, std::vector<ast::Expr> operands = {});
/// Moves its arguments into a vector, which a braced list would copy.
template <class T, class... More>
std::vector<T> all_of(T first, More... more) {
  std::vector<T> all;
  all.push_back(std::move(first));
  (all.push_back(std::move(more)), ...);
  return all;
}

// parse_operand.cpp
ast::Expr operand(Cursor& in);
/// Also `*`, a lambda, `name: value` and `key desc`.
ast::Expr argument(Cursor& in);
ast::Expr subquery(Cursor& in);
/// `a`, `(a, b)` or `()`.
std::vector<ast::Expr> tuple(Cursor& in);
/// `x =>` or `(x, y) =>`, if that comes next.
std::optional<std::vector<ast::Name>> lambda_parameters(Cursor& in);
ast::TypeName type_name(Cursor& in);

// parse_quality.cpp
/// The arguments of `@quality`, which begins at `start`.
ir::Quality quality(Cursor& in, ir::Span start);

// parse_literal.cpp
/// A number token as Java types it. `text` is in lower case and may have a sign.
std::optional<ast::expr::Literal> number(std::string_view text);
std::optional<ast::Expr> literal(Cursor& in);
/// `amount`, or the period that it begins if a unit comes next.
ast::Expr period_from(Cursor& in, ast::Expr amount);
ast::Crontab crontab(Cursor& in);

// parse_from.cpp
ast::EventFilter event_filter(Cursor& in);
ast::Windows windows(Cursor& in);
/// A filter or a pattern, its windows and its alias.
ast::From stream(Cursor& in);
std::vector<ast::From> from_clause(Cursor& in);

// parse_pattern.cpp
/// From the keyword `pattern`, if that comes next.
std::optional<ast::Pattern> pattern(Cursor& in);

// parse_match.cpp
std::optional<ast::MatchRecognize> match_recognize(Cursor& in);

// parse_select.cpp
ast::Select select(Cursor& in);
std::vector<ast::SelectItem> select_items(Cursor& in);
/// The optional `(a, b)` after the target of an `insert`.
std::vector<ast::Name> insert_columns(Cursor& in);
std::vector<ast::Assignment> assignments(Cursor& in);

// parse_create.cpp: each from after its keyword.
ast::Statement::Kind create(Cursor& in);
ast::DeclareExpression declared_expression(Cursor& in);

// parse_context.cpp: from after `create context`.
ast::CreateContext context(Cursor& in);

// parse_on.cpp: from after `on`.
ast::Statement::Kind on(Cursor& in);

}  // namespace eplc::frontend::parse

// `select` and its clauses.
#include "frontend/syntax/grammar.h"

namespace eplc::frontend::parse {
namespace {

using ast::Grouping;
using ast::Output;

ast::Rows rows(Cursor& in) {
  if (in.at("istream ( )")) return ast::Rows::inserted;
  if (in.accept("rstream")) return ast::Rows::removed;
  if (in.accept("irstream")) return ast::Rows::both;
  in.accept("istream");
  return ast::Rows::inserted;
}

ast::InsertInto insert_into(Cursor& in) {
  ast::InsertInto insert{.rows = rows(in)};
  in.expect("into");
  insert.stream = in.dotted_name("a stream");
  insert.columns = insert_columns(in);
  return insert;
}

ast::SelectItem select_item(Cursor& in) {
  const ir::Span start = in.here();
  if (in.accept("*")) return {node(in, start, ast::expr::Star{})};
  if (in.at_plain_name() && in.at("min ,", 1)) {  // An alias, not a number of minutes.

    const ast::Name field = in.name("a field");
    return {node(in, start, ast::expr::Identifier{field.text}), in.alias()};
  }
  ast::Expr value = expression(in);
  in.accept("@ eventbean");  // Nested events are always kept as events.
  return {std::move(value), in.alias()};
}

Grouping grouping(Cursor& in) {
  const Cursor::Nesting nesting(in);
  Grouping result{.where = in.here()};
  if (in.at("rollup (") || in.at("cube (")) {
    result.kind = in.take().key == "cube" ? Grouping::Kind::cube : Grouping::Kind::rollup;
  } else if (in.accept("grouping sets")) {
    result.kind = Grouping::Kind::sets;
  } else {
    result.keys = tuple(in);
    return result;
  }
  in.expect("(");
  result.parts = in.list(grouping);
  in.expect(")");
  return result;
}

/// `5 events`, or a period.
void count_or_period(Cursor& in, std::optional<ast::Expr>& count, std::optional<ast::Expr>& period) {
  ast::Expr amount = arithmetic(in);
  const bool is_period = amount.as<ast::expr::Period>() != nullptr;
  if (!is_period && !in.accept("events") && !in.accept("event")) in.expected("'events' or a unit of time");
  (is_period ? period : count) = std::move(amount);
}

Output::Rows output_rows(Cursor& in) {
  if (in.accept("all")) return Output::Rows::all;
  if (in.accept("first")) return Output::Rows::first;
  if (in.accept("last")) return Output::Rows::last;
  if (in.accept("snapshot")) return Output::Rows::snapshot;
  return Output::Rows::plain;
}

Output output(Cursor& in, ir::Span start) {
  Output result;
  if (in.accept("after")) count_or_period(in, result.after_count, result.after_period);
  result.rows = output_rows(in);
  if (in.accept("every")) {
    count_or_period(in, result.every_count, result.every_period);
  } else if (in.accept("at")) {
    result.at = crontab(in);
  } else if (!in.at("when terminated") && in.accept("when")) {
    result.when = expression(in);
    if (in.accept("then set")) result.then = assignments(in);
  }
  result.when_terminated = in.accept("when terminated") || in.accept("and when terminated");
  if (result.when_terminated) {
    result.last_when = expression_after(in, "and");
    if (in.accept("then set")) result.last_then = assignments(in);
  }
  result.where = in.since(start);
  return result;
}

ast::OrderKey order_key(Cursor& in) {
  ast::Expr value = expression(in);
  return {std::move(value), !in.accept("asc") && in.accept("desc")};
}

void limit(Cursor& in, ast::Select& result) {
  result.limit = arithmetic(in);
  if (in.accept("offset")) {
    result.offset = arithmetic(in);
  } else if (in.accept(",")) {
    result.offset = std::exchange(result.limit, arithmetic(in));
  }
}

void clauses(Cursor& in, ast::Select& result) {
  if (in.accept("from")) result.from = from_clause(in);
  result.match = match_recognize(in);
  result.filter = expression_after(in, "where");
  if (const ir::Span start = in.here(); in.accept("group by")) {
    result.group_by = Grouping{.kind = Grouping::Kind::product, .parts = in.list(grouping), .where = start};
  }
  result.having = expression_after(in, "having");
  if (const ir::Span start = in.here(); in.accept("output")) result.output = output(in, start);
  if (in.accept("order by")) result.order_by = in.list(order_key);
  if (in.accept("limit")) limit(in, result);
}

ast::Assignment assignment(Cursor& in) {
  ast::Expr target = operand(in);
  if (const auto* method = target.as<ast::expr::Method>(); method && method->name.text == "reset" && !in.at("=")) {
    return {target, node(in, target.where, ast::expr::Literal{})};
  }
  in.expect("=");
  return {std::move(target), expression(in)};
}

}  // namespace

ast::Select select(Cursor& in) {
  const ir::Span start = in.here();
  ast::Select result;
  if (in.accept("into table")) result.into_table = in.name("a table");
  if (in.accept("insert")) result.insert = insert_into(in);
  if (in.at("values")) unsupported(in.here(), "fire-and-forget queries", "send the rows as events");
  in.expect("select");
  result.and_delete = in.accept("and delete") || in.accept("delete");
  result.rows = rows(in);
  result.distinct = in.accept("distinct");
  result.items = select_items(in);
  clauses(in, result);
  result.where = in.since(start);
  return result;
}

std::vector<ast::SelectItem> select_items(Cursor& in) { return in.list(select_item); }

std::vector<ast::Name> insert_columns(Cursor& in) {
  std::vector<ast::Name> columns;
  if (in.at("(")) columns = in.bracketed([](Cursor& names) { return names.name("a column name"); });
  if (in.at("event - precedence"))
    unsupported(in.here(), "'event-precedence'", "inserted events are processed in order");
  return columns;
}

std::vector<ast::Assignment> assignments(Cursor& in) { return in.list(assignment); }

}  // namespace eplc::frontend::parse

// What operators work on: names, calls, brackets, and the dots and indexes after them.
#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend::parse {
namespace {

using ast::Expr;
namespace expr = ast::expr;

ast::Name parameter_name(Cursor& in) { return in.name("a parameter name"); }

/// `?:name:type`.
Expr parameter(Cursor& in) {
  const ir::Span start = in.take().where;
  if (!in.accept(":") || !in.at_name()) {
    unsupported(start, "parameters without a name", "write ?:name:type, and give it with -D name=VALUE");
  }
  expr::Parameter parameter{in.take().text};
  if (in.at_name(1) && in.accept(":")) parameter.type = type_name(in);
  return node(in, start, parameter);
}

Expr case_of(Cursor& in) {
  const ir::Span start = in.take().where;
  expr::Case shape{.has_subject = !in.at("when")};
  std::vector<Expr> operands;
  if (shape.has_subject) operands.push_back(expression(in));
  in.expect("when");
  do {
    operands.push_back(expression(in));
    in.expect("then");
    operands.push_back(expression(in));
  } while (in.accept("when"));
  shape.has_else = in.accept("else");
  if (shape.has_else) operands.push_back(expression(in));
  in.expect("end");
  return node(in, start, shape, std::move(operands));
}

Expr cast(Cursor& in) {
  const ir::Span start = in.here();
  in.expect("cast (");
  std::vector<Expr> operands = all_of(expression(in));
  if (!in.accept("as")) in.expect(",");
  const expr::Cast target{type_name(in)};
  if (in.accept(",")) {
    in.expect("dateformat :");
    operands.push_back(expression(in));
  }
  in.expect(")");
  return node(in, start, target, std::move(operands));
}

Expr instance_of(Cursor& in) {
  const ir::Span start = in.here();
  in.expect("instanceof (");
  Expr value = expression(in);
  in.expect(",");
  const expr::InstanceOf test{in.list(type_name)};
  in.expect(")");
  return node(in, start, test, all_of(std::move(value)));
}

Expr array(Cursor& in, ir::Span start, std::optional<ast::TypeName> element) {
  in.expect("{");
  std::vector<Expr> elements = in.at("}") ? std::vector<Expr>{} : in.list(expression);
  in.expect("}");
  return node(in, start, expr::Array{std::move(element)}, std::move(elements));
}

/// `new {a = 1, b}`, where `b` is short for `b = b`.
Expr record(Cursor& in, ir::Span start) {
  expr::Record shape;
  std::vector<Expr> values = in.list([&](Cursor&) {
    const ast::Name name = in.name("a field name");
    shape.names.push_back(name);
    return in.accept("=") ? expression(in) : node(in, name.where, expr::Identifier{name.text});
  });
  in.expect("}");
  return node(in, start, shape, std::move(values));
}

/// `{topk: 3}`, as JSON has it, or with bare names.
Expr settings(Cursor& in, ir::Span start) {
  expr::Record shape;
  in.expect("{");
  std::vector<Expr> values = in.list([&](Cursor&) {
    const ir::Span where = in.here();
    shape.names.push_back(in.peek().kind == Token::Kind::string ? ast::Name{in.take().text, where}
                                                                : in.name("a setting"));
    in.expect(":");
    return expression(in);
  });
  in.expect("}");
  return node(in, start, shape, std::move(values));
}

Expr creation(Cursor& in) {
  const ir::Span start = in.take().where;
  if (in.accept("{")) return record(in, start);
  const ast::TypeName type = type_name(in);
  if (type.array) return array(in, start, ast::TypeName{type.name});
  if (in.at("[")) unsupported(start, "arrays made by size", "list the elements: {0, 0, 0}");
  unsupported(start, fmt::format("the Java class '{}'", type.name.text),
              "write a C++ function, and pass it with --host");
}

Expr call(Cursor& in, const ast::Name& name) {
  in.expect("(");
  const bool distinct = in.accept("distinct");
  if (in.at_name(1)) in.accept("all");
  std::vector<Expr> arguments = in.at(")") ? std::vector<Expr>{} : in.list(argument);
  in.expect(")");
  return node(in, name.where, expr::Call{name, distinct}, std::move(arguments));
}

Expr bracketed_expression(Cursor& in) {
  const ir::Span start = in.take().where;
  Expr inner = expression(in);
  in.expect(")");
  inner.where = in.since(start);
  return inner;
}

bool is_reserved(std::string_view word) {
  return is_one_of(word, {"and", "or", "not", "as", "select", "from", "where", "having", "when", "then", "else"});
}

Expr primary(Cursor& in) {
  const ir::Span start = in.here();
  if (auto value = literal(in)) return std::move(*value);
  if (in.at("( select")) return subquery(in);
  if (in.at("(")) return bracketed_expression(in);
  if (in.at("{") && in.at(":", 2) && !in.at("?", 1)) return settings(in, start);
  if (in.at("{")) return array(in, start, std::nullopt);
  if (in.at("?")) return parameter(in);
  if (in.at("case")) return case_of(in);
  if (in.at("cast (")) return cast(in);
  if (in.at("instanceof (")) return instance_of(in);
  if (in.at("new {") || (in.at("new") && in.at_name(1) && is_one_of(in.peek(2).key, {"(", "[", ".", "<"})))
    return creation(in);
  if (in.at("(", 1) && in.accept("exists")) return node(in, start, expr::Exists{}, all_of(operand(in)));
  if (is_reserved(in.peek().key)) in.expected("an expression");
  const ast::Name name = in.name("an expression");
  return in.at("(") ? call(in, name) : node(in, start, expr::Identifier{name.text});
}

Expr after_dot(Cursor& in, Expr receiver) {
  const ir::Span start = receiver.where;
  if (in.accept("*")) return node(in, start, expr::Star{}, all_of(std::move(receiver)));
  const ast::Name name = in.name("a field or a method");
  if (!in.at("(")) return node(in, start, expr::Member{name}, all_of(std::move(receiver)));
  std::vector<Expr> operands = in.bracketed(argument);
  operands.insert(operands.begin(), std::move(receiver));
  return node(in, start, expr::Method{name}, std::move(operands));
}

Expr after_bracket(Cursor& in, Expr receiver) {
  const ir::Span start = receiver.where;
  std::vector<Expr> operands = in.list(expression);
  in.expect("]");
  operands.insert(operands.begin(), std::move(receiver));
  return node(in, start, expr::Index{}, std::move(operands));
}

/// Whether the brackets that open here hold nothing, or a comma of their own.
bool at_tuple(const Cursor& in) {
  if (!in.at("(")) return false;
  std::size_t depth = 1;
  for (std::size_t ahead = 1; depth > 0 && in.peek(ahead).kind != Token::Kind::end && !in.at(";", ahead); ++ahead) {
    const std::string& key = in.peek(ahead).key;
    if (depth == 1 && key == ",") return !in.at("( select");
    if (is_one_of(key, {"(", "[", "{"})) ++depth;
    if (is_one_of(key, {")", "]", "}"})) --depth;
  }
  return in.at("( )");
}

}  // namespace

Expr operand(Cursor& in) {
  const Cursor::Nesting nesting(in);
  const ir::Span start = in.here();
  Expr value = primary(in);
  while (!value.as<expr::Star>()) {
    if (in.accept(".")) {
      value = after_dot(in, std::move(value));
    } else if (in.accept("[")) {
      value = after_bracket(in, std::move(value));
    } else if (in.accept("?")) {
      value = node(in, start, expr::Dynamic{}, all_of(std::move(value)));
    } else {
      break;
    }
  }
  return period_from(in, std::move(value));
}

std::vector<Expr> tuple(Cursor& in) { return at_tuple(in) ? in.bracketed(expression) : all_of(expression(in)); }

Expr argument(Cursor& in) {
  const ir::Span start = in.here();
  if (in.accept("*")) return node(in, start, expr::Star{});
  if (auto parameters = lambda_parameters(in)) {
    return node(in, start, expr::Lambda{std::move(*parameters)}, all_of(expression(in)));
  }
  if (in.at_name() && in.at(":", 1)) {
    const ast::Name name = parameter_name(in);
    in.take();
    return node(in, start, expr::Named{name}, tuple(in));
  }
  Expr value = expression(in);
  if (!in.at("asc") && !in.at("desc")) return value;
  const bool descending = in.take().key == "desc";
  return node(in, start, expr::Ordered{descending}, all_of(std::move(value)));
}

Expr subquery(Cursor& in) {
  const Cursor::Nesting nesting(in);
  const ir::Span start = in.take().where;
  const std::uint32_t number = in.next_subquery_number();
  auto inner = std::make_shared<const ast::Select>(select(in));
  in.expect(")");
  return node(in, start, expr::Subquery{std::move(inner), number});
}

std::optional<std::vector<ast::Name>> lambda_parameters(Cursor& in) {
  const bool several = in.at("(");
  std::size_t last = several ? 1 : 0;
  while (several && in.at_name(last) && in.at(",", last + 1)) last += 2;
  if (!in.at_name(last) || (several && !in.at(")", last + 1))) return std::nullopt;
  if (!is_one_of(in.peek(last + (several ? 2 : 1)).key, {"=>", "->"})) return std::nullopt;
  std::vector<ast::Name> names = several ? in.bracketed(parameter_name) : all_of(parameter_name(in));
  in.take();
  return names;
}

ast::TypeName type_name(Cursor& in) {
  const Cursor::Nesting nesting(in);
  ast::TypeName type{in.dotted_name("a type")};
  const std::string generic = lower_case(type.name.text.substr(type.name.text.rfind('.') + 1));
  const bool is_list = is_one_of(generic, {"list", "arraylist", "collection"});
  bool listed = false;
  if ((is_list || is_one_of(generic, {"map", "hashmap", "optional"})) && in.accept("<")) {
    const std::vector<ast::TypeName> arguments = in.list(type_name);
    in.expect(">");
    listed = is_list;
    if (listed || generic == "optional") type = arguments.front();
  }
  for (; listed || in.accept("[ ]") || in.accept("[ primitive ]"); listed = false) {
    if (type.array) unsupported(type.name.where, "arrays of arrays", "keep one array for each level");
    type.array = true;
  }
  return type;
}

}  // namespace eplc::frontend::parse

// The `create` statements.
#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend::parse {
namespace {

ast::Name schema_name(Cursor& in) { return in.dotted_name("a schema"); }

ast::Field field(Cursor& in) {
  const ast::Name name = in.dotted_name("a field name");
  return {name, type_name(in)};
}

void schema_qualifiers(Cursor& in, ast::CreateSchema& schema) {
  while (true) {
    if (in.accept("inherits")) {
      for (const ast::Name& name : in.list(schema_name)) schema.inherits.push_back(name);
    } else if (in.accept("copyfrom")) {
      for (const ast::Name& name : in.list(schema_name)) schema.copies.push_back(name);
    } else if (in.accept("starttimestamp")) {
      schema.start_timestamp = in.name("a field name");
    } else if (in.accept("endtimestamp")) {
      schema.end_timestamp = in.name("a field name");
    } else {
      return;
    }
  }
}

ast::CreateSchema schema(Cursor& in, bool variant) {
  ast::CreateSchema result{in.dotted_name("a name for the schema")};
  in.accept("as");
  if (variant) {
    if (in.at("*")) unsupported(in.here(), "a variant schema of any type", "list the schemas that it may hold");
    result.variants = in.list(schema_name);
    return result;
  }
  if (in.at_name() && !in.at("inherits") && !in.at("copyfrom")) {
    result.copies.push_back(schema_name(in));
  } else if (!in.at_name()) {
    result.fields = in.bracketed(field);
  }
  schema_qualifiers(in, result);
  return result;
}

ast::CreateVariable variable(Cursor& in, bool constant) {
  const ast::TypeName type = type_name(in);
  const ast::Name name = in.name("a name for the variable");
  return {name, type, constant, expression_after(in, "=")};
}

ast::CreateWindow window(Cursor& in) {
  ast::CreateWindow result{in.name("a name for the window")};
  result.windows = windows(in);
  in.accept("as");
  if (in.at("(")) {
    result.fields = in.bracketed(field);
    return result;
  }
  if (in.accept("select")) {
    result.items = select_items(in);
    in.expect("from");
  }
  result.model = schema_name(in);
  result.copies_rows = in.accept("insert");
  if (result.copies_rows) result.filter = expression_after(in, "where");
  return result;
}

ast::CreateTable::Column table_column(Cursor& in) {
  ast::CreateTable::Column column{in.name("a column name")};
  if (in.at("(", 1)) {
    column.type = operand(in);
  } else {
    column.type = type_name(in);
  }
  column.primary_key = in.accept("primary key");
  if (in.accept("@ type (")) {
    const Token& name = in.peek();
    column.event_type = name.kind == Token::Kind::string ? ast::Name{in.take().text, name.where} : schema_name(in);
    in.expect(")");
  }
  return column;
}

ast::CreateTable table(Cursor& in) {
  const ast::Name name = in.name("a name for the table");
  in.accept("as");
  return {name, in.bracketed(table_column)};
}

ast::Expr index_key(Cursor& in) {
  ast::Expr key = expression(in);
  if (in.at_name() && !in.accept("hash") && !in.accept("btree")) {
    unsupported(in.here(), fmt::format("indexes of the kind '{}'", in.peek().text), "there are hash and btree");
  }
  return key;
}

ast::CreateIndex index(Cursor& in, bool unique) {
  const ast::Name name = in.name("a name for the index");
  in.expect("on");
  const ast::Name target = in.name("a named window or a table");
  return {name, target, in.bracketed(index_key), unique};
}

/// A script is `[type] [dialect:] name [(parameters)] [ text ]`: it has a square bracket before any curly one.
bool at_script(const Cursor& in) {
  for (std::size_t ahead = 0; in.peek(ahead).kind != Token::Kind::end && !is_one_of(in.peek(ahead).key, {"{", ";"});
       ++ahead) {
    if (in.at(":", ahead) || (in.at("[", ahead) && !in.at("]", ahead + 1))) return true;
  }
  return false;
}

}  // namespace

ast::DeclareExpression declared_expression(Cursor& in) {
  if (at_script(in)) unsupported(in.here(), "scripts", "write a C++ function, and pass it with --host");
  const ast::Name name = in.name("a name for the expression");
  const bool alias = in.accept("alias for");
  in.expect("{");
  std::vector<ast::Name> parameters = lambda_parameters(in).value_or(std::vector<ast::Name>{});
  ast::Expr body = expression(in);
  in.expect("}");
  return {name, std::move(parameters), std::move(body), alias};
}

ast::Statement::Kind create(Cursor& in) {
  // How Esper would represent the events in Java makes no difference to them.
  if (in.at("schema", 1) && is_one_of(in.peek().key, {"map", "objectarray", "json", "avro"})) in.take();
  if (in.accept("schema")) return schema(in, false);
  if (in.accept("variant schema")) return schema(in, true);
  if (in.accept("constant variable") || in.accept("const variable")) return variable(in, true);
  if (in.accept("variable")) return variable(in, false);
  if (in.accept("window")) return window(in);
  if (in.accept("table")) return table(in);
  if (in.accept("index")) return index(in, false);
  if (in.accept("unique index")) return index(in, true);
  if (in.accept("context")) return context(in);
  if (in.accept("expression")) return declared_expression(in);
  if (in.at("xml schema")) unsupported(in.here(), "XML schemas", "list the fields in a plain schema");
  if (in.at("dataflow")) unsupported(in.here(), "dataflows", "connect statements with 'insert into'");
  if (in.at("inlined_class")) unsupported(in.here(), "inlined Java classes", "write C++, and pass it with --host");
  in.expected("'schema', 'variable', 'window', 'table', 'index', 'context' or 'expression'");
}

}  // namespace eplc::frontend::parse

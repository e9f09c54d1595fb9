#include "frontend/syntax/parser.h"

#include <algorithm>

#include "frontend/input_limits.h"
#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

/// Reads up to the bracket that closes an annotation's arguments, and returns the first string among them.
std::optional<ast::Name> annotation_value(Cursor& in) {
  std::optional<ast::Name> value;
  for (std::size_t depth = 1; depth > 0;) {
    if (in.at_end() || in.peek().kind == Token::Kind::invalid) in.expected("')'");
    const Token& token = in.take();
    if (token.key == "(") ++depth;
    if (token.key == ")") --depth;
    if (token.kind == Token::Kind::string && !value) value = {token.text, token.where};
  }
  return value;
}

ast::Annotation annotation(Cursor& in) {
  ast::Annotation result{in.dotted_name("an annotation")};
  if (!in.at("(") || in.at("( select")) return result;
  if (is_one_of(lower_case(result.name.text), {"keep", "summary", "load"})) {
    result.arguments = in.bracketed(parse::argument);
  } else {
    in.take();
    result.value = annotation_value(in);
  }
  return result;
}

void preamble(Cursor& in, ast::Statement& statement) {
  while (true) {
    if (const ir::Span start = in.here(); in.accept("@ quality")) {
      if (statement.quality) refuse(start, "a statement has one '@quality'", "give all its curves in the first");
      statement.quality = parse::quality(in, start);
    } else if (in.accept("@")) {
      statement.annotations.push_back(annotation(in));
    } else if (in.accept("expression")) {
      statement.expressions.push_back(parse::declared_expression(in));
    } else if (in.at("inlined_class")) {
      unsupported(in.here(), "inlined Java classes", "write C++, and pass it with --host");
    } else if (!statement.context && in.accept("context")) {
      statement.context = in.name("a context");
    } else {
      return;
    }
  }
}

ast::Header header(Cursor& in) {
  const bool is_static = in.at_name(1) && in.accept("static");
  const ast::Name name = in.dotted_name("a name");
  in.accept(". *");
  return {is_static && name.text.starts_with("java.lang.Math")};
}

/// `(select ...) as Name` is `insert into Name select ...`.
ast::Select named_select(Cursor& in) {
  in.take();
  ast::Select select = parse::select(in);
  in.expect(") as");
  select.insert = ast::InsertInto{in.name("a name for the stream")};
  return select;
}

ast::UpdateStream update_stream(Cursor& in) {
  ast::UpdateStream update{in.dotted_name("a stream"), in.alias()};
  in.expect("set");
  update.assignments = parse::assignments(in);
  update.filter = parse::expression_after(in, "where");
  return update;
}

/// Rows always go out one by one, so these change nothing.
void delivery(Cursor& in, ast::Statement::Kind& statement) {
  auto* on = std::get_if<ast::OnSelect>(&statement);
  ast::Select* select = on ? &on->select : std::get_if<ast::Select>(&statement);
  if (!select || !in.accept("for") || in.accept("discrete_delivery")) return;
  in.expect("grouped_delivery (");
  select->delivery_keys = in.list(parse::expression);
  in.expect(")");
}

ast::Statement::Kind body(Cursor& in) {
  if (in.at("select") || in.at("insert") || in.at("into")) return parse::select(in);
  if (in.at("( select")) return named_select(in);
  if (in.accept("create")) return parse::create(in);
  if (in.accept("on")) return parse::on(in);
  if (in.accept("module") || in.accept("uses") || in.accept("import")) return header(in);
  if (in.accept("update istream")) return update_stream(in);
  if (in.at("update") || in.at("delete")) unsupported(in.here(), "fire-and-forget queries", "begin with 'on Trigger'");
  in.expected("a statement");
}

/// The name after `into`, `schema` or the like, so that its uses raise no further errors.
std::optional<ast::Name> guess_declared_name(std::span<const Token> tokens) {
  for (std::size_t i = 1; i + 2 < tokens.size(); ++i) {
    const std::string& key = tokens[i].key;
    const bool after_create = tokens[i - 1].key == "create";
    if (key == "variable") return ast::Name{tokens[i + 2].text, tokens[i + 2].where};
    if (is_one_of(key, {"into", "schema"}) ||
        (after_create && is_one_of(key, {"window", "table", "context", "expression"}))) {
      return ast::Name{tokens[i + 1].text, tokens[i + 1].where};
    }
  }
  return std::nullopt;
}

ast::Statement statement(std::span<const Token> tokens, ir::Diagnostics& diagnostics) {
  Cursor in(tokens);
  ast::Statement result{.where = in.here()};
  const bool parsed = attempt(diagnostics, [&] {
    preamble(in, result);
    result.kind = body(in);
    delivery(in, result.kind);
    if (!in.at_end()) in.expected("';'");
  });
  if (!parsed) return {.kind = ast::Broken{guess_declared_name(tokens)}, .where = result.where};
  result.where = in.since(result.where);
  for (const Token& token : tokens.first(tokens.size() - 1)) result.hash = mix(result.hash, token.text);
  return result;
}

/// The token that ends the statement at `first`. A `;` in square brackets belongs to a script.
std::size_t find_end(const std::vector<Token>& tokens, std::size_t first) {
  bool declares_expression = false;
  int depth = 0;
  for (std::size_t i = first;; ++i) {
    const std::string& key = tokens[i].key;
    declares_expression |= key == "expression";
    if (declares_expression) depth += (key == "[") - (key == "]");
    if (tokens[i].kind == Token::Kind::end || (key == ";" && depth <= 0)) return i;
  }
}

}  // namespace

std::vector<ast::Statement> parse_file(const ir::Sources& sources, ir::FileId file, ir::Diagnostics& diagnostics) {
  std::vector<ast::Statement> statements;
  if (sources.text(file).size() > limit::kFileBytes) {
    diagnostics.error({file}, fmt::format("a query file may have at most {} MiB", limit::kFileBytes >> 20),
                      "data belongs in --input");
    return statements;
  }
  const std::vector<Token> tokens = lex(sources, file);
  for (std::size_t first = 0; first < tokens.size();) {
    const std::size_t last = find_end(tokens, first);
    if (last > first) {
      if (too_many_errors(diagnostics, tokens[first].where)) break;
      statements.push_back(statement(std::span(tokens).subspan(first, last - first + 1), diagnostics));
    }
    first = last + 1;
  }
  return statements;
}

bool too_many_errors(ir::Diagnostics& diagnostics, ir::Span next) {
  constexpr std::string_view kMessage = "too many errors; the rest is not checked";
  if (!diagnostics.has_errors() || diagnostics.all().size() < limit::kErrors) return false;
  if (diagnostics.all().back().message != kMessage) diagnostics.error(next, std::string(kMessage));
  return true;
}

}  // namespace eplc::frontend

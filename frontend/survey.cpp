#include "frontend/survey.h"

#include "frontend/binder/storage.h"
#include "frontend/syntax/lexer.h"
#include "frontend/syntax/parser.h"

namespace eplc::frontend {
namespace {

template <class... Kinds>
bool is_any_of(const ast::Statement& statement) {
  return (std::holds_alternative<Kinds>(statement.kind) || ...);
}

void skim_statement(const ast::Statement& statement, Skim& found) {
  const bool inserts = is_any_of<ast::Select, ast::OnSelect, ast::OnSplit, ast::OnMerge>(statement);
  for (const ast::Name& name : names_declared(statement))
    (inserts ? found.fed : found.created).push_back({name.text, name.where});
  for (const ast::Name& name : summaries_of(statement)) found.created.push_back({name.text, name.where});
}

}  // namespace

Skim skim(const ir::Sources& sources, const std::vector<ir::FileId>& files) {
  Skim found;
  for (const ir::FileId file : files) {
    ir::Diagnostics reported_later;
    const std::vector<ast::Statement> statements = parse_file(sources, file, reported_later);
    if (statements.empty()) continue;
    for (const ast::Statement& statement : statements) skim_statement(statement, found);
    for (const Token& token : lex(sources, file)) {
      if (token.kind == Token::Kind::word || token.kind == Token::Kind::quoted_name) found.words.insert(token.text);
    }
  }
  return found;
}

std::string in_backticks(std::string_view name) {
  std::string spelled = "`";
  for (const char c : name) spelled.append(c == '`' ? 2 : 1, c);
  return spelled + '`';
}

}  // namespace eplc::frontend

#include "frontend/syntax/cursor.h"

#include <algorithm>

#include "frontend/input_limits.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Kind = Token::Kind;

/// Words that may follow a stream or an expression, and so cannot be an alias without `as`.
bool begins_clause(std::string_view word) {
  return is_one_of(word, {"and",
                          "as",
                          "context",
                          "create",
                          "delete",
                          "else",
                          "end",
                          "for",
                          "from",
                          "full",
                          "group",
                          "having",
                          "initiated",
                          "inner",
                          "insert",
                          "join",
                          "left",
                          "limit",
                          "match_recognize",
                          "merge",
                          "on",
                          "or",
                          "order",
                          "output",
                          "retain",
                          "right",
                          "select",
                          "set",
                          "terminated",
                          "then",
                          "unidirectional",
                          "update",
                          "when",
                          "where"});
}

std::string describe(const Token& token) {
  constexpr std::size_t kLongestQuoted = 40;
  if (token.kind == Kind::end) return "the end of the file";
  if (token.kind == Kind::string) return "a string";
  return token.text.size() > kLongestQuoted ? "a long word" : fmt::format("'{}'", token.text);
}

}  // namespace

const Token& Cursor::peek(std::size_t ahead) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }

const Token& Cursor::take() {
  const Token& token = peek();
  if (!at_end()) ++at_;
  tried_.clear();
  return token;
}

std::size_t Cursor::length_of(std::string_view phrase, std::size_t ahead) const {
  if (ahead == 0) tried_.push_back(phrase.substr(0, phrase.find(' ')));
  for (std::size_t length = 0;; ++length) {
    const std::size_t space = phrase.find(' ');
    if (peek(ahead + length).key != phrase.substr(0, space)) return 0;
    if (space == std::string_view::npos) return length + 1;
    phrase.remove_prefix(space + 1);
  }
}

bool Cursor::accept(std::string_view phrase) {
  const std::size_t length = length_of(phrase, 0);
  for (std::size_t i = 0; i < length; ++i) take();
  return length > 0;
}

void Cursor::expect(std::string_view phrase) {
  if (!accept(phrase)) expected(fmt::format("'{}'", phrase));
}

void Cursor::expected(std::string_view what) const {
  const Token& found = peek();
  if (found.kind == Kind::invalid) refuse(found.where, found.text, std::string(found.hint));
  std::vector<std::string> words;
  for (const std::string_view word : tried_) {
    if (word.size() > 1 && word != found.key) words.emplace_back(word);
  }
  std::string hint = found.kind == Kind::word ? ir::did_you_mean(found.key, words) : "";
  if (hint.empty() && what == "';'" && is_one_of(found.key, {"select", "insert", "create", "on", "context", "@"})) {
    hint = "end the statement before this one with ';'";
  }
  refuse(found.where, fmt::format("expected {}, but found {}", what, describe(found)), hint);
}

bool Cursor::at_name(std::size_t ahead) const {
  return peek(ahead).kind == Kind::word || peek(ahead).kind == Kind::quoted_name;
}

bool Cursor::at_plain_name() const { return at_name() && !begins_clause(peek().key) && !at("match recognize"); }

ast::Name Cursor::name(std::string_view what) {
  if (!at_name() || peek().text.empty()) expected(what);
  const Token& token = take();
  return {token.text, token.where};
}

ast::Name Cursor::dotted_name(std::string_view what) {
  ast::Name whole = name(what);
  while (at(".") && at_name(1) && !at(":", 2)) {  // `.win:time` is a window
    take();
    whole.text += "." + take().text;
  }
  return {whole.text, since(whole.where)};
}

std::optional<ast::Name> Cursor::alias() {
  if (accept("as")) return name("a name after 'as'");
  if (!at_plain_name()) return std::nullopt;
  // In `from S wher x > 1` the would-be alias is a misspelt keyword: no name or value can follow an alias.
  const Token& next = peek(1);
  if (next.kind == Kind::number || (next.kind == Kind::word && !begins_clause(next.key) && next.key != "match")) {
    if (const auto keyword =
            ir::nearest(peek().key, {"from", "where", "group", "having", "order", "output", "limit"})) {
      refuse(here(), fmt::format("unknown keyword '{}'", peek().text), fmt::format("did you mean '{}'?", *keyword));
    }
  }
  return name("a name");
}

ir::Span Cursor::since(ir::Span start) const {
  return {start.file, start.begin, std::max(start.end, tokens_[at_ == 0 ? 0 : at_ - 1].where.end)};
}

Cursor::Nesting::Nesting(Cursor& cursor) : cursor_(cursor) { check_nesting(++cursor.depth_, cursor.here()); }

void check_nesting(std::size_t depth, ir::Span where) {
  if (depth <= limit::kNesting) return;
  refuse(where, fmt::format("this is nested more than {} deep", limit::kNesting),
         "compute a part of it in an earlier statement");
}

}  // namespace eplc::frontend

#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/refusal.h"
#include "frontend/syntax/expr.h"
#include "frontend/syntax/lexer.h"

namespace eplc::frontend {

/// A position in the tokens of one statement, of which the last is its `;` or the end of the file.
/// A phrase is keys with spaces between them: `"group by"`, `"( select"`.
class Cursor {
 public:
  explicit Cursor(std::span<const Token> tokens) : tokens_(tokens) {}

  const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  bool at_end() const { return at_ + 1 == tokens_.size(); }
  bool at(std::string_view phrase, std::size_t ahead = 0) const { return length_of(phrase, ahead) > 0; }
  bool accept(std::string_view phrase);
  void expect(std::string_view phrase);
  /// Refuses the statement: "expected `what`, but found ...".
  [[noreturn]] void expected(std::string_view what) const;

  bool at_name(std::size_t ahead = 0) const;
  /// At a name that cannot be the keyword of the next clause.
  bool at_plain_name() const;
  ast::Name name(std::string_view what);
  ast::Name dotted_name(std::string_view what);
  /// `as name`, or a plain name.
  std::optional<ast::Name> alias();

  ir::Span here() const { return peek().where; }
  /// From `start` to the last token taken.
  ir::Span since(ir::Span start) const;
  std::uint32_t next_subquery_number() { return ++subqueries_; }

  /// One or more of what `parse` reads, with commas between them.
  template <class Parse>
  auto list(const Parse& parse) {
    std::vector<decltype(parse(*this))> items;
    do {
      items.push_back(parse(*this));
    } while (accept(","));
    return items;
  }

  /// A list in round brackets, which may be empty.
  template <class Parse>
  auto bracketed(const Parse& parse) {
    expect("(");
    auto items = at(")") ? decltype(list(parse)){} : list(parse);
    expect(")");
    return items;
  }

  /// Counts one level of the parser's recursion while it lives.
  class Nesting {
   public:
    explicit Nesting(Cursor& cursor);
    Nesting(const Nesting&) = delete;
    ~Nesting() { --cursor_.depth_; }

   private:
    Cursor& cursor_;
  };

 private:
  std::size_t length_of(std::string_view phrase, std::size_t ahead) const;

  std::span<const Token> tokens_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
  std::uint32_t subqueries_ = 0;
  /// The words that were looked for at this position, to suggest one for a misspelling.
  mutable std::vector<std::string_view> tried_;
};

/// Refuses a tree that is higher than the limit.
void check_nesting(std::size_t depth, ir::Span where);

}  // namespace eplc::frontend

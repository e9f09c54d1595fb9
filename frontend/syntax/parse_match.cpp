// `match_recognize (...)`.
#include "frontend/syntax/grammar.h"

namespace eplc::frontend::parse {
namespace {

using ast::RowPattern;
using Skip = ast::MatchRecognize::Skip;

RowPattern alternation(Cursor& in);

void quantifier(Cursor& in, RowPattern& part) {
  part.optional = in.at("*") || in.at("?");
  part.repeats = in.at("*") || in.at("+");
  if (part.optional || part.repeats) {
    in.take();
    part.reluctant = in.accept("?");
  }
  if (!in.accept("{")) return;
  if (!in.at(",")) part.at_least = expression(in);
  if (!in.accept(",")) {
    part.at_most = part.at_least;
  } else if (!in.at("}") || !part.at_least) {
    part.at_most = expression(in);
  }
  in.expect("}");
}

RowPattern element(Cursor& in) {
  const Cursor::Nesting nesting(in);
  RowPattern part{.where = in.here()};
  if (in.accept("match_recognize_permute (")) {
    part.kind = RowPattern::Kind::permutation;
    part.parts = in.list(alternation);
    in.expect(")");
    return part;
  }
  if (in.accept("(")) {
    part.kind = RowPattern::Kind::group;
    part.parts.push_back(alternation(in));
    in.expect(")");
  } else {
    part.variable = in.name("a pattern variable");
  }
  quantifier(in, part);
  return part;
}

RowPattern sequence(Cursor& in) {
  RowPattern whole{.kind = RowPattern::Kind::sequence, .where = in.here()};
  do {
    whole.parts.push_back(element(in));
  } while (in.at_name() || in.at("("));
  return whole;
}

RowPattern alternation(Cursor& in) {
  RowPattern whole{.kind = RowPattern::Kind::alternation, .where = in.here()};
  do {
    whole.parts.push_back(sequence(in));
  } while (in.accept("|"));
  return whole;
}

ast::Definition measure(Cursor& in) {
  ast::Expr value = expression(in);
  in.expect("as");
  return {in.name("a name for the measure"), std::move(value)};
}

ast::Definition define(Cursor& in) {
  const ast::Name variable = in.name("a pattern variable");
  in.expect("as");
  return {variable, expression(in)};
}

Skip skip(Cursor& in) {
  if (!in.accept("after match skip") || in.accept("past last row")) return Skip::past_last_row;
  if (in.accept("to next row")) return Skip::to_next_row;
  if (in.accept("to current row")) return Skip::to_current_row;
  in.expected("'past last row', 'to next row' or 'to current row'");
}

}  // namespace

std::optional<ast::MatchRecognize> match_recognize(Cursor& in) {
  ast::MatchRecognize match{.where = in.here()};
  if (!in.accept("match_recognize") && !in.accept("match recognize")) return std::nullopt;
  in.expect("(");
  if (in.accept("partition by")) match.partition_by = in.list(expression);
  in.expect("measures");
  match.measures = in.list(measure);
  match.all_matches = in.accept("all matches");
  in.accept("one row per match");
  match.skip = skip(in);
  in.expect("pattern (");
  match.pattern = alternation(in);
  in.expect(")");
  if (in.accept("interval")) {
    match.interval = arithmetic(in);
    match.or_terminated = in.accept("or terminated");
  }
  if (in.accept("define")) match.defines = in.list(define);
  in.expect(")");
  match.where = in.since(match.where);
  return match;
}

}  // namespace eplc::frontend::parse

// `pattern [...]`, from the loosest operator to the tightest.
#include <algorithm>

#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend::parse {
namespace {

using ast::Pattern;
namespace term = ast::term;

Pattern followed_by(Cursor& in);

Pattern make(const Cursor& in, ir::Span start, Pattern::Kind kind, std::vector<Pattern> children = {}) {
  std::uint32_t below = 0;
  for (const Pattern& child : children) below = std::max(below, child.height);
  check_nesting(below + 1, start);
  return {std::move(kind), std::move(children), in.since(start), below + 1};
}

void refuse_annotation(const Cursor& in) {
  if (in.at("@"))
    unsupported(in.here(), fmt::format("'@{}' in a pattern", in.peek(1).text),
                "each term sees every event that it matches");
}

/// The name in `timer:name`, which must be one of `known`.
std::string timer_name(Cursor& in, std::string_view role, const std::vector<std::string>& known) {
  const ast::Name space = in.name("'timer'");
  in.expect(":");
  const ast::Name name = in.name("a timer");
  std::string lower = lower_case(name.text);
  if (lower_case(space.text) != "timer" || std::ranges::count(known, lower) == 0) {
    unsupported(space.where, fmt::format("the {} '{}:{}'", role, space.text, name.text),
                fmt::format("there are timer:{}", join(known, ", timer:")));
  }
  return lower;
}

Pattern observer(Cursor& in) {
  const ir::Span start = in.here();
  const std::string name = timer_name(in, "observer", {"interval", "at", "schedule"});
  if (name == "at") return make(in, start, term::At{crontab(in)});
  if (name == "schedule") return make(in, start, term::Schedule{in.bracketed(argument)});
  in.expect("(");
  term::Interval interval{expression(in)};
  in.expect(")");
  return make(in, start, std::move(interval));
}

Pattern atom(Cursor& in) {
  const ir::Span start = in.here();
  if (in.accept("(")) {
    Pattern inner = followed_by(in);
    in.expect(")");
    return inner;
  }
  if (in.at_name() && in.at(":", 1)) return observer(in);
  term::Event event;
  if (in.at("=", 1)) {
    event.tag = in.name("a tag");
    in.take();
  }
  event.filter = event_filter(in);
  refuse_annotation(in);
  return make(in, start, std::move(event));
}

term::Guard timer_guard(Cursor& in) {
  const bool counts = timer_name(in, "guard", {"within", "withinmax"}) == "withinmax";
  in.expect("(");
  term::Guard guard{.within = expression(in)};
  if (counts) {
    in.expect(",");
    guard.max_matches = expression(in);
  }
  in.expect(")");
  return guard;
}

Pattern guarded(Cursor& in) {
  const ir::Span start = in.here();
  Pattern inner = atom(in);
  while (in.at("where") || in.at("while")) {
    term::Guard guard = in.take().key == "where" ? timer_guard(in) : term::Guard{.condition = operand(in)};
    inner = make(in, start, std::move(guard), all_of(std::move(inner)));
  }
  return inner;
}

/// `[3]`, `[1:3]`, `[1:]`, `[:3]`.
std::optional<term::Until> repeat_bounds(Cursor& in) {
  if (!in.accept("[")) return std::nullopt;
  term::Until bounds;
  if (!in.at(":")) bounds.low = expression(in);
  if (!in.accept(":")) {
    bounds.high = bounds.low;
  } else if (!in.at("]")) {
    bounds.high = expression(in);
  }
  in.expect("]");
  return bounds;
}

std::optional<Pattern::Kind> qualifier(Cursor& in) {
  if (in.accept("every - distinct")) {
    if (in.at("( )")) refuse(in.here(), "'every-distinct' needs a key", "for example every-distinct(a.id)");
    return term::Every{in.bracketed(expression)};
  }
  if (in.accept("every")) return term::Every{};
  if (in.accept("not")) return term::Not{};
  return std::nullopt;
}

Pattern qualified(Cursor& in) {
  const Cursor::Nesting nesting(in);
  const ir::Span start = in.here();
  auto kind = qualifier(in);
  if (!kind) return guarded(in);
  auto bounds = repeat_bounds(in);
  Pattern inner = qualified(in);
  if (bounds) inner = make(in, start, std::move(*bounds), all_of(std::move(inner)));
  return make(in, start, std::move(*kind), all_of(std::move(inner)));
}

Pattern until(Cursor& in) {
  const ir::Span start = in.here();
  auto bounds = repeat_bounds(in);
  std::vector<Pattern> children = all_of(qualified(in));
  if (in.accept("until")) children.push_back(qualified(in));
  if (!bounds && children.size() == 1) return std::move(children.front());
  return make(in, start, bounds.value_or(term::Until{}), std::move(children));
}

template <class Term>
Pattern chain(Cursor& in, std::string_view keyword, Pattern (*tighter)(Cursor&)) {
  const ir::Span start = in.here();
  std::vector<Pattern> parts = all_of(tighter(in));
  while (in.accept(keyword)) parts.push_back(tighter(in));
  return parts.size() == 1 ? std::move(parts.front()) : make(in, start, Term{}, std::move(parts));
}

Pattern and_term(Cursor& in) { return chain<term::And>(in, "and", until); }
Pattern or_term(Cursor& in) { return chain<term::Or>(in, "or", and_term); }

std::optional<term::FollowedBy> arrow(Cursor& in) {
  if (in.accept("->")) return term::FollowedBy{};
  if (!in.accept("- [")) return std::nullopt;
  term::FollowedBy limited{expression(in)};
  in.expect("] >");
  return limited;
}

Pattern followed_by(Cursor& in) {
  const ir::Span start = in.here();
  Pattern left = or_term(in);
  while (auto kind = arrow(in)) left = make(in, start, std::move(*kind), all_of(std::move(left), or_term(in)));
  return left;
}

}  // namespace

std::optional<Pattern> pattern(Cursor& in) {
  if (!in.at("pattern [") && !in.at("pattern @")) return std::nullopt;
  in.take();
  refuse_annotation(in);
  in.expect("[");
  Pattern root = followed_by(in);
  in.expect("]");
  return root;
}

}  // namespace eplc::frontend::parse

// Glushkov's construction: a state for each place where a variable stands, and no empty transitions.
#include "frontend/binder/automaton.h"

#include <algorithm>
#include <bitset>
#include <numeric>

#include "frontend/binder/expressions.h"
#include "frontend/input_limits.h"

namespace eplc::frontend {
namespace {

using ast::RowPattern;
using States = std::vector<std::uint32_t>;

/// A part of the pattern: the states that can take its first row and its last, and whether it can take none.
struct Piece {
  States first;
  States last;
  bool may_be_empty = true;
};

class AutomatonBuilder {
 public:
  AutomatonBuilder(Binder& b, ir::Match& match) : b_(b), match_(match) {}

  std::vector<bool> repeated;

  Piece build(const RowPattern& part) { return chained(copies(part)); }

 private:
  /// `A{2,4}` is `A A A? A?`, and `A{2,}` is `A A A*`.
  std::vector<Piece> copies(const RowPattern& part) {
    if (!part.at_least && !part.at_most) return {quantified(part, part.optional, part.repeats)};
    const auto bound = [&](const ast::Expr& e, std::int64_t least) {
      return bind_constant(b_, e, least, limit::kMatchStates, "the number of repeats");
    };
    const std::int64_t least = part.at_least ? bound(*part.at_least, 0) : 0;
    const std::int64_t most = part.at_most ? bound(*part.at_most, std::max<std::int64_t>(least, 1)) : least + 1;
    const Override in_repeat(in_repeat_, in_repeat_ || most > 1);
    std::vector<Piece> pieces;
    pieces.reserve(most);
    for (std::int64_t i = 0; i < most; ++i) {
      pieces.push_back(quantified(part, part.optional || i >= least, part.repeats || (!part.at_most && i == least)));
    }
    return pieces;
  }

  Piece quantified(const RowPattern& part, bool optional, bool repeats) {
    const Override in_repeat(in_repeat_, in_repeat_ || repeats);
    Piece piece = once(part);
    if (part.kind == RowPattern::Kind::variable && (optional || repeats)) {
      using Appetite = ir::MatchState::Appetite;
      match_.states.back().appetite = part.reluctant ? Appetite::reluctant : Appetite::greedy;
    } else if (part.reluctant) {
      unsupported(part.where, "a reluctant quantifier on a group", "put it on a variable");
    }
    if (repeats) link(piece.last, piece.first);
    piece.may_be_empty |= optional;
    return piece;
  }

  Piece once(const RowPattern& part) {
    std::vector<std::size_t> order(part.parts.size());
    std::iota(order.begin(), order.end(), 0);
    Piece choice{.may_be_empty = false};
    switch (part.kind) {
      case RowPattern::Kind::variable:
        return state_for(part.variable);
      case RowPattern::Kind::sequence:
      case RowPattern::Kind::group:
        return sequence(part, order);
      case RowPattern::Kind::alternation:
        add_branches(choice, part.parts.size(), [&](std::size_t i) { return build(part.parts[i]); });
        break;
      case RowPattern::Kind::permutation:
        add_branches(choice, permutations(order.size()), [&](std::size_t) {
          const Piece piece = sequence(part, order);
          std::ranges::next_permutation(order);
          return piece;
        });
        break;
    }
    return choice;
  }

  /// No more than the limit on states, which more would pass anyway.
  static std::size_t permutations(std::size_t parts) {
    std::size_t count = 1;
    for (std::size_t i = 2; i <= parts && count <= limit::kMatchStates; ++i) count *= i;
    return count;
  }

  /// A variable that stands once in each branch still takes one row.
  template <class Build>
  void add_branches(Piece& choice, std::size_t count, const Build& branch) {
    const std::set<std::uint32_t> before = seen_;
    std::set<std::uint32_t> after;
    for (std::size_t i = 0; i < count; ++i) {
      seen_ = before;
      const Piece piece = branch(i);
      after.merge(seen_);
      choice.first.insert(choice.first.end(), piece.first.begin(), piece.first.end());
      choice.last.insert(choice.last.end(), piece.last.begin(), piece.last.end());
      choice.may_be_empty |= piece.may_be_empty;
    }
    seen_ = std::move(after);
  }

  Piece sequence(const RowPattern& whole, const std::vector<std::size_t>& order) {
    std::vector<Piece> pieces;
    for (const std::size_t i : order) std::ranges::move(copies(whole.parts[i]), std::back_inserter(pieces));
    return chained(pieces);
  }

  /// Ties between matches go by the order of the links, and Esper puts the farthest follower first.
  Piece chained(const std::vector<Piece>& pieces) {
    Piece whole;
    for (std::size_t to = pieces.size(); to-- > 0;) {
      for (std::size_t from = to; from-- > 0;) {
        link(pieces[from].last, pieces[to].first);
        if (!pieces[from].may_be_empty) break;
      }
    }
    for (const Piece& piece : pieces) {
      if (whole.may_be_empty) whole.first.insert(whole.first.end(), piece.first.begin(), piece.first.end());
      if (!piece.may_be_empty) whole.last.clear();
      whole.last.insert(whole.last.end(), piece.last.begin(), piece.last.end());
      whole.may_be_empty &= piece.may_be_empty;
    }
    return whole;
  }

  void link(const States& from, const States& to) {
    for (const std::uint32_t state : from) {
      for (const std::uint32_t next : to) {
        if (!linked_[state].test(next)) match_.states[state].next.push_back(next);
        linked_[state].set(next);
      }
    }
  }

  Piece state_for(const ast::Name& name) {
    if (match_.states.size() == limit::kMatchStates) {
      refuse(name.where, fmt::format("written out, this pattern has more than {} places", limit::kMatchStates),
             "use + or * for a long run");
    }
    std::vector<ir::MatchVariable>& variables = match_.variables;
    const auto variable = static_cast<std::uint32_t>(std::ranges::find(variables, name.text, &ir::MatchVariable::name) -
                                                     variables.begin());
    if (variable == variables.size()) variables.push_back({name.text});
    repeated.resize(variables.size());
    if (!seen_.insert(variable).second || in_repeat_) repeated[variable] = true;
    const auto state = static_cast<std::uint32_t>(match_.states.size());
    match_.states.push_back({variable});
    linked_.emplace_back();
    return {{state}, {state}, false};
  }

  Binder& b_;
  ir::Match& match_;
  std::vector<std::bitset<limit::kMatchStates>> linked_;
  bool in_repeat_ = false;
  /// The variables on the way to the place at hand.
  std::set<std::uint32_t> seen_;
};

}  // namespace

std::vector<bool> build_automaton(Binder& b, const ast::RowPattern& pattern, ir::Match& match) {
  AutomatonBuilder builder(b, match);
  const Piece whole = builder.build(pattern);
  match.starts = whole.first;
  for (const std::uint32_t state : whole.last) match.states[state].final = true;
  return builder.repeated;
}

}  // namespace eplc::frontend

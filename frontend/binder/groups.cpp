// `group by`, with rollup, cube and grouping sets written out.
#include <algorithm>

#include "frontend/binder/results.h"
#include "frontend/input_limits.h"

namespace eplc::frontend {
namespace {

using GroupingKind = ast::Grouping::Kind;
using Set = std::vector<std::uint32_t>;
using Sets = std::vector<Set>;

Set united(Set first, const Set& second) {
  for (const std::uint32_t key : second) {
    if (std::ranges::count(first, key) == 0) first.push_back(key);
  }
  std::ranges::sort(first);
  return first;
}

class GroupBinder {
 public:
  GroupBinder(Binder& b, const Scope& scope) : b_(b), scope_(scope) {}

  std::vector<ExprId> keys;
  bool has_sets = false;

  /// The finest set comes first.
  Sets sets_of(const ast::Grouping& grouping) {
    has_sets |= grouping.kind != GroupingKind::keys && grouping.kind != GroupingKind::product;
    Sets sets = grouping.kind == GroupingKind::sets ? Sets{} : Sets{positions(grouping)};
    for (const ast::Grouping& part : grouping.parts) {
      sets = combined(grouping.kind, std::move(sets), sets_of(part), part.where);
      if (sets.size() > limit::kGroupingSets) {
        refuse(grouping.where, fmt::format("this makes more than {} grouping sets", limit::kGroupingSets),
               "list those that you need in 'grouping sets'");
      }
    }
    return sets;
  }

 private:
  Set positions(const ast::Grouping& grouping) {
    Set set;
    for (const ExprId key : bind_keys(b_, scope_, grouping.keys)) {
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
      set = united(set, {static_cast<std::uint32_t>(std::ranges::find(keys, key) - keys.begin())});
    }
    return set;
  }

  static Sets product(const Sets& first, const Sets& second) {
    Sets sets;
    for (const Set& left : first) {
      for (const Set& right : second) sets.push_back(united(left, right));
    }
    return sets;
  }

  static Sets combined(GroupingKind kind, Sets sets, const Sets& part, ir::Span where) {
    if (kind == GroupingKind::product) return product(sets, part);
    if (kind == GroupingKind::sets) {
      sets.insert(sets.end(), part.begin(), part.end());
      return sets;
    }
    if (part.size() != 1)
      refuse(where, "rollup and cube take keys, not other groupings", "list them side by side in 'grouping sets'");
    if (kind == GroupingKind::cube) return product(sets, {part[0], {}});
    sets.insert(sets.begin(), united(sets.front(), part[0]));
    return sets;
  }

  Binder& b_;
  const Scope& scope_;
};

}  // namespace

Groups bind_groups(Binder& b, const Scope& scope, const ast::Grouping& grouping) {
  GroupBinder binder(b, scope);
  Sets sets = binder.sets_of(grouping);
  if (std::set<Set>(sets.begin(), sets.end()).size() < sets.size())
    refuse(grouping.where, "a grouping set occurs twice here", "drop one of them");
  const auto is_constant = [&](ExprId key) {
    return std::holds_alternative<ir::Literal>(b.graph[key].kind) && b.type(key) != ir::kBoolean;
  };
  if (std::ranges::any_of(binder.keys, is_constant))
    refuse(grouping.where, "a constant makes no groups", "name the field, not its position");
  return {std::move(binder.keys), binder.has_sets ? std::move(sets) : Sets{}};
}

}  // namespace eplc::frontend

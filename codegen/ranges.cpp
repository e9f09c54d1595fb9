#include "codegen/ranges.h"

#include <algorithm>
#include <cmath>

#include "codegen/lookup.h"

namespace eplc::codegen {
namespace {

/// What a condition says of one key.
struct Limits {
  ir::ExprId key;
  std::string bounds;
  bool below = false;
  bool above = false;
};
/// By the key's text.
using LimitsByKey = std::map<std::string, Limits>;

class RangeFinder {
 public:
  RangeFinder(const Exprs& exprs, const RowType& stored, const ir::ColumnSet& unknown)
      : graph_(exprs.program().graph),
        exprs_(exprs),
        keys_(exprs.with(stored, "row")),
        own_(stored.columns.begin(), stored.columns.end()),
        unknown_(unknown) {}

  LimitsByKey of_all(const std::vector<ir::ExprId>& conditions) {
    LimitsByKey all;
    for (const ir::ExprId condition : conditions) {
      for (const auto& [text, limits] : of(condition)) {
        const auto [known, is_new] = all.emplace(text, limits);
        if (is_new) continue;
        Limits& joined = known->second;
        joined = {joined.key, fmt::format("both({}, {})", joined.bounds, limits.bounds), joined.below || limits.below,
                  joined.above || limits.above};
      }
    }
    return all;
  }

 private:
  LimitsByKey of(ir::ExprId condition) {
    if (const auto* let = std::get_if<ir::Let>(&graph_[condition].kind)) {
      named_[let->column] = let->value;
      unknown_.insert(let->column);
      return of(let->body);
    }
    const auto* call = std::get_if<ir::Call>(&graph_[condition].kind);
    if (call == nullptr) return {};
    using enum ir::Function;
    if (call->function == is_true || call->function == logical_and) return of_all(call->arguments);
    if (call->function == logical_or) return of_any(call->arguments);
    const bool rises = call->function == less || call->function == less_equal;
    if (!rises && call->function != greater && call->function != greater_equal) return {};
    const ir::ExprId low = resolve(call->arguments[rises ? 0 : 1]);
    const ir::ExprId high = resolve(call->arguments[rises ? 1 : 0]);
    return is_known(low) ? of_comparison(high, low, 1) : of_comparison(low, high, -1);
  }

  LimitsByKey of_any(const std::vector<ir::ExprId>& conditions) {
    constexpr std::size_t kMostChoices = 4;
    LimitsByKey all = conditions.size() <= kMostChoices ? of(conditions.front()) : LimitsByKey();
    for (std::size_t i = 1; i < conditions.size() && !all.empty(); ++i) {
      const LimitsByKey other = of(conditions[i]);
      std::erase_if(all, [&](const auto& entry) { return !other.contains(entry.first); });
      for (auto& [text, joined] : all) {
        const Limits& limits = other.at(text);
        joined = {joined.key, fmt::format("either({}, {})", joined.bounds, limits.bounds), joined.below && limits.below,
                  joined.above && limits.above};
      }
    }
    return all;
  }

  /// `stored` is at least `limit` if `sign` is 1, or else at most.
  LimitsByKey of_comparison(ir::ExprId stored, ir::ExprId limit, int sign) const {
    const auto [key, offset] = split_offset(stored);
    if (!is_key(key) || !is_known(limit)) return {};
    return {{keys_(key),
             {key, fmt::format("bounded_by<{}>({})", sign, join({exprs_(limit), offset})), sign > 0, sign < 0}}};
  }

  /// `x - 5` is `x` and `-Int(5)`.
  std::pair<ir::ExprId, std::string> split_offset(ir::ExprId id) const {
    const auto* call = std::get_if<ir::Call>(&graph_[id].kind);
    const bool adds = call != nullptr && call->function == ir::Function::add;
    if (!adds && (call == nullptr || call->function != ir::Function::subtract)) return {id, ""};
    const auto* offset = std::get_if<ir::Literal>(&graph_[call->arguments[1]].kind);
    if (offset == nullptr || !is_moderate(offset->value)) return {id, ""};
    return {resolve(call->arguments[0]), (adds ? "" : "-") + exprs_(call->arguments[1])};
  }

  /// Its negative is exact, and it takes no finite number to infinity.
  static bool is_moderate(const ir::Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole > INT32_MIN;
    const auto* number = std::get_if<double>(&value);
    return number != nullptr && std::abs(*number) < 1e20 && std::abs(*number) > 1e-20;
  }

  ir::ExprId resolve(ir::ExprId id) const {
    const auto* column = std::get_if<ir::ColumnRef>(&graph_[id].kind);
    return column != nullptr && named_.contains(column->column) ? resolve(named_.at(column->column)) : id;
  }

  bool is_key(ir::ExprId id) const { return ir::is_number(graph_[id].type) && is_stored_key(graph_, id, own_); }
  bool is_known(ir::ExprId id) const { return is_known_before(graph_, id, own_, unknown_); }

  const ir::Graph& graph_;
  const Exprs& exprs_;
  const Exprs keys_;
  const ir::ColumnSet own_;
  ir::ColumnSet unknown_;
  /// The values of the `Let`s that have been met.
  std::map<ir::ColumnId, ir::ExprId> named_;
};

}  // namespace

std::optional<KeyRange> range_in(const Exprs& exprs, const std::vector<ir::ExprId>& conditions, const RowType& stored,
                                 const ir::ColumnSet& unknown) {
  // The rows that an index passes over would be seen to fail, or to call a host function.
  const ir::Effects effects = ir::effects_of(exprs.program().graph, conditions);
  if (effects.can_fail || effects.impure) return std::nullopt;
  for (const auto& [text, limits] : RangeFinder(exprs, stored, unknown).of_all(conditions)) {
    if (limits.below && limits.above) return KeyRange{limits.key, limits.bounds};
  }
  return std::nullopt;
}

}  // namespace eplc::codegen

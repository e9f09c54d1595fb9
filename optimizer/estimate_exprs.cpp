#include "optimizer/estimate_exprs.h"

#include <algorithm>
#include <utility>

#include "ir/walk.h"
#include "optimizer/estimate_operations.h"
#include "optimizer/expressions.h"
#include "optimizer/payload_sizes.h"
#include "optimizer/value_range.h"

namespace eplc::optimizer {
namespace {

constexpr Assumption kPassesEquality{0.1, 0.001, 1};
constexpr Assumption kPassesCondition{0.5, 0.01, 1};
constexpr Assumption kKeys{10, 1, 1000};
constexpr Assumption kSizeOrPeriod{1000, 1000, 1000};
constexpr Assumption kStringBytes{12, 1, 64};
constexpr Assumption kListItems{4, 1, 32};
constexpr Assumption kFileBytes{100e3, 1e3, 1e6};
constexpr double kTimeBytes = 1.5;
/// What the link codecs leave of a value's bytes.
constexpr Assumption kPlainShare{1, 0.3, 1.4};
constexpr Assumption kCodedShare{0.7, 0.1, 1.1};

/// Then an index finds the rows, where otherwise each is visited.
bool has_equality(const ir::Graph& graph, ir::ExprId condition) {
  return std::ranges::any_of(ir::subexpressions(graph, {condition}), [&](ir::ExprId id) {
    const auto call = as_call(graph, id);
    return call && call->function == ir::Function::equal;
  });
}

}  // namespace

ExprEstimates::ExprEstimates(const ir::Graph& graph, const ir::Declarations& declarations, ir::Outlook outlook,
                             const ir::Table<ir::NodeId, double>& held)
    : graph_(graph),
      declarations_(declarations),
      outlook_(outlook),
      held_(held),
      payload_sizes_(payload_sizes(graph, declarations, kFileBytes.at(ir::index(outlook)))) {}

double ExprEstimates::assume(const Assumption& assumption) {
  assumed_ = true;
  return assumption.at(ir::index(outlook_));
}

bool ExprEstimates::take_assumed() { return std::exchange(assumed_, false); }

const ir::FieldLimits& ExprEstimates::limits_of(ir::ColumnId column) const {
  static const ir::FieldLimits none;
  const auto limits = declarations_.fields.find(column);
  return limits != declarations_.fields.end() ? limits->second : none;
}

double ExprEstimates::selectivity(ir::ExprId condition) {
  if (const auto value = as_literal(graph_, condition)) return *value == ir::Value(true) ? 1 : 0;
  assumed_ = true;
  if (const auto known = selectivities_.find(condition); known != selectivities_.end()) return known->second;
  const auto call = as_call(graph_, condition);
  return selectivities_[condition] = call ? selectivity(*call) : assume(kPassesCondition);
}

double ExprEstimates::selectivity(const ir::Call& call) {
  if (call.function == ir::Function::is_true) return selectivity(call.arguments.front());
  if (call.function == ir::Function::equal || call.function == ir::Function::same) {
    const double fleet = std::max(devices(call.arguments.front()), devices(call.arguments.back()));
    return fleet > 1 ? 1 / fleet : assume(kPassesEquality);
  }
  const bool is_and = call.function == ir::Function::logical_and;
  if (!is_and && call.function != ir::Function::logical_or) return assume(kPassesCondition);
  double product = 1;
  for (const ir::ExprId operand : call.arguments) product *= is_and ? selectivity(operand) : 1 - selectivity(operand);
  return is_and ? product : 1 - product;
}

double ExprEstimates::keys(const std::vector<ir::ExprId>& exprs) {
  double product = 1;
  for (const ir::ExprId expr : exprs) {
    const auto column = as_column(graph_, expr);
    const ir::FieldLimits limits = column ? limits_of(*column) : ir::FieldLimits();
    const auto declared = limits.devices ? limits.devices : limits.keys;
    const auto range = range_of(graph_, expr);
    product *= declared ? *declared : std::min(assume(kKeys), range.value_or(ValueRange{}).count());
  }
  return product;
}

double ExprEstimates::devices(ir::ExprId expr) const {
  const auto column = as_column(graph_, expr);
  return column ? limits_of(*column).devices.value_or(1) : 1;
}

double ExprEstimates::number(ir::ExprId expr) {
  const auto range = range_of(graph_, expr);
  return range && range->low == range->high ? std::max(static_cast<double>(range->low), 1.0) : assume(kSizeOrPeriod);
}

ir::RowBytes ExprEstimates::coded_bytes(const ir::Schema& columns) {
  constexpr std::array<double, 7> kWidths{0.125, 1, 2, 4, 8, 4, 8};
  const auto usual = [&](const Assumption& assumption, std::optional<std::uint32_t> most) {
    return std::min<double>(assumption.at(ir::index(outlook_)), most.value_or(UINT32_MAX));
  };
  double bytes = 0;
  // The codecs gain nothing on these.
  double payloads = 0;
  for (const ir::ColumnId column : columns) {
    const ir::Type type = graph_[column].type;
    const ir::FieldLimits& limits = limits_of(column);
    if (const auto size = payload_sizes_.find(column); size != payload_sizes_.end()) {
      payloads += size->second * (type.list && type.file ? usual(kListItems, limits.items) : 1);
      continue;
    }
    const double one =
        is_view(element_of(type)) ? usual(kStringBytes, limits.length) + 1 : kWidths.at(ir::index(type.scalar));
    bytes += one * (type.list ? usual(kListItems, limits.items) : 1);
  }
  // Only a sample can show that the strong codec gains anything.
  const double coded = payloads + ((bytes + kTimeBytes) * usual(kCodedShare, {}));
  return {payloads + ((bytes + kTimeBytes) * usual(kPlainShare, {})), coded, coded};
}

ir::Work ExprEstimates::own_work(const ir::Expr& expr) {
  return std::visit(
      ir::Overloaded{[](const ir::Literal&) { return ir::Work(); }, [](const ir::Let&) { return ir::Work(); },
                     [](const ir::ColumnRef&) { return ir::Work(); }, [](const ir::Now&) { return ir::Work("load"); },
                     [](const ir::Turn&) { return ir::Work("load"); },
                     [](const ir::VariableRef&) { return ir::Work("load"); },
                     [](const ir::GroupValue& group) { return ir::Work(group.keys.empty() ? "load" : "lookup"); },
                     [&](const ir::Call& call) { return call_work(graph_, call, expr.type); },
                     [&](const ir::HostCall& call) { return host_work(graph_, call.function); },
                     [&](const ir::Fold& fold) {
                       const auto* rows = std::get_if<ir::WindowRows>(&fold.over);
                       const double all = rows != nullptr ? held_[rows->window] : kListItems.at(ir::index(outlook_));
                       const double visited = fold.call.filter && has_equality(graph_, *fold.call.filter)
                                                  ? all * kPassesEquality.at(ir::index(outlook_))
                                                  : all;
                       return (accumulate_work(graph_, fold.call, false) + ir::Work("visit")) * (1 + visited);
                     }},
      expr.kind);
}

ir::Work ExprEstimates::work(const std::vector<ir::ExprId>& roots) {
  ir::Work sum;
  for (const ir::ExprId id : ir::subexpressions(graph_, roots)) sum += own_work(graph_[id]);
  return sum;
}

}  // namespace eplc::optimizer

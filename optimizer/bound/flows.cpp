#include "optimizer/bound/flows.h"

#include "ir/analysis.h"
#include "optimizer/bound/rules.h"

namespace eplc::optimizer::bounds {
namespace {

/// No microcontroller has room for more of anything, so the user is better asked for a number.
constexpr double kLargestCapacity = 1 << 24;

const Flow kUnlimited{Count::unlimited(), Count::unlimited(), Count::unlimited(), Count::unlimited(), Limit::none()};

bool is_within(const ir::Graph& graph, std::optional<ir::ContextId> inner, ir::ContextId outer) {
  while (inner && inner != outer) inner = graph.contexts[*inner].parent;
  return inner.has_value();
}

/// Each delivery still comes from one of them.
Count merged(const Count& a, const Count& b) {
  Count sum = a + b;
  sum.delivery = most(a.delivery, b.delivery);
  return sum;
}

}  // namespace

Limit or_declared(const Limit& limit, std::optional<std::uint32_t> declared) {
  if (limit.value() <= kLargestCapacity) return limit;
  if (declared) return *declared;
  return limit.known() ? Limit::none() : limit;
}

Flows::Flows(const ir::Graph& graph, const ir::Declarations& declarations)
    : graph_(graph),
      declarations_(declarations),
      shapes_(ir::shapes_of(graph)),
      cases_(graph.nodes.size()),
      partitions_(graph.contexts.size()),
      values_(graph, declarations, [this](ir::NodeId id) { return of(id).rows; }) {
  for (const ir::Node& node : graph.nodes) searched_.merge(ir::effects_of(graph, node.op).nodes);
}

ir::StatementLimits Flows::declared(ir::StatementId statement) const {
  const auto limits = declarations_.statements.find(statement);
  return limits != declarations_.statements.end() ? limits->second : ir::StatementLimits{};
}

const WorstCase& Flows::of(ir::NodeId id) {
  if (cases_[id]) return *cases_[id];
  cases_[id] = {kUnlimited, Limit::none(), Limit::none(), Limit::none()};
  const Flow in = into(id);
  const bool removes = !graph_[id].inputs.empty() && shapes_[graph_[id].inputs.front()].removes;
  WorstCase worst = std::visit(Rules{*this, graph_, declarations_, id, in, removes}, graph_[id].op);
  if (shapes_[id].single) {
    worst.out.inserts.delivery = 1;
    worst.out.deliveries = worst.out.inserts;
  }
  if (!shapes_[id].removes) worst.out.removes = {};
  if (!shapes_[id].ticks) worst.out.ticks = {};
  worst.out.deliveries.delivery = 1;
  return *(cases_[id] = worst);
}

double Flows::room_for(ir::NodeId window) { return of(window).rows.known() ? of(window).rows.value() : 1; }

Flow Flows::between(ir::NodeId input, ir::NodeId reader) {
  Flow flow = of(input).out;
  if (!shapes_[input].removes) flow.live = flow.inserts.ever();
  for (auto context = graph_[input].context; context; context = graph_.contexts[*context].parent) {
    // What a `Close` delivers has left its context, even if it leads back in.
    const bool closed = context == graph_[input].context && std::holds_alternative<ir::Close>(graph_[input].op);
    if (closed || !is_within(graph_, graph_[reader].context, *context)) flow = leaving(flow, *context);
  }
  return flow;
}

Flow Flows::into(ir::NodeId reader) {
  Flow sum;
  for (const ir::NodeId input : graph_[reader].inputs) {
    const Flow one = between(input, reader);
    sum = {merged(sum.inserts, one.inserts), merged(sum.removes, one.removes), merged(sum.deliveries, one.deliveries),
           merged(sum.ticks, one.ticks), sum.live + one.live};
  }
  return sum;
}

Flow Flows::leaving(Flow flow, ir::ContextId context) {
  bool closes = false;
  for (const ir::Node& node : graph_.nodes)
    closes |= node.context == context && std::holds_alternative<ir::Close>(node.op);
  // In one step a partition may close and another take its place, and over time any number may.
  const Limit open = partitions(context) * (closes ? 2 : 1);
  for (Count* count : {&flow.inserts, &flow.removes, &flow.deliveries, &flow.ticks}) {
    const Limit delivery = count->delivery;
    *count = *count * open;
    count->delivery = delivery;
    if (closes) count->per_second = count->per_second + (count->burst * Limit::none());
  }
  flow.live = closes ? Limit::none() : flow.live * open;
  return flow;
}

Limit Flows::lifetime_ms(ir::ContextId context) const {
  Limit shortest = Limit::none();
  for (const ir::Node& node : graph_.nodes) {
    if (node.context != context || !std::holds_alternative<ir::Close>(node.op)) continue;
    const auto* pattern = std::get_if<ir::Pattern>(&graph_[node.inputs.front()].op);
    const auto* timer = pattern != nullptr ? std::get_if<ir::term::Interval>(&pattern->terms.back().kind) : nullptr;
    if (timer != nullptr) shortest = least(shortest, highest(graph_, timer->period));
  }
  return shortest;
}

Limit Flows::partitions(ir::ContextId context) {
  if (partitions_[context]) return *partitions_[context];
  const ir::Context& scope = graph_.contexts[context];
  Limit open = scope.overlapping && scope.keys.empty() ? Limit::none() : 1;
  for (const ir::ColumnId key : scope.keys) open = open * values_.of(key).values;
  partitions_[context] = or_declared(open, declared(scope.statement).keys);
  if (open.value() > 1) {
    Limit opened = 1;
    for (const ir::NodeId id : graph_.nodes.ids()) {
      const auto* opener = std::get_if<ir::Open>(&graph_[id].op);
      if (opener != nullptr && opener->context == context)
        opened = opened + into(id).inserts.within(lifetime_ms(context));
    }
    partitions_[context] = or_declared(least(open, opened), declared(scope.statement).keys);
  }
  return *partitions_[context];
}

}  // namespace eplc::optimizer::bounds

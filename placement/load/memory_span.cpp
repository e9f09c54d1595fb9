#include "placement/load/memory_span.h"

#include <algorithm>

#include "placement/load/ancestors.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

constexpr MemorySpan kEndlessSpan{MemorySpan::kEndlessMs};

/// Of a period, or else of a count of rows.
MemorySpan span_by(const ir::Graph& graph, std::optional<ir::ExprId> period, std::optional<ir::ExprId> count) {
  const auto* literal = period || count ? std::get_if<ir::Literal>(&graph[period ? *period : *count].kind) : nullptr;
  const auto* amount = literal != nullptr ? std::get_if<std::int64_t>(&literal->value) : nullptr;
  if (amount == nullptr) return kEndlessSpan;
  return period ? MemorySpan{.ms = static_cast<double>(*amount)} : MemorySpan{.rows = static_cast<double>(*amount)};
}

/// Rows that are counted for each key may be of any age.
MemorySpan span_of_window(const ir::Graph& graph, const ir::Node& node, const ir::Window& window) {
  if (window.retention.empty() || window.retain_union) return kEndlessSpan;
  const ir::Retention& keep = window.retention.front();
  MemorySpan span = kEndlessSpan;
  if (const auto* last = std::get_if<ir::KeepLast>(&keep)) span = span_by(graph, {}, last->size);
  if (const auto* recent = std::get_if<ir::KeepRecent>(&keep)) span = span_by(graph, recent->period, {});
  if (const auto* batch = std::get_if<ir::KeepBatch>(&keep)) span = span_by(graph, batch->period, batch->size);
  return span.rows > 0 && (node.context || !window.group_by.empty()) ? kEndlessSpan : span;
}

bool has_window_before(const ir::Graph& graph, NodeId id) {
  return std::ranges::any_of(ancestors_of(graph, id), [&](NodeId before) {
    const auto* stream = std::get_if<ir::Stream>(&graph[before].op);
    return (stream != nullptr && stream->lane == ir::Stream::Lane::window_changes) ||
           (std::holds_alternative<ir::Window>(graph[before].op) && graph[before].statement == graph[id].statement);
  });
}

MemorySpan span_of_operator(const ir::Graph& graph, NodeId id) {
  const ir::Node& node = graph[id];
  if (const auto* window = std::get_if<ir::Window>(&node.op)) return span_of_window(graph, node, *window);
  if (const auto* pace = std::get_if<ir::Pace>(&node.op)) return span_by(graph, pace->period, pace->count);
  const auto* aggregate = std::get_if<ir::Aggregate>(&node.op);
  const bool never_forgets =
      aggregate != nullptr && aggregate->lifetime == ir::Aggregate::Lifetime::running && !has_window_before(graph, id);
  return never_forgets ? kEndlessSpan : MemorySpan{};
}

}  // namespace

MemorySpan memory_span_of(const ir::Graph& graph, const Estimated& estimates, const Drops& drops, NodeId sink) {
  double kept = 0;
  for (const std::uint32_t drop : drops.nearest[sink]) kept = std::max(kept, estimates[drops.all[drop].node].inserts);
  MemorySpan sum;
  for (const NodeId id : ancestors_of(graph, sink)) {
    if (drops.nearest[id].empty()) continue;
    const MemorySpan span = span_of_operator(graph, id);
    const double taken = estimates[graph[id].inputs.front()].inserts;
    sum.ms = std::min(sum.ms + span.ms, MemorySpan::kEndlessMs);
    if (taken > 0) sum.rows += span.rows * kept / taken;
  }
  return sum;
}

}  // namespace eplc::placement

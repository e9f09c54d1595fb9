#include "driver/history/horizon.h"

#include <algorithm>
#include <map>

#include "ir/analysis.h"

namespace eplc::driver {
namespace {

using Horizon = std::optional<core::Time>;

/// Whatever it cannot vouch for has no horizon, which costs time and never a row.
class HorizonFinder {
 public:
  explicit HorizonFinder(const ir::Graph& graph) : graph_(graph), shapes_(ir::shapes_of(graph)) {}

  /// Its own, and then the longest of those that it takes rows from or looks into.
  Horizon of(ir::NodeId id) {
    // While it is being worked out it has none, and that is what a cycle finds.
    if (const auto [known, is_new] = found_.try_emplace(id); !is_new) return known->second;
    const ir::Node& node = graph_[id];
    const ir::Effects effects = ir::effects_of(graph_, node.op);
    const Horizon own = effects.impure || node.context ? Horizon() : own_horizon(node);
    if (!own) return {};
    std::vector<ir::NodeId> earlier = node.inputs;
    earlier.insert(earlier.end(), effects.nodes.begin(), effects.nodes.end());
    core::Time longest = 0;
    for (const ir::NodeId other : earlier) {
      const Horizon horizon = of(other);
      if (!horizon) return {};
      longest = std::max(longest, *horizon);
    }
    return found_[id] = *own + longest;
  }

 private:
  Horizon own_horizon(const ir::Node& node) const {
    if (const auto* window = std::get_if<ir::Window>(&node.op)) return ir::is_table(node) ? 0 : window_horizon(*window);
    const auto* aggregate = std::get_if<ir::Aggregate>(&node.op);
    const auto* apply = std::get_if<ir::Apply>(&node.op);
    const bool adds_nothing =
        ir::is_one_of<ir::Source, ir::Sink, ir::Stream, ir::Filter, ir::Project, ir::Pick, ir::Arrange, ir::Join>(
            node.op) ||
        (aggregate != nullptr && forgets(node, *aggregate)) || (apply != nullptr && !apply->keeps_state) ||
        (ir::is_one_of<ir::Modify>(node.op) && is_loading(node));
    return adds_nothing ? Horizon(0) : Horizon();
  }

  Horizon constant(std::optional<ir::ExprId> period) const {
    const auto* literal = period ? std::get_if<ir::Literal>(&graph_[*period].kind) : nullptr;
    const auto* value = literal != nullptr ? std::get_if<std::int64_t>(&literal->value) : nullptr;
    return value != nullptr ? Horizon(*value) : Horizon();
  }

  /// A batch is delivered with the one before it. Without a reference point, its bounds go back to the very first row.
  Horizon window_horizon(const ir::Window& window) const {
    if (window.retention.size() != 1) return {};
    if (const auto* recent = std::get_if<ir::KeepRecent>(&window.retention.front()))
      return recent->timestamp ? Horizon() : constant(recent->period);
    const auto* batch = std::get_if<ir::KeepBatch>(&window.retention.front());
    if (batch == nullptr || !batch->reference || batch->size || batch->timestamp || batch->force_update ||
        !window.group_by.empty() || !constant(batch->period))
      return {};
    return 2 * constant(batch->period).value();
  }

  bool forgets(const ir::Node& node, const ir::Aggregate& aggregate) const {
    const auto remembers = [](const ir::AggregateResult& result) { return result.call.ever || result.call.host; };
    if (aggregate.keep_empty_groups || std::ranges::any_of(aggregate.results, remembers)) return false;
    // The groups of a batch come oldest first, and one may be as old as the run.
    const bool is_of_batches =
        aggregate.lifetime == ir::Aggregate::Lifetime::batch || shapes_[node.inputs.front()].batches;
    if (is_of_batches && !aggregate.keys.empty()) return false;
    return aggregate.lifetime != ir::Aggregate::Lifetime::running || takes_back_all(node);
  }

  /// Whether each row that comes to it is later removed, with the values that it had.
  bool takes_back_all(const ir::Node& node) const {
    if (!ir::effects_of(graph_, node.op).deterministic() || node.inputs.empty()) return false;
    return std::ranges::all_of(node.inputs, [&](ir::NodeId id) {
      const ir::Node& input = graph_[id];
      const auto* stream = std::get_if<ir::Stream>(&input.op);
      const bool passes_removals = ir::is_one_of<ir::Filter, ir::Project, ir::Join>(input.op) ||
                                   (stream != nullptr && stream->lane == ir::Stream::Lane::window_changes);
      return ir::is_one_of<ir::Window>(input.op) || (passes_removals && takes_back_all(input));
    });
  }

  /// A loaded table is whole from the start of any run.
  bool is_loading(const ir::Node& node) const {
    if (const auto* source = std::get_if<ir::Source>(&node.op)) return source->loading.has_value();
    return node.inputs.size() == 1 && is_loading(graph_[node.inputs[0]]);
  }

  const ir::Graph& graph_;
  const ir::Table<ir::NodeId, ir::Shape> shapes_;
  std::map<ir::NodeId, Horizon> found_;
};

}  // namespace

std::optional<core::Time> horizon_of(const ir::Graph& graph) {
  HorizonFinder finder(graph);
  core::Time longest = 0;
  for (const ir::NodeId id : graph.nodes.ids()) {
    const Horizon horizon = finder.of(id);
    if (!horizon) return {};
    longest = std::max(longest, *horizon);
  }
  return longest;
}

}  // namespace eplc::driver

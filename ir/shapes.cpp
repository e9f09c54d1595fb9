#include <algorithm>

#include "ir/analysis.h"

namespace eplc::ir {
namespace {

/// Whether an operator needs the removed rows of its input, given whether its own are `needed`.
struct NeedsRemoves {
  bool needed;

  bool operator()(const Source&) const { return false; }
  bool operator()(const Sink&) const { return true; }
  bool operator()(const Stream& stream) const { return needed && stream.lane == Stream::Lane::window_changes; }
  bool operator()(const Filter&) const { return needed; }
  bool operator()(const Project&) const { return needed; }
  bool operator()(const Apply&) const { return needed; }
  bool operator()(const Pick& pick) const { return pick.rows != Pick::Rows::inserted; }
  bool operator()(const Prior&) const { return needed; }
  bool operator()(const Window&) const { return false; }
  bool operator()(const Aggregate& aggregate) const { return aggregate.lifetime == Aggregate::Lifetime::running; }
  bool operator()(const Join&) const { return true; }
  bool operator()(const Match& match) const { return match.serial.has_value(); }
  bool operator()(const Pattern&) const { return false; }
  bool operator()(const Pace&) const { return true; }
  bool operator()(const Hold& hold) const { return needed || hold.repeat_on_removal; }
  bool operator()(const Throttle&) const { return needed; }
  bool operator()(const WarmUp&) const { return needed; }
  bool operator()(const Snapshot&) const { return true; }
  bool operator()(const Arrange&) const { return needed; }
  bool operator()(const SetVariables&) const { return false; }
  bool operator()(const Modify&) const { return false; }
  bool operator()(const Start&) const { return false; }
  bool operator()(const Open&) const { return false; }
  bool operator()(const Enter&) const { return needed; }
  bool operator()(const Close&) const { return false; }
  bool operator()(const Combine&) const { return false; }
  bool operator()(const Rank&) const { return needed; }
  bool operator()(const Shed&) const { return false; }
  bool operator()(const Send& send) const { return send.shape.removes; }
  bool operator()(const Receive&) const { return false; }
};

constexpr Shape kSingle;
constexpr Shape kInserts{.single = false};

/// What an operator delivers, given what its first input does.
struct ShapeOf {
  const Graph& graph;
  const Node& node;
  Shape in;
  bool any_input_removes;
  bool needed;
  bool modified;

  Shape operator()(const Source&) const { return kSingle; }
  Shape operator()(const Sink&) const { return kSingle; }
  Shape operator()(const Stream& stream) const {
    return stream.lane == Stream::Lane::window_changes ? passed() : kSingle;
  }
  Shape operator()(const Filter&) const { return passed(); }
  Shape operator()(const Project&) const { return passed(); }
  Shape operator()(const Apply&) const { return {false, passed().removes, passed().fifo, in.ticks}; }
  Shape operator()(const Pick&) const { return {.single = in.single, .ticks = in.ticks}; }
  Shape operator()(const Prior&) const { return passed(); }
  Shape operator()(const Pattern&) const { return kSingle; }
  Shape operator()(const Pace&) const { return {false, passed().removes, in.fifo, true}; }
  Shape operator()(const Hold&) const { return {false, passed().removes, false, false}; }
  Shape operator()(const Throttle&) const { return {in.single, passed().removes, false, false}; }
  Shape operator()(const WarmUp&) const { return {in.single, passed().removes, false, in.ticks}; }
  Shape operator()(const Snapshot&) const { return {.single = false, .ticks = true}; }
  Shape operator()(const Arrange&) const { return {in.single, passed().removes, false, in.ticks}; }
  Shape operator()(const SetVariables&) const { return {.single = in.single}; }
  Shape operator()(const Modify&) const { return kInserts; }
  Shape operator()(const Start&) const { return kSingle; }
  Shape operator()(const Open&) const { return kSingle; }
  Shape operator()(const Enter&) const { return passed(); }
  Shape operator()(const Close&) const { return kSingle; }
  Shape operator()(const Combine&) const { return kSingle; }
  Shape operator()(const Rank&) const { return passed(); }
  Shape operator()(const Shed&) const { return kSingle; }
  Shape operator()(const Send& send) const { return send.shape; }
  Shape operator()(const Receive& receive) const { return receive.shape; }

  Shape operator()(const Window& window) const {
    const bool removes =
        needed && !window.pass_through &&
        (modified ||
         any<KeepLast, KeepRecent, KeepUntil, KeepUntilQuiet, KeepUnique, KeepBest, KeepBatch, KeepWhile>(window) ||
         window.retention.size() > 1);
    const bool fifo = window.retention.size() == 1 && window.group_by.empty() && window.peeks.empty() && !modified &&
                      any<KeepLast, KeepRecent, KeepUntilQuiet, KeepBatch, KeepWhile>(window);
    return {in.single && !removes && !modified && std::ranges::none_of(window.retention, holds_batches), removes,
            fifo || !removes, false, is_lone_batch(window)};
  }

  Shape operator()(const Aggregate& aggregate) const {
    const bool plain = in.single && aggregate.sets.empty();
    const bool has_before = aggregate.lifetime != Aggregate::Lifetime::batch;
    const bool removes = needed && (aggregate.report == Aggregate::Report::each_row ? in.removes : has_before);
    return {plain && !removes, removes, !removes, in.ticks};
  }

  Shape operator()(const Join& join) const {
    const bool one_way = std::ranges::any_of(join.sides, &Join::Side::unidirectional);
    const bool removes = needed && any_input_removes && !one_way;
    return {false, removes, !removes, false};
  }

  Shape operator()(const Match& match) const {
    const bool one = in.single && !match.all_matches && !match.interval && match.skip == Match::Skip::past_last_row;
    return one ? kSingle : kInserts;
  }

  /// A row may be judged differently when it leaves if variables or other windows are read.
  Shape passed() const {
    Shape shape = in;
    shape.removes &= needed;
    shape.fifo = !shape.removes || (in.fifo && effects_of(graph, node.op).deterministic());
    return shape;
  }

  template <class... Kinds>
  static bool any(const Window& window) {
    return std::ranges::any_of(window.retention,
                               [](const Retention& keep) { return (std::holds_alternative<Kinds>(keep) || ...); });
  }
};

}  // namespace

Table<NodeId, Shape> shapes_of(const Graph& graph) {
  const std::vector<NodeId> ids = graph.nodes.ids();
  Table<NodeId, bool> needed(ids.size());
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    if (!std::visit(NeedsRemoves{needed[*id]}, graph[*id].op)) continue;
    for (const NodeId input : graph[*id].inputs) needed[input] = true;
  }
  const Table<NodeId, bool> modified = modified_windows(graph);
  Table<NodeId, Shape> shapes(ids.size());
  for (const NodeId id : ids) {
    const Node& node = graph[id];
    const Shape in = node.inputs.empty() ? kSingle : shapes[node.inputs.front()];
    const bool removes = std::ranges::any_of(node.inputs, [&](NodeId input) { return shapes[input].removes; });
    shapes[id] = std::visit(ShapeOf{graph, node, in, removes, needed[id], modified[id]}, node.op);
  }
  return shapes;
}

}  // namespace eplc::ir

#include "ir/partitioning.h"

#include <algorithm>

#include "ir/key_lineage.h"

namespace eplc::ir {
namespace {

using Obstacle = std::string_view;

constexpr Obstacle kSharedOutput = "its output clause is one for all keys";
constexpr Obstacle kSharedContext = "its context is not partitioned by the key";
constexpr Obstacle kOtherKeys = "it looks up rows of other keys";

Obstacle unless(bool apart, Obstacle obstacle) { return apart ? Obstacle() : obstacle; }

/// What an operator outside a keyed context shares among keys by its own state.
struct OwnObstacle {
  const Graph& graph;
  const KeyLineage& lineage;
  NodeId id;
  ColumnSet keys;
  bool after_timers;

  Obstacle operator()(const Source&) const { return {}; }
  Obstacle operator()(const Sink&) const { return {}; }
  Obstacle operator()(const Stream&) const { return {}; }
  Obstacle operator()(const Filter&) const { return {}; }
  Obstacle operator()(const Project&) const { return {}; }
  Obstacle operator()(const Pick&) const { return {}; }
  Obstacle operator()(const Apply& x) const { return unless(!x.keeps_state, "all keys share its '%state'"); }
  Obstacle operator()(const Rank&) const { return {}; }
  Obstacle operator()(const Shed&) const { return {}; }
  Obstacle operator()(const Send&) const { return {}; }
  Obstacle operator()(const Receive&) const { return {}; }
  Obstacle operator()(const Pace&) const { return kSharedOutput; }
  Obstacle operator()(const Hold&) const { return kSharedOutput; }
  Obstacle operator()(const WarmUp&) const { return kSharedOutput; }
  Obstacle operator()(const Snapshot&) const { return kSharedOutput; }
  Obstacle operator()(const Enter&) const { return kSharedContext; }
  Obstacle operator()(const Close&) const { return kSharedContext; }
  Obstacle operator()(const Start&) const { return "it happens once, and not for each key"; }
  Obstacle operator()(const SetVariables&) const { return "it sets a variable that all keys share"; }
  Obstacle operator()(const Arrange&) const { return unless(!after_timers, "it arranges rows of several keys"); }
  Obstacle operator()(const Open& open) const { return unless(lineage.separates_keys(open.context), kSharedContext); }

  Obstacle operator()(const Combine& combine) const {
    return unless(combine.steps_after > 0, "it merges the partial results of all keys");
  }
  Obstacle operator()(const Prior& prior) const {
    return unless(lineage.any_is_key(prior.partition_by, keys), "the row before may be of another key");
  }
  Obstacle operator()(const Match& match) const {
    return unless(lineage.any_is_key(match.partition_by, keys), "it is not partitioned by the key");
  }
  Obstacle operator()(const Pattern&) const {
    return unless(lineage.pattern_keys(id).has_value(),
                  "it does not start with 'every' event and tie each later one to that event's key");
  }
  Obstacle operator()(const Throttle& throttle) const {
    return unless((throttle.period || throttle.count) && lineage.any_is_key(throttle.keys, keys), kSharedOutput);
  }
  Obstacle operator()(const Modify& modify) const {
    return unless(lineage.equates(modify.where, lineage.stored(modify.window), keys), kOtherKeys);
  }

  Obstacle operator()(const Aggregate& aggregate) const {
    const bool of_one_event = aggregate.lifetime == Aggregate::Lifetime::delivery && !after_timers;
    return unless(of_one_event || !lineage.key_positions(id).empty(), "it is not grouped by the key");
  }

  Obstacle operator()(const Window& window) const {
    const ColumnSet& stored = lineage.stored(id);
    const auto judges_rows_alone = [&](const Retention& keep) {
      if (const auto* unique = std::get_if<KeepUnique>(&keep)) return lineage.any_is_key(unique->keys, stored);
      const auto* recent = std::get_if<KeepRecent>(&keep);
      return (recent != nullptr && !recent->timestamp) || std::holds_alternative<KeepUntil>(keep);
    };
    return unless(lineage.any_is_key(window.group_by, stored) ||
                      (window.peeks.empty() && std::ranges::all_of(window.retention, judges_rows_alone)),
                  "it is one window for all keys");
  }

  /// Every side must be tied to the first. `where` comes too late to tie a side of an outer join.
  Obstacle operator()(const Join& join) const {
    std::vector<ColumnSet> sides;
    auto input = graph[id].inputs.begin();
    for (const Join::Side& side : join.sides)
      sides.push_back(side.table ? lineage.stored(*side.table) : lineage.outputs()[*input++]);
    const bool inner = std::ranges::all_of(join.sides, [](auto& side) { return side.kind == Join::Kind::inner; });
    std::vector<std::size_t> tied{0};
    for (std::size_t next = 0; next < tied.size(); ++next) {
      for (std::size_t i = 1; i < sides.size(); ++i) {
        const auto ties = [&](std::optional<ExprId> on) { return lineage.equates(on, sides[i], sides[tied[next]]); };
        const bool is_tied = ties(join.sides[i].on) || (inner && (ties(join.where) || ties(join.sides[tied[next]].on)));
        if (is_tied && std::ranges::count(tied, i) == 0) tied.push_back(i);
      }
    }
    return unless(tied.size() == sides.size(), "it does not join on the key");
  }
};

class Partitioner {
 public:
  Partitioner(const Graph& graph, const SourceKeys& keys)
      : graph_(graph), lineage_(graph, keys), timed_(driven_by_timers(graph)) {
    for (const Node& node : graph.nodes) {
      const auto* pace = std::get_if<Pace>(&node.op);
      if (const auto* set = std::get_if<SetVariables>(&node.op)) note_assigned(set->assignments);
      if (pace != nullptr && pace->when) note_assigned(pace->when->then);
    }
  }

  Partitioning run() const {
    Partitioning result{lineage_.outputs()};
    for (const NodeId id : graph_.nodes.ids()) {
      const Obstacle own = own_obstacle(id);
      result.obstacles.add(own.empty() ? shared_obstacle(id) : own);
    }
    return result;
  }

 private:
  void note_assigned(const std::vector<std::pair<VariableId, ExprId>>& assignments) {
    for (const auto& [variable, value] : assignments) assigned_.insert(variable);
  }

  Obstacle own_obstacle(NodeId id) const {
    const Node& node = graph_[id];
    if (lineage_.separates_keys(node.context)) return {};
    if (node.context) return kSharedContext;
    const bool after_timers = std::ranges::any_of(node.inputs, [&](NodeId input) -> bool { return timed_[input]; });
    return std::visit(OwnObstacle{graph_, lineage_, id, lineage_.in_scope(id), after_timers}, node.op);
  }

  /// What it shares with other operators.
  Obstacle shared_obstacle(NodeId id) const {
    const Op& op = graph_[id].op;
    if (std::holds_alternative<Source>(op)) return {};
    const Effects effects = effects_of(graph_, op);
    if (effects.impure) return "it calls a host function that is not pure";
    if (!std::ranges::all_of(effects.variables, [&](VariableId variable) { return is_private(variable); }))
      return "it uses a variable that all keys share";
    const auto* join = std::get_if<Join>(&op);
    const auto* modify = std::get_if<Modify>(&op);
    const auto is_outside = [&](NodeId other) { return graph_[id].context && !is_in_keyed_context(other); };
    if ((join != nullptr || modify != nullptr) && std::ranges::any_of(effects.nodes, is_outside)) return kOtherKeys;
    const auto stays_with_key = [&](ExprId expr) { return reads_own_key(expr, lineage_.in_scope(id)); };
    return unless(effects.nodes.empty() || std::ranges::all_of(subexpressions(graph_, exprs_of(op)), stays_with_key),
                  kOtherKeys);
  }

  bool is_in_keyed_context(NodeId id) const { return lineage_.separates_keys(graph_[id].context); }

  /// One that no statement sets is the same in every copy.
  bool is_private(VariableId id) const {
    const Variable& variable = graph_.variables[id];
    return lineage_.separates_keys(variable.context) ||
           (!assigned_.contains(id) && effects_of(graph_, {variable.initial}).deterministic());
  }

  bool reads_own_key(ExprId expr, ColumnSet keys) const {
    if (const auto* group = std::get_if<GroupValue>(&graph_[expr].kind)) {
      const auto is_key = [&](std::size_t position) { return lineage_.is_key(group->keys[position], keys); };
      return is_in_keyed_context(group->aggregate) ||
             std::ranges::any_of(lineage_.key_positions(group->aggregate), is_key);
    }
    const auto* fold = std::get_if<Fold>(&graph_[expr].kind);
    const auto* rows = fold != nullptr ? std::get_if<WindowRows>(&fold->over) : nullptr;
    if (rows == nullptr || is_in_keyed_context(rows->window)) return true;
    for (const ColumnId hidden : stored_columns(graph_, rows->window)) keys.erase(hidden);
    return lineage_.equates(fold->call.filter, lineage_.stored(rows->window), keys);
  }

  const Graph& graph_;
  KeyLineage lineage_;
  Table<NodeId, bool> timed_;
  std::set<VariableId> assigned_;
};

SourceKeys fields_named(const Graph& graph, const std::string& name) {
  SourceKeys keys;
  for (const NodeId id : graph.nodes.ids()) {
    if (!std::holds_alternative<Source>(graph[id].op)) continue;
    const auto is_it = [&](ColumnId column) { return graph[column].name == name && !graph[column].type.list; };
    if (const auto key = std::ranges::find_if(graph[id].output, is_it); key != graph[id].output.end()) keys[id] = *key;
  }
  return keys;
}

}  // namespace

bool Partitioning::is_complete() const { return std::ranges::all_of(obstacles, &std::string_view::empty); }

Partitioning partition_by(const Graph& graph, const SourceKeys& keys) { return Partitioner(graph, keys).run(); }

std::optional<SourceKeys> find_partition_keys(const Graph& graph) {
  if (partition_by(graph, {}).is_complete()) return SourceKeys();
  const auto first = std::ranges::find_if(
      graph.nodes, [](const Node& node) { return std::holds_alternative<Source>(node.op) && !node.output.empty(); });
  if (first == graph.nodes.end()) return std::nullopt;
  for (const ColumnId column : first->output) {
    SourceKeys keys = fields_named(graph, graph[column].name);
    if (partition_by(graph, keys).is_complete()) return keys;
  }
  return std::nullopt;
}

}  // namespace eplc::ir

#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/rewrites.h"
#include "optimizer/twins.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

bool keeps_no_state(const Op& op) { return is_rowwise(op) || is_one_of<Arrange, Sink, Stream>(op); }

bool computes_nothing(const Graph& graph, const Op& op) {
  const auto* project = std::get_if<Project>(&op);
  return project != nullptr && std::ranges::all_of(project->columns, [&](const Assignment& assignment) {
           return as_column(graph, assignment.value).has_value();
         });
}

/// Goes from the outputs towards the sources, so that the longest common part is found first.
class Sharer {
 public:
  Sharer(Graph& graph, Table<NodeId, std::optional<Twin>> twins)
      : graph_(graph),
        twins_(std::move(twins)),
        consumers_(consumers_of(graph)),
        shapes_(shapes_of(graph)),
        order_matters_(order_matters(graph)),
        gone_(graph.nodes.size()) {}

  Graph run() {
    const std::vector<NodeId> ids = graph_.nodes.ids();
    for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
      if (!twins_[*id]) continue;
      gone_[*id] = readers_of(*id).empty();
      if (!gone_[*id] && can_share(*id)) share(*id);
    }
    GraphEdit edit(graph_);
    for (const auto& [id, columns] : widened_) keep_readers_narrow(edit, id, columns);
    return edit.finish();
  }

 private:
  std::vector<NodeId> readers_of(NodeId id) const {
    std::vector<NodeId> readers = consumers_[id];
    std::erase_if(readers, [&](NodeId reader) -> bool { return gone_[reader]; });
    return readers;
  }

  /// Of the operator, or of one that leads to it within its statement.
  bool has_state_so_far(NodeId id) const {
    return !keeps_no_state(graph_[id].op) || std::ranges::any_of(graph_[id].inputs, [&](NodeId input) {
      return twins_[input] && has_state_so_far(input);
    });
  }

  bool has_state_later(NodeId id) const {
    return std::ranges::any_of(consumers_[id], [&](NodeId reader) {
      return !keeps_no_state(graph_[reader].op) || (!is_one_of<Stream>(graph_[reader].op) && has_state_later(reader));
    });
  }

  /// State is saved by statement, so a statement must not keep some of its own and borrow the rest.
  bool can_share(NodeId id) const {
    const Twin& twin = *twins_[id];
    if (computes_nothing(graph_, graph_[id].op) || shapes_[id].removes != shapes_[twin.node].removes) return false;
    if (std::ranges::any_of(readers_of(id), [&](NodeId reader) -> bool { return order_matters_[reader]; }))
      return false;
    if (has_state_so_far(id) && has_state_later(id)) return false;
    return std::ranges::all_of(graph_[id].output,
                               [&](ColumnId column) { return can_deliver(twin.node, twin.name_for(column)); });
  }

  bool defines(NodeId id, ColumnId column) const { return has(columns_defined(graph_, graph_[id].op), column); }

  bool can_deliver(NodeId id, ColumnId column) const {
    if (has(graph_[id].output, column)) return true;
    return is_one_of<Filter, Project, Pick>(graph_[id].op) &&
           (defines(id, column) || can_deliver(graph_[id].inputs.front(), column));
  }

  void deliver(NodeId id, ColumnId column) {
    if (has(graph_[id].output, column)) return;
    widened_.try_emplace(id, graph_[id].output);
    graph_.nodes[id].output.push_back(column);
    if (!defines(id, column)) deliver(graph_[id].inputs.front(), column);
  }

  /// It becomes a projection that renames the columns of its twin.
  void share(NodeId id) {
    const Twin& twin = *twins_[id];
    Project renaming;
    for (const ColumnId column : Schema(graph_[id].output)) {
      const ColumnId theirs = twin.name_for(column);
      deliver(twin.node, theirs);
      if (theirs != column) renaming.columns.push_back({column, make_column(graph_, theirs, graph_[id].where)});
    }
    graph_.nodes[id].op = std::move(renaming);
    graph_.nodes[id].inputs = {twin.node};
    gone_[id] = true;
  }

  /// What an operator stores, and so the form of its saved state, follows its input.
  void keep_readers_narrow(GraphEdit& edit, NodeId id, const Schema& columns) {
    for (const NodeId reader : consumers_[id]) {
      if (is_one_of<Filter, Project, Pick, Sink>(graph_[reader].op)) continue;
      for (std::size_t input = 0; input < graph_[reader].inputs.size(); ++input) {
        if (graph_[reader].inputs[input] == id) edit.insert_before(reader, input, Project{}, columns, graph_[id].where);
      }
    }
  }

  Graph& graph_;
  Table<NodeId, std::optional<Twin>> twins_;
  Consumers consumers_;
  Table<NodeId, Shape> shapes_;
  Table<NodeId, bool> order_matters_;
  /// It no longer reads its inputs.
  Table<NodeId, bool> gone_;
  /// The outputs that operators had before they were given more columns.
  std::map<NodeId, Schema> widened_;
};

}  // namespace

Graph share_common_work(Graph graph) {
  auto twins = find_twins(graph);
  const auto is_worth_it = [&](NodeId id) { return twins[id] && !computes_nothing(graph, graph[id].op); };
  if (std::ranges::none_of(graph.nodes.ids(), is_worth_it)) return graph;
  return merge_projections(remove_identities(remove_dead(Sharer(graph, std::move(twins)).run())));
}

}  // namespace eplc::optimizer

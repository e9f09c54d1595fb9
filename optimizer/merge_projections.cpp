#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// A projection's assignments, and one for each column that it passes on.
std::vector<Assignment> all_outputs(Graph& graph, NodeId id) {
  std::vector<Assignment> outputs = as<Project>(graph, id)->columns;
  const Schema defined = columns_defined(graph, graph[id].op);
  for (const ColumnId column : graph[id].output) {
    if (!has(defined, column)) outputs.push_back({column, make_column(graph, column, graph[id].where)});
  }
  return outputs;
}

/// Whether what the first computes is at most renamed by the second, so that nothing would be computed twice.
bool only_renames(const Graph& graph, const Project& first, const std::vector<Assignment>& second) {
  std::map<ColumnId, std::vector<ExprId>> uses;
  for (const Assignment& output : second) {
    for (const ColumnId column : ir::columns_read(graph, output.value)) uses[column].push_back(output.value);
  }
  return std::ranges::all_of(first.columns, [&](const Assignment& computed) {
    const std::vector<ExprId>& own = uses[computed.column];
    return as_column(graph, computed.value) || (own.size() == 1 && as_column(graph, own.front()));
  });
}

/// Leaves `second` as an identity.
void merge(Graph& graph, NodeId first, NodeId second) {
  const Project inner = *as<Project>(graph, first);
  const std::vector<Assignment> outputs = all_outputs(graph, second);
  if (must_evaluate(graph, exprs_of(inner)) || !can_move(graph, exprs_of(graph[second].op)) ||
      !only_renames(graph, inner, outputs)) {
    return;
  }
  Definitions definitions;
  for (const auto& [column, value] : inner.columns) definitions[column] = value;
  Project both;
  for (const auto& [column, value] : outputs) {
    const ExprId merged = substitute(graph, value, definitions);
    if (as_column(graph, merged) != column) both.columns.push_back({column, merged});
  }
  graph.nodes[first].op = both;
  graph.nodes[first].output = graph[second].output;
  graph.nodes[second].op = Project{};
}

/// The nodes from `id` to the sink that alone receives its rows, with at most a `Pick` between; else none.
std::vector<NodeId> way_to_sink(const Graph& graph, const Consumers& consumers, NodeId id) {
  std::vector<NodeId> way{id};
  while (consumers[way.back()].size() == 1) {
    way.push_back(consumers[way.back()].front());
    if (is_one_of<Sink>(graph[way.back()].op)) return way;
    if (!is_one_of<Pick>(graph[way.back()].op)) break;
  }
  return {};
}

/// A sink names its own fields, so a projection before it need not rename any.
void merge_into_sink(Graph& graph, const std::vector<NodeId>& way) {
  std::map<ColumnId, ColumnId> originals;
  ColumnSet distinct;
  for (const auto& [column, value] : all_outputs(graph, way.front())) {
    const std::optional<ColumnId> original = as_column(graph, value);
    if (!original || !distinct.insert(*original).second) return;
    originals[column] = *original;
  }
  const auto rename = [&](ColumnId& column) { column = originals.contains(column) ? originals.at(column) : column; };
  for (const NodeId id : way) std::ranges::for_each(graph.nodes[id].output, rename);
  for (Field& field : std::get<Sink>(graph.nodes[way.back()].op).fields) rename(field.column);
  graph.nodes[way.front()].op = Project{};
}

}  // namespace

Graph merge_projections(Graph graph) {
  const Consumers consumers = consumers_of(graph);
  const std::vector<NodeId> ids = graph.nodes.ids();
  // From the last, so that a run of them gathers in its first.
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    if (!is_one_of<Project>(graph[*id].op)) continue;
    if (const auto way = way_to_sink(graph, consumers, *id); !way.empty()) merge_into_sink(graph, way);
    const NodeId input = graph[*id].inputs.front();
    if (is_one_of<Project>(graph[input].op) && consumers[input].size() == 1) merge(graph, input, *id);
  }
  return graph;
}

}  // namespace eplc::optimizer

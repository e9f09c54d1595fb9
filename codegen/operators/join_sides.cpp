#include "codegen/operators/join_sides.h"

#include <algorithm>

#include "codegen/lookup.h"
#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

/// Whether the join settles between any two rows of this node.
bool comes_row_by_row(const Program& program, ir::NodeId id) {
  while (ir::is_one_of<ir::Filter, ir::Project>(program.graph[id].op)) id = program.graph[id].inputs.front();
  return ir::is_one_of<ir::Source, ir::Stream, ir::Enter, ir::Receive>(program.graph[id].op) &&
         program.shapes[id].single;
}

bool is_unique_on_join_keys(const Program& program, const ir::Join& join, ir::NodeId id) {
  const ir::Graph& graph = program.graph;
  const auto& window = std::get<ir::Window>(graph[id].op);
  const auto* unique = window.retention.size() == 1 ? std::get_if<ir::KeepUnique>(&window.retention.front()) : nullptr;
  if (unique == nullptr || unique->clash != ir::KeepUnique::Clash::replace || !window.group_by.empty() ||
      !window.peeks.empty() || program.effects.nodes.contains(id) || program.consumers[id].size() != 1) {
    return false;
  }
  if (join.sides.size() != 2 || join.sides[0].table || join.sides[1].table) return false;
  std::vector<ir::ExprId> conditions = is_inner(join) ? conditions_of(graph, join) : std::vector<ir::ExprId>();
  if (!is_inner(join) && join.sides[1].on) conditions.push_back(*join.sides[1].on);
  const auto keys = plain_columns(graph, unique->keys);
  return keys && !keys->empty() &&
         keys == plain_columns(graph, equalities_in(graph, conditions, graph[id].output).stored);
}

}  // namespace

bool is_inner(const ir::Join& join) {
  return std::ranges::all_of(join.sides, [](const ir::Join::Side& side) { return side.kind == ir::Join::Kind::inner; });
}

std::vector<ir::ExprId> conditions_of(const ir::Graph& graph, const ir::Join& join) {
  std::vector<ir::ExprId> conditions;
  const auto add = [&](std::optional<ir::ExprId> condition) {
    if (condition) std::ranges::copy(ir::conjuncts(graph, *condition), std::back_inserter(conditions));
  };
  for (const ir::Join::Side& side : join.sides) add(side.on);
  add(join.where);
  return conditions;
}

Upkeep upkeep_of(const Program& program, ir::NodeId join, std::size_t port) {
  const ir::Graph& graph = program.graph;
  const auto& op = std::get<ir::Join>(graph[join].op);
  std::vector<ir::Join::Side> fed = op.sides;
  std::erase_if(fed, [](const ir::Join::Side& side) { return side.table.has_value(); });
  const ir::NodeId input = graph[join].inputs[port];
  if (program.shapes[join].removes || fed[port].unidirectional) return Upkeep::gathered;
  if (comes_row_by_row(program, input)) return Upkeep::at_once;
  if (!ir::is_one_of<ir::Window>(graph[input].op) || ir::is_table(graph[input]) ||
      !comes_row_by_row(program, graph[input].inputs.front())) {
    return Upkeep::gathered;
  }
  if (is_ring(program, input)) return Upkeep::at_once;
  return is_unique_on_join_keys(program, op, input) ? Upkeep::by_key : Upkeep::gathered;
}

bool is_kept_by_join(const Program& program, ir::NodeId window) {
  if (program.consumers[window].size() != 1) return false;
  const ir::NodeId reader = program.consumers[window].front();
  const std::vector<ir::NodeId>& inputs = program.graph[reader].inputs;
  return ir::is_one_of<ir::Join>(program.graph[reader].op) &&
         upkeep_of(program, reader, std::ranges::find(inputs, window) - inputs.begin()) == Upkeep::by_key;
}

}  // namespace eplc::codegen

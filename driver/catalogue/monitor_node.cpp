#include "driver/catalogue/monitor_node.h"

#include <algorithm>

#include "driver/plan.h"
#include "ir/hash.h"
#include "optimizer/optimizer.h"
#include "placement/system/setting.h"

namespace eplc::driver {
namespace {

template <class Op>
bool has_one_named(const ir::Graph& graph, const std::string& name) {
  return std::ranges::any_of(graph.nodes, [&](const ir::Node& node) {
    const auto* op = std::get_if<Op>(&node.op);
    return op != nullptr && op->name == name;
  });
}

void add_outlet(ir::Graph& graph, const frontend::DeadEnd& end) {
  const ir::Span where = graph[end.stream].where;
  const std::uint64_t fingerprint = ir::stable_hash("to the catalogue: " + end.name);
  const ir::StatementId statement = graph.statements.add({end.name, where, fingerprint});
  graph.nodes.add({ir::Sink{end.name, end.fields}, {end.stream}, {}, where, statement});
}

void flow_to_catalogue(Program& program, placement::System& system) {
  if (!system.catalogue) return;
  ir::Graph graph = program.written ? written_graph(program) : program.graph;
  for (const frontend::DeadEnd& end : program.survey.dead_ends) {
    if (std::ranges::count(program.borrowed, graph[end.stream].where.file) > 0) continue;
    if (!has_one_named<ir::Sink>(graph, end.name)) add_outlet(graph, end);
    std::optional<placement::DeviceId>& to = placement::entry_named(system.outputs, end.name).to;
    if (!to) to = system.catalogue;
  }
  std::optional<placement::DeviceId>& otherwise = placement::entry_named(system.outputs, placement::kDefaultEntry).to;
  if (!otherwise) otherwise = system.catalogue;
  program.graph = program.written ? optimizer::optimize(graph) : graph;
  if (program.written) program.written = std::move(graph);
}

void forget_others_names(const Program& program, placement::System& system) {
  const auto is_catalogued = [&](const std::string& name) {
    return std::ranges::any_of(program.catalogued,
                               [&](const std::string& one) { return name == one || name == one + ir::kKeptSuffix; });
  };
  std::erase_if(system.sources, [&](const auto& entry) {
    return is_catalogued(entry.name) && !has_one_named<ir::Source>(program.graph, entry.name);
  });
  std::erase_if(system.outputs, [&](const auto& entry) {
    return is_catalogued(entry.name) && !has_one_named<ir::Sink>(program.graph, entry.name);
  });
}

}  // namespace

void fit_to_catalogue(Program& program, placement::System& system) {
  flow_to_catalogue(program, system);
  forget_others_names(program, system);
}

}  // namespace eplc::driver

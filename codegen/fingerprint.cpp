#include "codegen/fingerprint.h"

#include "ir/hash.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

/// Release 0.1 counted the columns that pass through any operator, so that one statement's state could be lost when
/// another began to read a column.
enum class Counted : std::uint8_t { stored_columns, all_columns };

/// Whether its saved state has no whole input rows, but only what its own expressions make of them.
bool stores_no_input(const ir::Op& op) {
  const auto* window = std::get_if<ir::Window>(&op);
  return (window != nullptr && window->pass_through) ||
         ir::is_one_of<ir::Aggregate, ir::Apply, ir::Match, ir::Pattern, ir::Prior, ir::Pace, ir::WarmUp, ir::Throttle>(
             op);
}

std::string layout_of(const Program& program, ir::NodeId id, Counted counted) {
  const ir::Graph& graph = program.graph;
  const auto columns = [&](const ir::Schema& schema) {
    std::string text;
    for (const ir::ColumnId column : schema)
      text += fmt::format("{} {},", quoted(graph[column].name), ir::to_string(graph[column].type));
    return text;
  };
  std::string text = fmt::format("{:x} {} {} ", graph.statements[graph[id].statement].fingerprint,
                                 ir::kind_name(graph[id].op), program.shapes[id].removes);
  for (const ir::NodeId input : graph[id].inputs) {
    const bool passes = counted == Counted::stored_columns && stores_no_input(graph[id].op);
    text += fmt::format("({}) {} {} ", passes ? "" : columns(graph[input].output), program.shapes[input].removes,
                        program.shapes[input].fifo);
  }
  for (const IndexRequest& index : program.indexes.contains(program.names[id]) ? program.indexes.at(program.names[id])
                                                                               : std::vector<IndexRequest>{}) {
    text += index.text;
  }
  return text +
         fmt::format("({}) {};", columns(ir::columns_defined(graph, graph[id].op)), program.effects.nodes.contains(id));
}

ir::Table<ir::StatementId, std::uint64_t> fingerprints_of(const Program& program, Counted counted) {
  const ir::Graph& graph = program.graph;
  std::set<std::string> stateful;
  for (const Member& member : program.members) {
    if (member.saved) stateful.insert(member.name);
  }
  ir::Table<ir::StatementId, std::string> layouts;
  for (const ir::Statement& statement : graph.statements) layouts.add(fmt::format("{:x};", statement.fingerprint));
  for (const ir::NodeId id : graph.nodes.ids()) {
    const auto member = stateful.lower_bound(program.names[id]);
    if (member == stateful.end() || !member->starts_with(program.names[id])) continue;
    const std::vector<ir::ContextId> levels = program.levels(graph[id].context);
    layouts[levels.empty() ? graph[id].statement : graph.contexts[levels.front()].statement] +=
        layout_of(program, id, counted);
  }
  ir::Table<ir::StatementId, std::uint64_t> fingerprints;
  std::set<std::uint64_t> taken;
  for (const std::string& layout : layouts) {
    std::uint64_t fingerprint = ir::stable_hash(layout);
    while (!taken.insert(fingerprint).second) ++fingerprint;
    fingerprints.add(fingerprint);
  }
  return fingerprints;
}

}  // namespace

ir::Table<ir::StatementId, std::uint64_t> state_fingerprints(const Program& program) {
  return fingerprints_of(program, Counted::stored_columns);
}

ir::Table<ir::StatementId, std::string> fingerprint_literals(const Program& program) {
  const auto current = state_fingerprints(program);
  const auto former = fingerprints_of(program, Counted::all_columns);
  ir::Table<ir::StatementId, std::string> literals;
  for (const ir::StatementId id : current.ids()) {
    literals.add(current[id] == former[id] ? fmt::format("{:#x}U", current[id])
                                           : fmt::format("Fingerprint({:#x}U, {:#x}U)", current[id], former[id]));
  }
  return literals;
}

std::map<ir::StatementId, std::uint64_t> saved_states(const Program& program) {
  const ir::Table<ir::StatementId, std::uint64_t> fingerprints = state_fingerprints(program);
  std::map<ir::StatementId, std::uint64_t> saved;
  for (const Member& member : program.members) {
    if (!member.scope && member.saved) saved[member.statement] = fingerprints[member.statement];
  }
  return saved;
}

}  // namespace eplc::codegen

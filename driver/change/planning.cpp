#include "driver/change/planning.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/exit.h"
#include "driver/plan.h"
#include "ir/analysis.h"
#include "optimizer/optimizer.h"
#include "placement/lock/keeping.h"

namespace eplc::driver {
namespace {

/// What a plan keeps besides its operators' places, from the most to the least.
enum class Kept : std::uint8_t { all_links, fixed_nodes, nothing };

void loosen(placement::Lock& lock, const Layout& running, Kept kept) {
  for (const auto& [name, node] : running.nodes) {
    if (!node.fixed.empty() && kept != Kept::nothing) lock.closed.insert(name);
  }
  for (auto& [name, link] : lock.links)
    link.is_open = kept != Kept::all_links && !lock.closed.contains(link.from) && !lock.closed.contains(link.to);
}

/// A node goes on reading a stream that has lost its last reader.
void keep_sources(ir::Graph& graph, const std::set<std::string>& running) {
  for (ir::Node& node : graph.nodes) {
    if (auto* source = std::get_if<ir::Source>(&node.op)) source->optional &= !running.contains(source->name);
  }
}

/// The statement from which an operator of a new one gets removed rows, of which it may not have seen the insertion.
std::optional<std::string> earlier_remover(const ir::Graph& graph, const ir::Table<ir::NodeId, ir::Shape>& shapes,
                                           const std::vector<bool>& is_new, const std::vector<std::string>& names,
                                           ir::NodeId id) {
  for (const ir::NodeId input : graph[id].inputs) {
    if (!shapes[input].removes) continue;
    const std::size_t statement = ir::index(graph[input].statement);
    if (!is_new[statement]) return names[statement];
    if (auto found = earlier_remover(graph, shapes, is_new, names, input)) return found;
  }
  return std::nullopt;
}

std::optional<std::string> find_late_reader(const Program& next, const Layout& before) {
  const std::vector<std::string> names = placement::statement_names(next.graph, next.sources);
  const auto shapes = ir::shapes_of(next.graph);
  std::vector<bool> is_new;
  for (const std::string& name : names) is_new.push_back(!before.statements.contains(name));
  for (const ir::NodeId id : next.graph.nodes.ids()) {
    const std::size_t statement = ir::index(next.graph[id].statement);
    if (!is_new[statement] || !ir::is_one_of<ir::Aggregate, ir::Join>(next.graph[id].op)) continue;
    if (const auto window = earlier_remover(next.graph, shapes, is_new, names, id))
      return fmt::format("{} would see rows leave {} that it has not seen come", names[statement], *window);
  }
  return std::nullopt;
}

/// Once a stream has one reader left, that one's condition can move before a window that holds rows which fail it.
std::optional<std::string> find_passed_filter(const Layout& before, const Layout& after) {
  if (after.statements.size() >= before.statements.size()) return std::nullopt;
  for (const auto& [name, node] : after.nodes) {
    for (const auto& [fingerprint, statement] : node.states) {
      if (before.statements.contains(statement) && after.statements.contains(statement) &&
          after.statements.at(statement) > before.statements.at(statement))
        return fmt::format("{} holds rows that a condition would then no longer stop", statement);
    }
  }
  return std::nullopt;
}

}  // namespace

void keep_statements_apart(Program& program) {
  if (program.written) program.graph = optimizer::optimize_apart(*std::exchange(program.written, std::nullopt));
}

placement::Plan plan_change(Program& next, const Layout& running, SystemOptions options,
                            const std::optional<placement::Move>& move) {
  keep_sources(next.graph, running.all(&Layout::Node::inputs));
  for (const Kept kept : {Kept::all_links, Kept::fixed_nodes, Kept::nothing}) try {
      options.amend_lock = [&](placement::Lock& lock) {
        loosen(lock, running, kept);
        lock.move = move;
      };
      placement::Plan plan = plan_program(next, options);
      if (plan.history.ms > 0) throw Failure(Exit::fault, "nodes that keep a history cannot change while they run");
      // The running programs have none of them, and a program that is started later must not expect them to.
      plan.alternatives.clear();
      return plan;
    } catch (const Failure& failure) {
      if (failure.status != Exit::infeasible || kept == Kept::nothing) throw;
    }
  throw ir::Bug("no plan and no failure");
}

std::map<std::string, ir::Span> find_unkept(const Program& running, const Layout& before, const Program& next,
                                            const Layout& after) {
  std::set<std::string> lacking;
  for (const auto& [name, node] : after.nodes) {
    for (const auto& [fingerprint, statement] : node.states) {
      if (!before.nodes.contains(name) || !before.nodes.at(name).states.contains(fingerprint))
        lacking.insert(statement);
    }
  }
  const std::vector<std::string> names = placement::statement_names(next.graph, next.sources);
  std::map<std::string, ir::Span> unkept;
  for (const ir::StatementId id : next.graph.statements.ids()) {
    const ir::Statement& statement = next.graph.statements[id];
    if (lacking.contains(names[ir::index(id)]) &&
        std::ranges::count(running.graph.statements, statement.fingerprint, &ir::Statement::fingerprint) > 0)
      unkept.emplace(names[ir::index(id)], statement.where);
  }
  return unkept;
}

std::optional<std::string> find_hazard(const Program& next, const Layout& before, const Layout& after) {
  if (after.anchors > 0 && after.anchors < before.anchors) return "the fleet's batches would be numbered anew";
  const std::optional<std::string> late_reader = find_late_reader(next, before);
  return late_reader ? late_reader : find_passed_filter(before, after);
}

}  // namespace eplc::driver

#include "placement/model/secrets.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/walk.h"
#include "placement/system/record.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

/// What of an edge depends on the field.
struct Taint {
  bool rows = false;
  ir::ColumnSet columns;

  bool any() const { return rows || !columns.empty(); }
  bool operator==(const Taint&) const = default;
};

const std::string* result_name(const ir::Op& op) {
  if (const auto* sink = std::get_if<ir::Sink>(&op)) return &sink->name;
  const auto* stream = std::get_if<ir::Stream>(&op);
  return stream != nullptr ? &stream->name : nullptr;
}

class Tracer {
 public:
  Tracer(const Problem& problem, const Secret& secret, ir::ColumnSet field)
      : problem_(problem),
        graph_(problem.graph),
        secret_(secret),
        field_(std::move(field)),
        consumers_(ir::consumers_of(graph_)),
        taints_(graph_.nodes.size()) {}

  ir::Table<NodeId, bool> run() {
    for (const Unit& unit : problem_.units) trace(unit);
    ir::Table<NodeId, bool> reveals;
    for (const Taint& taint : taints_) reveals.add(taint.any());
    return reveals;
  }

 private:
  /// The operators of a unit may share state or feed each other, so what one of them reads, all are taken to know.
  void trace(const Unit& unit) {
    Taint known;
    for (bool changed = true; changed;) {
      const Taint before = known;
      changed = false;
      for (const NodeId id : unit.nodes) {
        const Taint taint = unless_released(id, output_of(id, known, unit.nodes.size() > 1));
        changed |= std::exchange(taints_[id], taint) != taint;
      }
      changed |= known != before;
    }
  }

  Taint output_of(NodeId id, Taint& known, bool shares) const {
    const ir::Node& node = graph_[id];
    if (std::holds_alternative<ir::Source>(node.op)) known.columns.insert(field_.begin(), field_.end());
    for (const NodeId input : node.inputs) {
      known.rows |= taints_[input].rows;
      known.columns.insert(taints_[input].columns.begin(), taints_[input].columns.end());
    }
    if (const auto* project = std::get_if<ir::Project>(&node.op); project != nullptr && !shares) {
      for (const ir::Assignment& assignment : project->columns) {
        if (reads({assignment.value}, known)) known.columns.insert(assignment.column);
      }
    } else {
      // A step of a split aggregate reads all its columns, without expressions.
      known.rows |= reads(ir::exprs_of(node.op), known) || (ir::is_one_of<ir::Combine>(node.op) && known.any());
    }
    Taint taint{known.rows};
    for (const ir::ColumnId column : node.output) {
      if (known.columns.contains(column)) taint.columns.insert(column);
    }
    return taint;
  }

  bool reads(const std::vector<ir::ExprId>& roots, const Taint& known) const {
    return std::ranges::any_of(ir::subexpressions(graph_, roots), [&](ir::ExprId id) {
      const auto* reference = std::get_if<ir::ColumnRef>(&graph_[id].kind);
      return reference != nullptr && known.columns.contains(reference->column);
    });
  }

  bool is_released(NodeId id) const {
    const std::string* name = result_name(graph_[id].op);
    return name != nullptr && std::ranges::find(secret_.releases, *name, &Word::name) != secret_.releases.end();
  }

  bool shows(NodeId result, ir::ColumnId column) const {
    const auto* sink = std::get_if<ir::Sink>(&graph_[result].op);
    return sink == nullptr || std::ranges::find(sink->fields, column, &ir::Field::column) != sink->fields.end();
  }

  /// The edge into a released result is released too, unless it holds more of the field than the result shows.
  Taint unless_released(NodeId id, const Taint& taint) const {
    const auto releases = [&](NodeId result) {
      return is_released(result) &&
             std::ranges::all_of(taint.columns, [&](ir::ColumnId column) { return shows(result, column); });
    };
    return releases(id) || std::ranges::any_of(consumers_[id], releases) ? Taint{} : taint;
  }

  const Problem& problem_;
  const ir::Graph& graph_;
  const Secret& secret_;
  ir::ColumnSet field_;
  ir::Consumers consumers_;
  ir::Table<NodeId, Taint> taints_;
};

void check_releases(const ir::Graph& graph, const Secret& secret, ir::Diagnostics& diagnostics) {
  std::set<std::string> results;
  for (const ir::Statement& statement : graph.statements) results.insert(statement.name);
  for (const ir::Node& node : graph.nodes) {
    if (const std::string* name = result_name(node.op)) results.insert(*name);
  }
  results.erase("");
  for (const Word& release : secret.releases) {
    if (results.contains(release.name)) continue;
    diagnostics.error(release.where, fmt::format("the queries have no output or stream '{}'", release.name),
                      suggest(release.name, {results.begin(), results.end()}));
  }
}

/// `Accel.position.zone` for each field.
std::vector<std::string> paths_of(const ir::Source& source) {
  std::vector<std::string> paths;
  for (const ir::Field& field : source.fields) {
    paths.push_back((field.parent ? paths[*field.parent] : source.name) + "." + field.name);
  }
  return paths;
}

}  // namespace

std::optional<Confinement> confine(const Problem& problem, const Named<Secret>& secret, ir::Diagnostics& diagnostics) {
  check_releases(problem.graph, secret.value, diagnostics);
  std::vector<std::string> known;
  for (const auto& [id, limits] : problem.deployment.declarations.sources) {
    const auto& source = std::get<ir::Source>(problem.graph[id].op);
    const std::vector<std::string> paths = paths_of(source);
    ir::ColumnSet columns;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (paths[i] == secret.name || paths[i].starts_with(secret.name + ".")) columns.insert(source.fields[i].column);
    }
    if (!columns.empty()) {
      return Confinement{secret.name, secret.value.stays_on.value_or(problem.deployment.homes.at(id)),
                         Tracer(problem, secret.value, columns).run()};
    }
    known.insert(known.end(), paths.begin(), paths.end());
  }
  const std::string hint = suggest(secret.name, known);
  diagnostics.error(secret.where, fmt::format("no input stream has the field '{}'", secret.name),
                    hint.empty() ? "write it as Stream.field" : hint);
  return std::nullopt;
}

}  // namespace eplc::placement

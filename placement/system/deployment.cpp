#include "placement/system/deployment.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "ir/analysis.h"
#include "ir/walk.h"
#include "placement/fleet/rewrites.h"
#include "placement/load/curves.h"
#include "placement/system/record.h"
#include "placement/system/setting.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

constexpr double kDefaultLatencyS = 1;

template <class T>
bool mentions(const std::vector<Named<T>>& entries, std::string_view name) {
  return std::ranges::find(entries, name, &Named<T>::name) != entries.end();
}

bool is_unnamed_source(const ir::Node& node, const System& system) {
  const auto* source = std::get_if<ir::Source>(&node.op);
  return source != nullptr && source->optional && !mentions(system.sources, source->name);
}

ir::Graph without_unnamed_sources(ir::Graph graph, const System& system) {
  const auto dropped = [&](NodeId id) { return is_unnamed_source(graph[id], system); };
  for (ir::Node& node : graph.nodes) std::erase_if(node.inputs, dropped);
  std::vector<NodeId> kept = graph.nodes.ids();
  std::erase_if(kept, dropped);
  return ir::with_nodes(graph, kept);
}

class Deployer {
 public:
  Deployer(Deployment& deployment, const ir::Sources& sources, ir::Diagnostics& diagnostics)
      : deployment_(deployment),
        graph_(deployment.graph),
        system_(deployment.system),
        sources_(sources),
        diagnostics_(diagnostics) {}

  void run() {
    for (const NodeId id : graph_.nodes.ids()) {
      if (const auto* source = std::get_if<ir::Source>(&graph_[id].op)) add_source(id, *source);
      if (const auto* sink = std::get_if<ir::Sink>(&graph_[id].op)) add_output(id, *sink);
    }
    add_capacities();
    check_names(system_.sources, source_names_, "the queries have no input stream");
    check_names(system_.outputs, output_names_, "the queries have no output");
    for (const Named<SourceEntry>& entry : system_.sources) {
      if (!field_names_.contains(entry.name)) continue;
      check_names(
          entry.value.fields, field_names_[entry.name],
          entry.name == kDefaultEntry ? "no input stream has a field" : fmt::format("'{}' has no field", entry.name));
    }
  }

 private:
  template <class T>
  void check_names(const std::vector<Named<T>>& entries, const std::set<std::string>& known, std::string_view lack) {
    for (const Named<T>& entry : entries) {
      if (entry.name == kDefaultEntry || known.contains(entry.name)) continue;
      diagnostics_.error(entry.where, fmt::format("{} '{}'", lack, entry.name),
                         suggest(entry.name, {known.begin(), known.end()}));
    }
  }

  void add_source(NodeId id, const ir::Source& source) {
    source_names_.insert(source.name);
    const auto given = [&](auto member) { return setting(system_.sources, source.name, member); };
    if (const auto at = given(&SourceEntry::at)) {
      deployment_.homes[id] = *at;
    } else {
      diagnostics_.error(system_.sources_where, fmt::format("nothing says where '{}' comes from", source.name),
                         fmt::format(R"(add "{}": {{ "at": NODE }}, or "*" for all)", source.name));
    }
    ir::SourceLimits& limits = deployment_.declarations.sources[id];
    limits.max_rate_hz = given(&SourceEntry::max_rate_hz);
    limits.burst = given(&SourceEntry::burst).value_or(limits.burst);
    limits.rate_hz = given(&SourceEntry::rate_hz).value_or(limits.max_rate_hz.value_or(limits.rate_hz));
    limits.rate_hz = std::min(limits.rate_hz, limits.max_rate_hz.value_or(limits.rate_hz));
    add_fields(source);
  }

  void add_fields(const ir::Source& source) {
    std::vector<Named<ir::FieldLimits>> entries;
    for (const std::string_view key : {std::string_view(source.name), kDefaultEntry}) {
      const auto entry = std::ranges::find(system_.sources, key, &Named<SourceEntry>::name);
      if (entry != system_.sources.end())
        entries.insert(entries.end(), entry->value.fields.begin(), entry->value.fields.end());
    }
    std::vector<std::string> paths;
    for (const ir::Field& field : source.fields) {
      const std::string path = field.parent ? paths[*field.parent] + "." + field.name : field.name;
      paths.push_back(path);
      field_names_[source.name].insert(path);
      field_names_[std::string(kDefaultEntry)].insert(path);
      const auto given = [&](auto member) { return setting(entries, path, member); };
      deployment_.declarations.fields[field.column] = {
          given(&ir::FieldLimits::keys),     given(&ir::FieldLimits::length), given(&ir::FieldLimits::items),
          given(&ir::FieldLimits::range),    given(&ir::FieldLimits::scale),  given(&ir::FieldLimits::max_error),
          given(&ir::FieldLimits::max_share)};
    }
  }

  void add_output(NodeId id, const ir::Sink& sink) {
    output_names_.insert(sink.name);
    if (const auto to = setting(system_.outputs, sink.name, &OutputEntry::to)) {
      deployment_.homes[id] = *to;
    } else {
      diagnostics_.error(system_.outputs_where, fmt::format("nothing says where '{}' goes", sink.name),
                         fmt::format(R"(add "{}": {{ "to": NODE }}, or "*" for all)", sink.name));
    }
    const auto quality = quality_of(graph_, system_, id);
    const auto tolerated_s = quality ? tolerated_delay(*quality) : std::nullopt;
    const auto limit_s = setting(system_.outputs, sink.name, &OutputEntry::max_latency_s);
    deployment_.max_latency_s[id] =
        std::min(limit_s.value_or(tolerated_s.value_or(kDefaultLatencyS)), tolerated_s.value_or(INFINITY));
  }

  void add_capacities() {
    std::set<std::string> known;
    std::map<ir::StatementId, std::string> outputs;
    for (const ir::Node& node : graph_.nodes) {
      if (const auto* sink = std::get_if<ir::Sink>(&node.op)) outputs[node.statement] = sink->name;
    }
    for (const ir::StatementId id : graph_.statements.ids()) {
      const std::vector<std::string> names{sources_.cite(graph_.statements[id].where), outputs[id],
                                           graph_.statements[id].name};
      for (const std::string& name : names) {
        if (!name.empty()) known.insert(name);
      }
      const auto given = [&](const auto& section, auto member) {
        const auto name = std::ranges::find_if(names, [&](const std::string& one) { return mentions(section, one); });
        return setting(section, name != names.end() ? *name : "", member);
      };
      using Limits = ir::StatementLimits;
      deployment_.declarations.statements[id] = {
          given(system_.capacities, &Limits::rows), given(system_.capacities, &Limits::keys),
          given(system_.capacities, &Limits::length), given(system_.estimates, &Limits::passes)};
    }
    check_names(system_.capacities, known, "the queries have no statement");
    check_names(system_.estimates, known, "the queries have no statement");
  }

  Deployment& deployment_;
  const ir::Graph& graph_;
  const System& system_;
  const ir::Sources& sources_;
  ir::Diagnostics& diagnostics_;
  std::set<std::string> source_names_;
  std::set<std::string> output_names_;
  std::map<std::string, std::set<std::string>> field_names_;
};

}  // namespace

std::vector<NodeId> sources_in_use(const ir::Graph& graph) {
  const ir::Consumers consumers = ir::consumers_of(graph);
  const auto is_dead_end = [&](NodeId id) {
    return std::holds_alternative<ir::Stream>(graph[id].op) && consumers[id].empty();
  };
  std::vector<NodeId> sources = graph.nodes.ids();
  std::erase_if(sources, [&](NodeId id) {
    return !std::holds_alternative<ir::Source>(graph[id].op) || std::ranges::all_of(consumers[id], is_dead_end);
  });
  return sources;
}

std::optional<Deployment> deploy(const ir::Graph& graph, System system, const ir::Sources& sources,
                                 ir::Diagnostics& diagnostics) {
  Deployment deployment{.graph = without_unnamed_sources(graph, system)};
  for (const NodeId id : sources_in_use(graph)) {
    if (is_unnamed_source(graph[id], system))
      deployment.inner_streams.push_back(std::get<ir::Source>(graph[id].op).name);
  }
  deployment.system = std::move(system);
  if (deployment.system.per_device)
    deployment.graph = run_per_device(std::move(deployment.graph), deployment.system, diagnostics);
  deployment.fleet = find_fleet(deployment.graph, deployment.system, diagnostics);
  deployment.graph = fit_to_fleet(std::move(deployment.graph), deployment.system, deployment.fleet);
  deployment.graph = with_drops(std::move(deployment.graph), deployment.system, diagnostics);
  deployment.drops = Drops(deployment.graph);
  Deployer(deployment, sources, diagnostics).run();
  declare_fleet(deployment.graph, deployment.system, deployment.fleet, deployment.declarations);
  return diagnostics.has_errors() ? std::nullopt : std::optional(std::move(deployment));
}

}  // namespace eplc::placement

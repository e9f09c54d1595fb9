#include "placement/report/shed_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "placement/load/ancestors.h"
#include "placement/load/relief.h"

namespace eplc::placement {
namespace {

double share_lost(const LoadModel& model, const std::vector<std::uint32_t>& drops, const std::vector<double>& keeps) {
  double rows = 0;
  double lost = 0;
  for (const std::uint32_t drop : drops) {
    rows += model.rows_at(drop);
    lost += model.rows_at(drop) * (1 - keeps[drop]);
  }
  return rows > 0 ? lost / rows : 0;
}

void add_drop_entries(const Problem& problem, const Drops::Drop& drop, ShedReport::Drop entry, ShedReport& report) {
  const ir::Graph& graph = problem.graph;
  entry.by_value = std::get<ir::Shed>(graph[drop.node].op).value.has_value();
  for (const ir::NodeId sink : drop.outputs) entry.outputs.push_back(std::get<ir::Sink>(graph[sink].op).name);
  for (const ir::NodeId id : ancestors_of(graph, drop.node)) {
    if (const auto* source = std::get_if<ir::Source>(&graph[id].op))
      report.drops.emplace_back(entry).stream = source->name;
  }
}

void add_usages(const LoadModel& model, const std::vector<double>& keeps, ShedReport& report) {
  const System& system = *model.system;
  for (const LoadModel::Resource& resource : model.resources) {
    if (resource.per_row.empty()) continue;
    const std::string& node = system[resource.node].name;
    report.resources.push_back({resource.to == resource.node ? node : node + " -> " + system[resource.to].name,
                                model.usage(resource, std::vector<double>(keeps.size(), 1)),
                                model.usage(resource, keeps)});
  }
}

}  // namespace

ShedReport shed_report_of(const Study& study, const Candidate& candidate, bool compares) {
  const Variant& variant = study.variant_of(*candidate.scheme);
  const std::vector<Drops::Drop>& drops = variant.deployment.drops.all;
  if (drops.empty()) return {};
  const LoadModel model = load_model_of(*candidate.scheme, candidate.placement, variant.whole->estimates);
  const std::vector<double>& keeps = variant.keeps;
  const std::vector<double> local =
      compares && study.sheds() ? local_keeps(model, keeps, study.brief.solve_shedding) : keeps;
  ShedReport report;
  for (std::uint32_t n = 0; n < drops.size(); ++n) {
    add_drop_entries(*variant.problem, drops[n],
                     {"", study.system[model.drops[n].node].name, keeps[n], local[n], n, drops[n].node}, report);
  }
  std::vector<std::uint32_t> all;
  for (const LoadModel::Output& output : model.outputs) {
    if (output.drops.empty()) continue;
    report.outputs.push_back(
        {output.name, share_lost(model, output.drops, keeps), share_lost(model, output.drops, local)});
    all.insert(all.end(), output.drops.begin(), output.drops.end());
  }
  report.loss = share_lost(model, all, keeps);
  report.local_loss = share_lost(model, all, local);
  add_usages(model, keeps, report);
  return report;
}

std::string show_share(double share) {
  const bool is_near_an_end = (share > 0 && share < 0.005) || (share > 0.995 && share < 0.9995);
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fmt::format("{:.{}f}%", 100 * share, is_near_an_end ? 1 : 0);
}

std::vector<Section> shedding_sections(const ShedReport& report) {
  if (report.drops.empty()) return {};
  Section drops{"Shedding", {"stream", "node", "operator", "keeps", "drops", "for"}};
  for (const ShedReport::Drop& drop : report.drops) {
    drops.rows.push_back({drop.stream, drop.node, std::to_string(ir::index(drop.op) + 1), show_share(drop.keep),
                          drop.by_value ? "the least useful" : "at random",
                          fmt::format("{}", fmt::join(drop.outputs, ", "))});
  }
  Section losses{"Rows lost", {"output", "this plan", "local shedding"}};
  for (const ShedReport::Output& output : report.outputs)
    losses.rows.push_back({output.name, show_share(output.loss), show_share(output.local_loss)});
  if (losses.rows.size() > 1) losses.rows.push_back({"in all", show_share(report.loss), show_share(report.local_loss)});
  Section loads{"Load", {"node or link", "unshed", "this plan"}};
  for (const ShedReport::Resource& resource : report.resources)
    loads.rows.push_back({resource.name, show_share(resource.demand), show_share(resource.load)});
  return report.loss > 0 ? std::vector{drops, losses, loads} : std::vector{drops, loads};
}

std::vector<std::string> shedding_notes(const Candidate& chosen) {
  const Problem& problem = chosen.scheme->space.problem;
  const Drops& drops = problem.deployment.drops;
  std::vector<std::string> notes;
  for (const Output& output : problem.outputs) {
    if (!drops.nearest[output.sink].empty() || !quality_of(problem.graph, problem.system, output.sink)) continue;
    notes.push_back(fmt::format(
        "Nothing can be shed for '{}': no rows on its way are single events that only outputs with its curves need.",
        output.name));
  }
  for (const Drops::Drop& drop : drops.all) {
    const SystemNode& node = problem.system[chosen.placement[problem.unit_of[drop.node]]];
    if (runs_program(node)) continue;
    notes.push_back(fmt::format("Operator {} keeps its planned share whatever the load, since {} measures none.",
                                ir::index(drop.node) + 1, node.name));
  }
  return notes;
}

}  // namespace eplc::placement

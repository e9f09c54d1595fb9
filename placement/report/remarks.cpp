#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ir/walk.h"
#include "placement/report/report.h"
#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

std::vector<std::size_t> numbers_in(const Unit& unit) {
  std::vector<std::size_t> numbers;
  for (const NodeId id : unit.nodes) numbers.push_back(number_of(id));
  return numbers;
}

std::set<std::string_view> transcendentals_of(const ir::Graph& graph, NodeId id) {
  std::set<std::string_view> names;
  for (const ir::ExprId expr : ir::subexpressions(graph, ir::exprs_of(graph[id].op))) {
    const auto* call = std::get_if<ir::Call>(&graph[expr].kind);
    if (call == nullptr) continue;
    std::vector<ir::Type> types;
    types.reserve(call->arguments.size());
    for (const ir::ExprId argument : call->arguments) types.push_back(graph[argument].type);
    if (ir::info(call->function, types, graph[expr].type).transcendental) names.insert(ir::to_string(call->function));
  }
  return names;
}

void note_transcendentals(Report& report) {
  const Problem& problem = report.chosen.problem();
  for (const NodeId id : problem.graph.nodes.ids()) {
    if (!problem.effects[id].transcendental) continue;
    for (const std::string_view name : transcendentals_of(problem.graph, id)) {
      report.transcendental.push_back({{number_of(id)}, std::string(name)});
      report.notes.push_back(
          fmt::format("'{}' at {} comes from the libm of {}, and may differ from another's in its last bits.", name,
                      problem.sources.cite(problem.graph[id].where), problem.system[report.chosen.device_of(id)].name));
    }
  }
}

void note_lossy_columns(Report& report, const Plan& plan) {
  const Problem& problem = report.chosen.problem();
  for (const LinkReport& link : report.chosen.links) {
    for (const ColumnHint& hint : plan.links[link.id].coding.hints) {
      if (hint.max_error == 0 && hint.max_share == 0) continue;
      report.notes.push_back(fmt::format(
          "{} may change '{}' by up to {}.", problem.describe_link(link.id), problem.graph[hint.column].name,
          hint.max_error > 0 ? fmt::format("{}", hint.max_error) : fmt::format("{:g}%", hint.max_share * 100)));
    }
  }
}

void note_basis(Report& report) {
  const std::vector<NodeReport>& nodes = report.chosen.nodes;
  for (DeviceId id = 0; id < nodes.size(); ++id) {
    const DevicePrice& price = nodes[id].price;
    if (!nodes[id].emulated || price.operators.events == 0) continue;
    report.notes.push_back(fmt::format("On the sample, {} takes {:.1f} instructions for each event, counted in QEMU.",
                                       report.study.system[id].name,
                                       price.instructions_per_s() / price.operators.events));
  }
  if (std::ranges::any_of(nodes, &NodeReport::traffic_counted)) {
    report.notes.emplace_back(
        "This plan's traffic was counted on the sample, and that of the others estimated from it. Power is modelled.");
    return;
  }
  report.notes.push_back(fmt::format(
      "Power and traffic are modelled, not measured{}.",
      report.assumes_traffic ? "; the share of rows that pass each condition is assumed (see --sample)" : ""));
}

/// A long list would bury the others; plan.json has all of it.
void note_some(Report& report, const std::vector<Remark>& remarks,
               const std::function<std::string(const Remark&)>& sentence) {
  constexpr std::size_t kMost = 8;
  for (std::size_t i = 0; i < std::min(kMost, remarks.size()); ++i) report.notes.push_back(sentence(remarks[i]));
  if (remarks.size() > kMost)
    report.notes.push_back(fmt::format("The report has {} more such notes.", remarks.size() - kMost));
}

}  // namespace

std::vector<Remark> kept_off(const Space& space, const Bans& bans) {
  const Problem& problem = space.problem;
  std::vector<Remark> remarks;
  for (ItemId item = 0; item < space.stops.size(); ++item) {
    const Stop& stop = space.stops[item];
    const SystemNode& node = problem.system[stop.device];
    const auto add = [&](std::string text) {
      remarks.push_back({numbers_in(problem.units[stop.unit]), std::move(text)});
    };
    for (Objection& objection : space.offence[item] > 0 ? bans.on(item) : std::vector<Objection>{}) {
      if (objection.kind <= Objection::Kind::unbounded_state) add(std::move(objection.reason));
    }
    if (space.offence[item] > 0 || stop.footprint.ram_bytes <= node.ram_bytes) continue;
    add(fmt::format("{}: {} needs {} of RAM, has {}", node.name,
                    problem.describe(problem.units[stop.unit].nodes.front()),
                    show(static_cast<double>(stop.footprint.ram_bytes), Dimension::size),
                    show(static_cast<double>(node.ram_bytes), Dimension::size)));
  }
  return remarks;
}

void add_remarks(Report& report, const Bans& bans, const Plan& plan) {
  const Problem& problem = report.chosen.problem();
  report.kept_off = kept_off(report.chosen.candidate.scheme->space, bans);
  note_some(report, report.kept_off, [](const Remark& remark) { return "Kept off " + remark.text + "."; });
  for (const Unit& unit : problem.units) {
    const bool is_gated_source = unit.nodes.size() == 2 && is_gate(problem.graph, unit.nodes.back());
    if (unit.nodes.size() > 1 && !is_gated_source)
      report.together.push_back({numbers_in(unit), fmt::format("{}", fmt::join(unit.bonds, "; "))});
  }
  note_some(report, report.together, [](const Remark& remark) {
    return fmt::format("Operators {} stay together: {}.", ranges(remark.operators), remark.text);
  });
  for (const Device& device : plan.devices) {
    if (device.job) report.jobs[device.name] = &*device.job;
  }
  note_transcendentals(report);
  note_lossy_columns(report, plan);
  for (const std::string& stream : problem.deployment.inner_streams) {
    report.notes.push_back(fmt::format(
        "{} is no input, since statements insert into it; name it under 'sources' to make it one too.", stream));
  }
  if (const auto ties = std::ranges::count_if(report.alternatives, &PricedPlan::tie)) {
    report.notes.push_back(
        fmt::format("It ties with {} of the plans in the report: each is within the other's error.", ties));
  }
  if (!report.study.catalog.complete)
    report.notes.emplace_back("There are too many ways to choose routes and codecs, and a selection was searched.");
  for (const LinkReport& link : report.chosen.links) {
    for (const std::size_t number : link.carries)
      report.assumes_traffic |= problem.estimate(static_cast<NodeId>(number - 1)).assumed;
  }
  note_basis(report);
}

}  // namespace eplc::placement

#include "placement/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ir/walk.h"
#include "placement/model/memory.h"
#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

constexpr std::size_t kRunnersUp = 3;
constexpr std::size_t kReasonsOfEachKind = 2;

std::size_t number_of(NodeId id) { return ir::index(id) + 1; }

std::string name_of(Goal goal) {
  const std::string name = std::array{"cheapest", "first", "last", "random"}.at(ir::index(goal.kind));
  return goal.kind == Goal::Kind::random ? fmt::format("{}:{}", name, goal.seed) : name;
}

OperatorInfo info_of(const Problem& problem, NodeId id) {
  constexpr std::size_t kLongestLine = 160;
  const ir::Node& node = problem.graph[id];
  std::string_view line = problem.sources.text(problem.sources.line_of(node.where));
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  std::size_t size = std::min(line.size(), kLongestLine);
  while (size > 0 && size < line.size() && (line[size] & 0xC0) == 0x80) --size;
  return {number_of(id), std::string(ir::kind_name(node.op)), problem.sources.cite(node.where),
          fmt::format("{}{}", line.substr(0, size), size < line.size() ? "..." : "")};
}

class Pricer {
 public:
  explicit Pricer(const Problem& problem)
      : problem_(problem),
        system_(problem.system),
        models_{CostModel(problem, ir::Outlook::mean), CostModel(problem, ir::Outlook::low),
                CostModel(problem, ir::Outlook::high)} {}

  PricedPlan operator()(const Candidate& candidate) const {
    PricedPlan plan{.nodes = nodes(candidate), .outputs = outputs(candidate), .feasible = !candidate.objection};
    if (candidate.objection) plan.rejected = candidate.objection->reason;
    for (const UnitId unit : problem_.unit_of) plan.devices.push_back(candidate.placement[unit]);
    std::map<DeviceId, std::vector<std::size_t>> carried;
    problem_.for_each_channel(candidate.placement, [&](const Wire& wire, DeviceId link) {
      carried[link].push_back(number_of(wire.producer));
    });
    for (const auto& [link, carries] : carried) {
      plan.links.push_back({system_[link].name, system_[system_.next(link)].name, system_[link].uplink->type,
                            candidate.batching.batch_ms[link], plan.nodes[link].price, carries});
    }
    return plan;
  }

 private:
  std::vector<NodeReport> nodes(const Candidate& candidate) const {
    const auto prices = [&](ir::Outlook outlook) {
      const CostModel& model = models_.at(ir::index(outlook));
      return model.prices(model.demands(candidate.placement), candidate.batching);
    };
    const std::vector<Price> mean = prices(ir::Outlook::mean);
    const std::vector<Price> low = prices(ir::Outlook::low);
    const std::vector<Price> high = prices(ir::Outlook::high);
    const std::vector<std::uint64_t> ram = ram_of(problem_, candidate.placement);
    std::vector<NodeReport> all;
    for (DeviceId id = 0; id < system_.size(); ++id) {
      const double usual = mean[id].power_mw();
      const Interval power{usual, std::min(usual, low[id].power_mw()), std::max(usual, high[id].power_mw())};
      all.push_back({.price = mean[id], .power_mw = power, .ram_bytes = ram[id]});
      if (const auto battery = system_[id].battery_mj) {
        all.back().battery_s = {*battery / power.mean, *battery / power.high, *battery / power.low};
      }
    }
    return all;
  }

  std::vector<OutputReport> outputs(const Candidate& candidate) const {
    std::vector<OutputReport> all;
    for (const auto& [sink, limit_s] : problem_.deployment.max_latency_s) {
      const DeviceId home = problem_.deployment.homes.at(sink);
      all.push_back({std::get<ir::Sink>(problem_.graph[sink].op).name, system_[home].name,
                     candidate.batching.latency_ms[home], limit_s});
    }
    return all;
  }

  const Problem& problem_;
  const System& system_;
  std::array<CostModel, 3> models_;
};

/// Why a feasible plan lost.
std::string compare(const Report& report, const PricedPlan& other, Goal goal) {
  if (goal.kind != Goal::Kind::cheapest) return fmt::format("feasible, but not the choice of '{}'", report.goal);
  double battery_mw = 0;
  double total_mw = 0;
  for (DeviceId id = 0; id < report.system.size(); ++id) {
    const double more = other.nodes[id].power_mw.mean - report.chosen.nodes[id].power_mw.mean;
    total_mw += more;
    if (report.system[id].battery_mj) battery_mw += more;
  }
  if (battery_mw > 0) return fmt::format("takes {} more from batteries", show(battery_mw, Dimension::power));
  return total_mw > 0 ? fmt::format("takes {} more in total", show(total_mw, Dimension::power)) : "takes no less power";
}

/// The runners-up, and the nearest misses of each kind.
std::vector<const Candidate*> notable(const std::vector<Candidate>& candidates, bool all) {
  std::vector<const Candidate*> picked;
  std::map<Objection::Kind, std::set<std::string>> reasons;
  for (const Candidate& candidate : std::span(candidates).subspan(1)) {
    bool wanted = picked.size() < kRunnersUp;
    if (const auto& objection = candidate.objection) {
      std::set<std::string>& given = reasons[objection->kind];
      wanted = given.size() < kReasonsOfEachKind && given.insert(objection->reason).second;
    }
    if (all || wanted) picked.push_back(&candidate);
  }
  return picked;
}

void add_remarks(const Problem& problem, Report& report) {
  for (UnitId unit = 0; unit < problem.units.size(); ++unit) {
    std::vector<std::size_t> operators;
    for (const NodeId id : problem.units[unit].nodes) operators.push_back(number_of(id));
    if (operators.size() > 1) {
      report.together.push_back({operators, fmt::format("{}", fmt::join(problem.units[unit].bonds, "; "))});
    }
    const auto [first, last] = problem.reach[unit];
    for (DeviceId device = first; device <= last; ++device) {
      if (!problem.system.reaches(first, device)) continue;
      for (const Objection& objection : objections_to(problem, unit, device)) {
        report.kept_off.push_back({operators, objection.reason});
      }
    }
  }
}

void add_transcendentals(const Problem& problem, Report& report) {
  const ir::Graph& graph = problem.graph;
  for (const NodeId id : graph.nodes.ids()) {
    if (!problem.effects[id].transcendental) continue;
    std::set<std::string_view> names;
    for (const ir::ExprId expr : ir::subexpressions(graph, ir::exprs_of(graph[id].op))) {
      const auto* call = std::get_if<ir::Call>(&graph[expr].kind);
      if (call == nullptr) continue;
      std::vector<ir::Type> types;
      types.reserve(call->arguments.size());
      for (const ir::ExprId argument : call->arguments) types.push_back(graph[argument].type);
      if (ir::info(call->function, types, graph[expr].type).transcendental) names.insert(ir::to_string(call->function));
    }
    for (const std::string_view name : names) report.transcendental.push_back({{number_of(id)}, std::string(name)});
  }
}

}  // namespace

Report make_report(const Problem& problem, const SearchResult& found, Goal goal, bool all) {
  const Pricer price(problem);
  const std::vector<Candidate>& candidates = found.candidates;
  Report report{.system = problem.system,
                .goal = name_of(goal),
                .candidates = candidates.size(),
                .exhaustive = found.exhaustive,
                .gap = found.gap,
                .chosen = price(candidates.front()),
                .baseline = price(Judge(problem, {}).consider(problem.raw())),
                .lists_all = all};
  for (const Candidate& candidate : candidates) report.feasible += candidate.objection ? 0 : 1;
  for (const NodeId id : problem.graph.nodes.ids()) report.operators.push_back(info_of(problem, id));
  for (const Candidate* candidate : notable(candidates, all)) {
    PricedPlan& other = report.alternatives.emplace_back(price(*candidate));
    if (other.feasible) other.rejected = compare(report, other, goal);
  }
  report.inner_streams = problem.deployment.inner_streams;
  add_remarks(problem, report);
  add_transcendentals(problem, report);
  problem.for_each_channel(candidates.front().placement, [&](const Wire& wire, DeviceId /*link*/) {
    report.assumes_traffic |= problem.estimates[ir::index(ir::Outlook::mean)][wire.producer].assumed;
  });
  return report;
}

}  // namespace eplc::placement

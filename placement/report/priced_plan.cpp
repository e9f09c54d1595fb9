#include "placement/report/priced_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "placement/evidence/weighing.h"
#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

Interval interval_of(double mean, double low, double high) { return {mean, std::min(mean, low), std::max(mean, high)}; }

std::vector<LinkReport> links_of(const Candidate& candidate, const Prices& prices) {
  const Layout layout = layout_of(*candidate.scheme, candidate.placement);
  std::map<LinkId, LinkReport> links;
  for (const Crossing& crossing : layout.crossings) {
    const LinkId id = crossing.link;
    LinkReport& link = links.try_emplace(id, LinkReport{id, layout.links[id], prices.links[id].value()}).first->second;
    const bool foreign = candidate.scheme->system().links[id].transport.value_bytes.has_value();
    link.codec = foreign ? "none" : to_string(link.use.setting.codec);
    link.carries.push_back(number_of(candidate.scheme->space.problem.wires[crossing.wire].producer));
    if (crossing.urgent) link.urgent.push_back(link.carries.back());
  }
  std::vector<LinkReport> all;
  for (auto& [id, link] : links) all.push_back(std::move(link));
  return all;
}

}  // namespace

PricedPlan price_plan(const Candidate& candidate, const Measures& measures, Objective objective,
                      const Evidence& evidence) {
  const Scheme& scheme = *candidate.scheme;
  const auto prices_under = [&](ir::Outlook outlook) { return prices_with(evidence, candidate, outlook); };
  const Prices mean = prices_under(ir::Outlook::mean);
  const Prices low = prices_under(ir::Outlook::low);
  const Prices high = prices_under(ir::Outlook::high);
  const auto measure = [&](const Prices& prices) { return measures.of(scheme, prices)[ir::index(objective)]; };
  PricedPlan plan{.candidate = candidate,
                  .links = links_of(candidate, mean),
                  .totals = totals_of(scheme, mean),
                  .objective = interval_of(measure(mean), measure(low), measure(high))};
  for (DeviceId id = 0; id < scheme.system().size(); ++id) {
    const Interval power =
        interval_of(mean.devices[id].power_mw(), low.devices[id].power_mw(), high.devices[id].power_mw());
    NodeReport& node =
        plan.nodes.emplace_back(NodeReport{.price = mean.devices[id], .power_mw = power, .memory = mean.memory[id]});
    if (const auto battery = scheme.system()[id].battery_mj) {
      node.battery_s = {*battery / power.mean, *battery / power.high, *battery / power.low};
    }
  }
  for (const auto& [id, node] : evidence) {
    plan.nodes[id].emulated = node.instructions_per_s.has_value();
    plan.nodes[id].traffic_counted = node.sent.has_value();
  }
  return plan;
}

Totals totals_of(const Scheme& scheme, const Prices& prices) {
  const System& system = scheme.system();
  const std::vector<double> measures = Measures(system).of(scheme, prices);
  Totals totals{.bytes_per_s = measures[ir::index(Objective::bandwidth)],
                .money_per_month = measures[ir::index(Objective::money)]};
  for (DeviceId id = 0; id < system.size(); ++id) {
    const double power_mw = system[id].count * prices.devices[id].power_mw();
    totals.power_mw += power_mw;
    if (system[id].battery_mj) totals.battery_mw += power_mw;
  }
  for (const std::int64_t latency_ms : scheme.schedule.latency_ms) {
    totals.latency_ms = std::max(totals.latency_ms, latency_ms);
    totals.mean_latency_ms += static_cast<double>(latency_ms) / static_cast<double>(scheme.schedule.latency_ms.size());
  }
  return totals;
}

std::optional<std::string> how_much_worse(const Totals& plan, const Totals& best, Objective objective) {
  const auto more = [&](double Totals::* member) {
    return plan.*member > best.*member * (1 + 1e-13) ? plan.*member - best.*member : 0;
  };
  if (objective == Objective::latency && more(&Totals::mean_latency_ms) > 0) {
    return fmt::format("takes {} longer", show(more(&Totals::mean_latency_ms) / 1000, Dimension::duration));
  }
  if (objective == Objective::bandwidth && more(&Totals::bytes_per_s) > 0) {
    return fmt::format("sends {} more", show(more(&Totals::bytes_per_s), Dimension::bandwidth));
  }
  if (objective == Objective::money && more(&Totals::money_per_month) > 0) {
    return fmt::format("costs {:.3g} more a month", more(&Totals::money_per_month));
  }
  if (objective != Objective::energy && more(&Totals::battery_mw) > 0) {
    return fmt::format("takes {} more from batteries", show(more(&Totals::battery_mw), Dimension::power));
  }
  if (more(&Totals::power_mw) == 0) return std::nullopt;
  return fmt::format("takes {} more in total", show(more(&Totals::power_mw), Dimension::power));
}

std::string ranges(const std::vector<std::size_t>& numbers) {
  std::vector<std::string> runs;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t first = numbers[i];
    while (i + 1 < numbers.size() && numbers[i + 1] == numbers[i] + 1) ++i;
    runs.push_back(numbers[i] == first ? fmt::format("{}", first) : fmt::format("{}-{}", first, numbers[i]));
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

std::string describe_layout(const Candidate& candidate) {
  const Problem& problem = candidate.scheme->space.problem;
  std::vector<std::vector<std::size_t>> numbers(problem.system.size());
  for (const ir::NodeId id : problem.graph.nodes.ids())
    numbers[candidate.placement[problem.unit_of[id]]].push_back(number_of(id));
  std::vector<std::string> parts;
  for (DeviceId device = 0; device < numbers.size(); ++device) {
    if (!numbers[device].empty()) parts.push_back(problem.system[device].name + " " + ranges(numbers[device]));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace eplc::placement

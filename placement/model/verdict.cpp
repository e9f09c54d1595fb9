#include "placement/model/verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

using Kind = Objection::Kind;

enum class Rounding : std::uint8_t { up, down };

/// A quantity as the user would type it, and what a system file then reads.
std::pair<std::string, double> typed(double value, Dimension dimension, Rounding rounding) {
  const double step = rounding == Rounding::up ? 1.0005 : 0.9995;
  for (double tried = value;; tried *= step) {
    ir::Diagnostics ignored;
    const Json json{.kind = Json::Kind::string, .text = show(tried, dimension)};
    const double read = read_quantity(json, {dimension}, ignored).value_or(Quantity{value}).value;
    if (rounding == Rounding::up ? read >= value : read <= value) return {json.text, read};
  }
}

template <class Set>
Change set_key(std::string_view key, const std::string& owner, const std::pair<std::string, double>& to,
               const Set& set) {
  return {fmt::format(R"(set "{}" of {} to "{}")", key, owner, to.first),
          [set, value = to.second](System& system) { set(system, value); }};
}

Objection too_little_memory(const System& system, const Limit& limit, double usage) {
  const bool is_ram = limit.kind == Kind::ram;
  const auto member = is_ram ? &SystemNode::ram_bytes : &SystemNode::flash_bytes;
  const SystemNode& node = system[limit.of];
  const auto present = static_cast<double>(node.*member);
  const auto needed = typed(std::round(usage * std::max(present, 1.0)), Dimension::size, Rounding::up);
  return {limit.kind,
          fmt::format("{}: needs {} of {}, has {}", node.name, needed.first, is_ram ? "RAM" : "flash",
                      show(present, Dimension::size)),
          usage, set_key(is_ram ? "ram" : "flash", node.name, needed, [=](System& changed, double bytes) {
            changed.nodes[limit.of].*member = static_cast<std::uint64_t>(bytes);
          })};
}

Objection too_short_a_life(const System& system, DeviceId device, double usage) {
  const SystemNode& node = system[device];
  const auto life = typed(*node.min_life_s / usage, Dimension::duration, Rounding::down);
  return {Kind::battery_life,
          fmt::format("{}: its battery lasts {}, and must last {}", node.name, life.first,
                      show(*node.min_life_s, Dimension::duration)),
          usage, set_key("min_life", node.name, life, [=](System& changed, double seconds) {
            changed.nodes[device].min_life_s = seconds;
          })};
}

Objection too_slow_a_processor(const System& system, DeviceId device, double usage) {
  const SystemNode& node = system[device];
  const std::string reason = fmt::format("{}: needs {:.0f}% of its processor", node.name, std::ceil(usage * 100));
  if (node.cpu || !system.costs.empty()) {
    const double percent = std::ceil(100 * usage * node.cpu.value_or(1));
    return {Kind::processor, reason, usage,
            set_key("cpu", node.name, {fmt::format("{:.0f}%", percent), percent / 100},
                    [=](System& changed, double share) { changed.nodes[device].cpu = share; })};
  }
  const auto needed = typed(usage * node.profile.instructions_per_s.value.mean, Dimension::rate, Rounding::up);
  return {Kind::processor, reason, usage,
          set_key("speed", "the profile of " + node.name, needed, [=](System& changed, double per_s) {
            changed.nodes[device].profile.instructions_per_s.value.mean = per_s;
          })};
}

Objection too_slow_a_link(const Problem& problem, LinkId id, const LinkPrice& price) {
  const Transport& transport = problem.system.links[id].transport;
  const std::string& sender = problem.system[problem.system.links[id].from].name;
  if (price.load_limit != "bandwidth") {
    return {
        Kind::link,
        fmt::format("{}: needs {:.0f}% of the {} of its link", sender, std::ceil(price.load * 100), price.load_limit),
        price.load};
  }
  const auto needed = typed(price.load * transport.bytes_per_s, Dimension::bandwidth, Rounding::up);
  return {Kind::link,
          fmt::format("{}: sends {}, and its link carries {}", sender, needed.first,
                      show(transport.bytes_per_s, Dimension::bandwidth)),
          price.load, set_key("bandwidth", problem.describe_link(id), needed, [=](System& changed, double bytes_per_s) {
            changed.links[id].transport.bytes_per_s = bytes_per_s;
          })};
}

void add_late_outputs(const Scheme& scheme, std::vector<Objection>& all) {
  const Problem& problem = scheme.space.problem;
  for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
    const double takes_s = static_cast<double>(scheme.schedule.latency_ms[i]) / 1000;
    const double limit_s = static_cast<double>(problem.outputs[i].limit_ms) / 1000;
    if (takes_s <= limit_s) continue;
    all.push_back({Kind::latency,
                   fmt::format("{} takes {} to arrive, and may take {}", problem.describe(problem.outputs[i].sink),
                               show(takes_s, Dimension::duration), show(limit_s, Dimension::duration)),
                   takes_s / std::max(limit_s, 0.0005), allow_latency(problem.outputs[i].name, takes_s)});
  }
}

void add_excesses(const Scheme& scheme, const Prices& prices, std::vector<Objection>& all) {
  const System& system = scheme.system();
  const Measures measures(system);
  const std::vector<double> usage = measures.of(scheme, prices);
  for (std::size_t i = Measures::kFirstLimit; i < usage.size(); ++i) {
    const Limit& limit = measures.limit(i);
    if (usage[i] <= kFull) continue;
    if (limit.kind == Kind::latency) add_late_outputs(scheme, all);
    if (limit.kind == Kind::ram || limit.kind == Kind::flash) all.push_back(too_little_memory(system, limit, usage[i]));
    if (limit.kind == Kind::battery_life) all.push_back(too_short_a_life(system, limit.of, usage[i]));
    if (limit.kind == Kind::link)
      all.push_back(too_slow_a_link(scheme.space.problem, limit.of, *prices.links[limit.of]));
    if (limit.kind == Kind::processor) all.push_back(too_slow_a_processor(system, limit.of, usage[i]));
  }
}

Objection against_rule(const Space& space, const Rule& rule, const Placement& placement) {
  const Problem& problem = space.problem;
  const SystemLink& link = problem.system.links[rule.link];
  if (!rule.merge) return {Kind::event_order, problem.system[link.to].name + ": the same rows would come by two links"};
  return {Kind::event_order,
          fmt::format("{}: {} could see rows in another order if {} carried them from there",
                      problem.system[placement[*rule.merge]].name,
                      problem.describe(problem.units[*rule.merge].nodes.back()), problem.describe_link(rule.link))};
}

Objection against_slow_clock(const Problem& problem, const Stop& stop, LinkId link) {
  return {Kind::latency,
          fmt::format("{}: {} would learn the time only with each batch of {}, too late for an urgent output",
                      problem.system[stop.device].name, problem.describe(problem.units[stop.unit].nodes.front()),
                      problem.describe_link(link))};
}

}  // namespace

std::vector<Objection> objections_to(const Scheme& scheme, const Placement& placement, const Bans& bans) {
  const Space& space = scheme.space;
  const std::vector<ItemId> items = space.items_of(placement);
  std::vector<Objection> all;
  for (const ItemId item : items) {
    if (space.offence[item] > 0) std::ranges::move(bans.on(item), std::back_inserter(all));
    if (item >= space.stops.size()) continue;
    if (const auto link = scheme.slows(space.stops[item]))
      all.push_back(against_slow_clock(space.problem, space.stops[item], *link));
  }
  if (const Rule* rule = space.broken_rule(items)) all.push_back(against_rule(space, *rule, placement));
  add_excesses(scheme, prices_of(scheme, placement), all);
  std::ranges::stable_sort(all, {}, &Objection::kind);
  return all;
}

std::vector<Objection> excesses_of(const Scheme& scheme, const Prices& prices) {
  std::vector<Objection> all;
  add_excesses(scheme, prices, all);
  return all;
}

Change allow_latency(const std::string& output, double seconds) {
  return set_key("max_latency", output, typed(seconds, Dimension::duration, Rounding::up),
                 [output](System& system, double limit_s) {
                   system.outputs.insert(system.outputs.begin(), {output, {}, {.max_latency_s = limit_s}});
                 });
}

}  // namespace eplc::placement

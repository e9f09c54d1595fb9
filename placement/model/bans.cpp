#include "placement/model/bans.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/walk.h"

namespace eplc::placement {
namespace {

using ir::NodeId;
using Kind = Objection::Kind;

const char* lacking(const ir::Needs& needs, const ir::Needs& offers) {
  if (needs.regexp && !offers.regexp) return "regular expressions";
  if (needs.operating_system && !offers.operating_system) return "an operating system";
  if (needs.heap && !offers.heap) return "a heap";
  return needs.exceptions && !offers.exceptions ? "exceptions" : nullptr;
}

bool passes_long(const ir::HostFunction& function) {
  const auto is_long = [](const ir::HostValue& value) {
    return value.spelling == "long" || value.spelling == "unsigned long";
  };
  return std::ranges::any_of(function.parameters, is_long) || (function.result && is_long(*function.result));
}

bool runs_kind(const SystemNode& node, const ir::Op& op) {
  return node.operators.empty() || ir::is_one_of<ir::Source, ir::Sink, ir::Shed>(op) ||
         std::ranges::find(node.operators, ir::kind_name(op), &Word::name) != node.operators.end();
}

std::optional<Objection> check_operator(const Problem& problem, NodeId id, const SystemNode& node) {
  const auto object = [&](Kind kind, const std::string& why) {
    return Objection{kind, fmt::format("{}: {} {}", node.name, problem.describe(id), why)};
  };
  if (node.forward_only) return object(Kind::capability, "cannot be on a node that only forwards");
  if (problem.requirements.closed.contains(node.name) && !problem.requirements.pins.contains(id) &&
      !ir::is_one_of<ir::Source, ir::Sink>(problem.graph[id].op))
    return object(Kind::lock, "is new, and the node cannot be changed while it runs");
  if (!runs_kind(node, problem.graph[id].op)) return object(Kind::capability, "is not among the node's 'operators'");
  if (const char* lack = lacking(problem.effects[id].needs, node.profile.offers)) {
    return object(Kind::capability, fmt::format("needs {}", lack));
  }
  for (const ir::HostFunction* function : host_functions_of(problem.graph, problem.graph[id].op)) {
    if (!function->target && is_microcontroller(node.profile) && passes_long(*function)) {
      return object(Kind::capability,
                    fmt::format("calls '{}', whose 'long' has 32 bits there; use std::int64_t", function->name));
    }
    if (!function->target || *function->target == to_string(node.profile.target)) continue;
    return object(Kind::capability,
                  fmt::format("calls '{}', which is pinned to the {} target", function->name, *function->target));
  }
  const std::string& unbounded = problem.bounds.rooms[id].unbounded;
  if (unbounded.empty() || !is_microcontroller(node.profile)) return std::nullopt;
  return object(Kind::unbounded_state, unbounded);
}

Objection against_pin(const Problem& problem, NodeId id, const Pin& pin, DeviceId device) {
  const std::string reason = fmt::format("{}: {} is {} to {}", problem.system[device].name, problem.describe(id),
                                         pin.key ? "pinned" : "locked", problem.system[pin.device].name);
  if (!pin.key) return {Kind::lock, reason};
  const auto unpin = [key = *pin.key](System& system) {
    std::erase_if(system.pins, [&](const Named<DeviceId>& entry) { return entry.name == key; });
  };
  return {Kind::pin, reason, 1, Change{fmt::format(R"(remove "{}" from "pins")", *pin.key), unpin}};
}

Change go_online(const std::vector<const Output*>& outputs) {
  std::vector<std::string> names;
  for (const Output* output : outputs) names.push_back(output->name);
  return {fmt::format(R"(set "offline" of {} to false)", fmt::join(names, ", ")), [names](System& system) {
            for (const std::string& name : names)
              system.outputs.insert(system.outputs.begin(), {name, {}, {.offline = false}});
          }};
}

}  // namespace

Bans::Bans(const Space& space)
    : space_(space), problem_(space.problem), system_(problem_.system), offline_(space.units()) {
  for (const Output& output : problem_.outputs) {
    if (output.offline) offline_[problem_.unit_of[output.sink]].push_back(&output);
  }
  for (UnitId unit = space.units(); unit-- > 0;) {
    std::vector<const Output*>& outputs = offline_[unit];
    for (const UnitId reader : problem_.readers[unit])
      outputs.insert(outputs.end(), offline_[reader].begin(), offline_[reader].end());
    std::ranges::sort(outputs);
    outputs.erase(std::ranges::unique(outputs).begin(), outputs.end());
  }
  for (LinkId id = 0; id < system_.links.size(); ++id) {
    const DeviceId to = system_.links[id].to;
    // A link that may stay unused is no second feed for one that must be used.
    Routing certain{.usable = space.routing.needed[id] ? space.routing.needed : space.routing.usable};
    overtaxes_.push_back(is_microcontroller(system_[to].profile) && !system_[to].forward_only &&
                         (certain.feeds(problem_, to) > 1 || certain.gathers(system_, to)));
  }
}

std::vector<Objection> Bans::on(ItemId item) const {
  if (item < space_.stops.size()) return on_stop(space_.stops[item]);
  const Fare* fare = space_.fare(item);
  if (fare == nullptr || fare->urgent_below_ms) return {};
  return on_crossing(problem_.wires[fare->wire], space_.toll(item).link);
}

std::vector<Objection> Bans::on_stop(const Stop& stop) const {
  std::vector<Objection> all;
  for (const NodeId id : problem_.units[stop.unit].nodes) {
    if (auto objection = check_operator(problem_, id, system_[stop.device])) {
      all.push_back(std::move(*objection));
    } else if (const auto why = problem_.fleet.objection(id, stop.device)) {
      all.push_back({Kind::capability, fmt::format("{}: {} cannot run there: {}", system_[stop.device].name,
                                                   problem_.describe(id), *why)});
    }
    for (auto [pin, end] = problem_.requirements.pins.equal_range(id); pin != end; ++pin) {
      if (pin->second.device != stop.device) all.push_back(against_pin(problem_, id, pin->second, stop.device));
    }
  }
  if (auto objection = check_offline(stop)) all.push_back(std::move(*objection));
  return all;
}

std::optional<Objection> Bans::check_offline(const Stop& stop) const {
  const std::vector<NodeId>& nodes = problem_.units[stop.unit].nodes;
  const auto works =
      std::ranges::find_if(nodes, [&](NodeId id) { return !ir::is_one_of<ir::Sink>(problem_.graph[id].op); });
  if (offline_[stop.unit].empty() || works == nodes.end()) return std::nullopt;
  for (LinkId id = 0; id < system_.links.size(); ++id) {
    const SystemLink& link = system_.links[id];
    if (!link.intermittent || link.to > stop.device || !space_.routing.tracks[stop.unit].links[id]) continue;
    return Objection{
        Kind::offline,
        fmt::format("{}: '{}' must work offline, so {} cannot be beyond {}", system_[stop.device].name,
                    offline_[stop.unit].front()->name, problem_.describe(*works), problem_.describe_link(id)),
        1, go_online(offline_[stop.unit])};
  }
  return std::nullopt;
}

std::vector<Objection> Bans::on_crossing(const Wire& wire, LinkId id) const {
  const SystemLink& link = system_.links[id];
  const SystemNode& receiver = system_[link.to];
  std::vector<Objection> all;
  if (overtaxes_[id]) {
    all.push_back(
        {Kind::capability,
         receiver.name + ": a microcontroller cannot merge a link with another link or with its own sources"});
  }
  if (is_microcontroller(receiver.profile) && !receiver.forward_only && !problem_.bounds.rooms[wire.producer].step) {
    all.push_back({Kind::unbounded_state, fmt::format("{}: what {} sends it at once has no bound; declare 'rows' and "
                                                      "'length' for that statement under 'capacities'",
                                                      receiver.name, problem_.describe(wire.producer))});
  }
  for (const Confinement& secret : problem_.requirements.secrets) {
    if (!secret.reveals[wire.producer] || system_.leads(link.to, secret.stays_on)) continue;
    all.push_back({Kind::privacy,
                   fmt::format("{}: the rows of {} reveal {}, which must stay on {}", problem_.describe_link(id),
                               problem_.describe(wire.producer), secret.field, system_[secret.stays_on].name),
                   1, release(secret)});
  }
  return all;
}

/// Of the outputs that are due where the field may not go.
Change Bans::release(const Confinement& secret) const {
  std::vector<std::string> names;
  for (const Output& output : problem_.outputs) {
    if (secret.reveals[problem_.graph[output.sink].inputs.front()] && !system_.leads(output.to, secret.stays_on)) {
      names.push_back(output.name);
    }
  }
  return {fmt::format(R"(add "{}" to "release" of the private field {})", fmt::join(names, R"(", ")"), secret.field),
          [names, field = secret.field](System& system) {
            auto& releases = std::ranges::find(system.secrets, field, &Named<Secret>::name)->value.releases;
            for (const std::string& name : names) releases.push_back({name});
          }};
}

double gravity_of(const std::vector<Objection>& objections) {
  constexpr double kUnanswerable = 1000;
  double sum = 0;
  for (const Objection& objection : objections) sum += objection.change ? 1 : kUnanswerable;
  return sum;
}

}  // namespace eplc::placement

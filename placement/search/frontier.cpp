#include "placement/search/frontier.h"

#include <algorithm>

namespace eplc::placement {

Frontier::Frontier(const Space& space, const std::vector<UnitId>& layers)
    : space_(space),
      layer_of_(layers.size()),
      steps_(layers.size()),
      facts_(space.units() + space.tolls.size()),
      consequences_(space.items()) {
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    steps_[layer].unit = layers[layer];
    layer_of_[layers[layer]] = layer;
    use(layers[layer], layer);
  }
  for (UnitId unit = 0; unit < space.units(); ++unit) {
    for (const UnitId feeder : space.problem.feeders[unit]) steps_[meet(feeder, unit)].edges.emplace_back(feeder, unit);
  }
  for (auto toll = static_cast<ItemId>(space.stops.size()); toll < space.items(); ++toll) {
    for (const UnitId reader : space.toll(toll).readers) {
      const std::size_t layer = meet(space.toll(toll).from, reader);
      steps_[layer].checks.push_back({toll, reader});
      use(paid_fact(toll), layer);
    }
  }
  for (const Rule& rule : space.rules) add_rule(rule);
  assign_bytes();
}

std::size_t Frontier::add_fact() {
  facts_.emplace_back();
  return facts_.size() - 1;
}

void Frontier::use(std::size_t fact, std::size_t layer) {
  facts_[fact].first = std::min(facts_[fact].first, layer);
  facts_[fact].last = std::max(facts_[fact].last, layer);
}

/// The layer at which the devices of both are known. That of a unit with a single stop always is.
std::size_t Frontier::meet(std::optional<UnitId> a, UnitId b) {
  const auto moves = [&](std::optional<UnitId> unit) { return unit && space_.devices_of(*unit).size() > 1; };
  if (!moves(a)) return layer_of_[b];
  if (!moves(b)) return layer_of_[*a];
  const std::size_t layer = std::max(layer_of_[*a], layer_of_[b]);
  use(*a, layer);
  use(b, layer);
  return layer;
}

void Frontier::add_rule(const Rule& rule) {
  const std::size_t first = rule_facts_.emplace_back(add_fact());
  const std::size_t second = add_fact();
  const auto add = [&](const std::vector<ItemId>& tolls, std::size_t broken, std::optional<std::size_t> rival) {
    for (const ItemId toll : tolls) {
      consequences_[toll].push_back({rule_facts_.size() - 1, broken, rival});
      for (const std::size_t fact : {first, second, rival.value_or(first)}) {
        use(fact, facts_[paid_fact(toll)].first);
        use(fact, facts_[paid_fact(toll)].last);
      }
    }
  };
  add(rule.breaks_first, first, std::nullopt);
  for (const std::vector<ItemId>& rivals : rule.rivals) add(rivals, first, add_fact());
  if (rule.breaks_second) add(*rule.breaks_second, second, std::nullopt);
}

void Frontier::assign_bytes() {
  std::vector<std::vector<Fact*>> beginning(steps_.size());
  for (Fact& fact : facts_) {
    if (fact.first <= fact.last) beginning[fact.first].push_back(&fact);
  }
  std::vector<std::size_t> spare;
  for (std::size_t layer = 0; layer < steps_.size(); ++layer) {
    for (Fact* fact : beginning[layer]) {
      if (spare.empty()) spare.push_back(bytes_++);
      fact->byte = spare.back();
      spare.pop_back();
      steps_[fact->last].forgotten_bytes.push_back(fact->byte);
    }
    spare.insert(spare.end(), steps_[layer].forgotten_bytes.begin(), steps_[layer].forgotten_bytes.end());
  }
}

DeviceId Frontier::device_of(UnitId unit, const State& state) const {
  const std::vector<DeviceId>& stops = space_.devices_of(unit);
  return stops.size() == 1 ? stops.front() : static_cast<DeviceId>(state[facts_[unit].byte]);
}

bool Frontier::pay(ItemId toll, State& state) const {
  const auto holds = [&](std::size_t fact) -> char& { return state[facts_[fact].byte]; };
  holds(paid_fact(toll)) = 1;
  for (const auto& [rule, broken, rival] : consequences_[toll]) {
    if (!rival || std::exchange(holds(*rival), 1) != 0) holds(broken) = 1;
    const std::size_t first = rule_facts_[rule];
    if (holds(first) != 0 && (!space_.rules[rule].breaks_second || holds(first + 1) != 0)) return false;
  }
  return true;
}

bool Frontier::place(std::size_t layer, DeviceId device, State& state, std::vector<ItemId>& tolls) const {
  const Step& step = steps_[layer];
  state[facts_[step.unit].byte] = static_cast<char>(device);
  for (const auto& [feeder, reader] : step.edges) {
    if (device_of(feeder, state) > device_of(reader, state)) return false;
  }
  for (const auto& [item, reader] : step.checks) {
    const Toll& toll = space_.toll(item);
    const DeviceId sender = space_.sender(toll);
    const bool crosses = device_of(reader, state) > sender && (!toll.from || device_of(*toll.from, state) <= sender);
    if (!crosses || state[facts_[paid_fact(item)].byte] != 0) continue;
    if (!pay(item, state)) return false;
    if (space_.fare(item) != nullptr) tolls.push_back(item);
  }
  for (const std::size_t byte : step.forgotten_bytes) state[byte] = 0;
  return true;
}

}  // namespace eplc::placement

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/space.h"

namespace eplc::placement {

/// What has to be remembered from one layer of a lattice to the next. Each fact has a byte of the state from the first
/// layer that needs it to the last, and is zero before and after, when other facts use that byte.
class Frontier {
 public:
  using State = std::string;

  Frontier(const Space& space, const std::vector<UnitId>& layers);

  State start() const { return State(bytes_, 0); }
  /// About how many steps `place` takes.
  std::size_t effort(std::size_t layer) const { return (bytes_ / 8) + steps_[layer].checks.size(); }
  /// Puts a layer's unit on a device, and adds the tolls that fall due. False if that breaks a rule or an edge.
  bool place(std::size_t layer, DeviceId device, State& state, std::vector<ItemId>& tolls) const;

 private:
  struct Fact {
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;
    std::size_t byte = 0;
  };
  /// The edge from a toll's producer to one of its readers.
  struct Check {
    ItemId toll = 0;
    UnitId reader = 0;
  };
  struct Step {
    UnitId unit = 0;
    /// Feeders and readers, of which the later one is this unit.
    std::vector<std::pair<UnitId, UnitId>> edges;
    std::vector<Check> checks;
    std::vector<std::size_t> forgotten_bytes;
  };
  /// What paying a toll does to a rule. Facts are given by their position in `facts_`.
  struct Consequence {
    std::size_t rule = 0;
    /// That of the broken condition.
    std::size_t broken = 0;
    /// If set, the toll breaks it only if this one says that a rival has been paid.
    std::optional<std::size_t> rival;
  };

  std::size_t paid_fact(ItemId toll) const { return space_.units() + toll - space_.stops.size(); }
  std::size_t add_fact();
  void use(std::size_t fact, std::size_t layer);
  std::size_t meet(std::optional<UnitId> a, UnitId b);
  void add_rule(const Rule& rule);
  void assign_bytes();
  DeviceId device_of(UnitId unit, const State& state) const;
  bool pay(ItemId toll, State& state) const;

  const Space& space_;
  std::vector<std::size_t> layer_of_;
  std::vector<Step> steps_;
  /// The device of each unit, whether each toll is paid, and then those of the rules.
  std::vector<Fact> facts_;
  /// For each rule, the fact that its first condition is broken; that of the second comes next.
  std::vector<std::size_t> rule_facts_;
  std::vector<std::vector<Consequence>> consequences_;
  std::size_t bytes_ = 0;
};

}  // namespace eplc::placement

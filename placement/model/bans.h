#pragma once

#include <optional>
#include <vector>

#include "placement/model/objection.h"
#include "placement/model/space.h"

namespace eplc::placement {

/// What rules an item out whatever else is chosen: capabilities, state without a bound, the rules of a fleet, pins,
/// offline outputs and private fields.
class Bans {
 public:
  explicit Bans(const Space& space);

  std::vector<Objection> on(ItemId item) const;

 private:
  std::vector<Objection> on_stop(const Stop& stop) const;
  std::vector<Objection> on_crossing(const Wire& wire, LinkId id) const;
  std::optional<Objection> check_offline(const Stop& stop) const;
  Change release(const Confinement& secret) const;

  const Space& space_;
  const Problem& problem_;
  const System& system_;
  /// For each unit, the offline outputs that depend on it.
  std::vector<std::vector<const Output*>> offline_;
  /// For each link, whether a microcontroller would have to merge it with something else.
  std::vector<bool> overtaxes_;
};

/// What a change of the system file can answer counts far less than what none can.
double gravity_of(const std::vector<Objection>& objections);

}  // namespace eplc::placement

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "placement/model/problem.h"

namespace eplc::placement {

/// Taking a unit to the other side of a link.
struct Move {
  UnitId unit = 0;
  DeviceId link = 0;
};

/// Why a candidate is not feasible.
struct Objection {
  /// In the order of checking: a later kind is a nearer miss.
  enum class Kind : std::uint8_t { capability, unbounded_state, event_order, ram, latency, load, battery_life };
  Kind kind = Kind::capability;
  std::string reason;
  /// How many times over its limit it is, if the limit is a number.
  double excess = 1;
  /// What might answer it, likeliest first.
  std::vector<Move> moves;
};

}  // namespace eplc::placement

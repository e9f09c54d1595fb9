#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "placement/system/system.h"

namespace eplc::placement {

/// An edit of the system file.
struct Change {
  /// `set "ram" of watch to "36 KiB"`.
  std::string text;
  std::function<void(System&)> apply;
};

/// Why a candidate is not feasible.
struct Objection {
  /// A later kind is a nearer miss.
  enum class Kind : std::uint8_t {
    capability,
    unbounded_state,
    event_order,
    lock,
    privacy,
    offline,
    pin,
    ram,
    flash,
    latency,
    processor,
    link,
    battery_life,
  };
  Kind kind = Kind::capability;
  std::string reason;
  /// How many times over its limit it is, if the limit is a number.
  double excess = 1;
  /// The least that answers it, if a change of the system file can.
  std::optional<Change> change;
};

}  // namespace eplc::placement

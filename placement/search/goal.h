#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace eplc::placement {

/// What the planner minimises. `battery` counts the power of nodes on batteries far more, and `energy` does not.
enum class Objective : std::uint8_t { battery, energy, latency, bandwidth, money };

/// As files and options spell them.
inline constexpr std::array kObjectives{"battery", "energy", "latency", "bandwidth", "money"};

inline const char* to_string(Objective objective) { return kObjectives.at(static_cast<std::size_t>(objective)); }

/// Which of the feasible plans to choose.
struct Goal {
  enum class Kind : std::uint8_t {
    /// The best by the objective.
    cheapest,
    /// Operators as near the sources, or the outputs, as can be.
    first,
    last,
    random,
  };
  Kind kind = Kind::cheapest;
  std::uint64_t seed = 0;

  /// As `--place` spells it.
  std::string name() const {
    const std::string word = std::array{"cheapest", "first", "last", "random"}.at(static_cast<std::size_t>(kind));
    return kind == Kind::random ? word + ":" + std::to_string(seed) : word;
  }
};

}  // namespace eplc::placement

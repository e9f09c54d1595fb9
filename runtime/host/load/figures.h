#pragma once

#include <optional>
#include <vector>

#include "runtime/host/load/governor.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {

/// What a node knows of the load, and tells its neighbours. Each part is missing if nobody has measured it.
struct Figures {
  explicit Figures(const LoadModel& model) : rates(model.sources.size()), strains(model.resources.size()) {}

  std::vector<std::optional<double>> rates;
  std::vector<std::optional<Strain>> strains;
  /// The cut that runs, from the node that chooses it.
  std::optional<std::uint32_t> cut;
  /// Some node has drops and no solver; and the answer of a later one that has.
  bool wants_keeps = false;
  Keeps keeps;

  /// Takes over what it lacks.
  void complete(const Figures& other);
  /// Joins those of another device of the same class: `weight` times its rates add up, and the worst strain counts.
  void pool(const Figures& other, double weight);

  void write(Encoder& out) const;
  /// Throws `Error` if they end too soon.
  void read(Decoder& in, const LoadModel& model);
};

}  // namespace eplc::host

#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "placement/search/encoding.h"
#include "placement/search/lattice.h"

namespace eplc::placement {

/// A linear function of a placement: a constant, and a cost for each item that is not negative and may be infinite.
struct Form {
  double constant = 0;
  std::vector<double> costs;

  double at(const std::vector<ItemId>& items) const;
  /// Adds `times` another form. `times` is not negative.
  void add(const Form& other, double times);
};

struct Minimum {
  double value = kInfinite;
  /// Empty if the value is infinite.
  Placement placement;
};

/// Minimises forms over one space: along its lattice if it has one, and otherwise by a minimum cut, which ignores the
/// space's rules.
class LinearSolver {
 public:
  LinearSolver(const Space& space, std::size_t most_arcs);

  const Lattice* lattice() const { return lattice_ ? &*lattice_ : nullptr; }
  const Encoding& encoding();

  Minimum minimise(const Form& form, Work& work);
  /// Only the value. Schemes share most of their columns, so it is remembered.
  double least(const Form& form, Work& work);

 private:
  const Space& space_;
  std::optional<Lattice> lattice_;
  std::optional<Encoding> encoding_;
  std::unordered_map<std::uint64_t, double> known_;
};

}  // namespace eplc::placement

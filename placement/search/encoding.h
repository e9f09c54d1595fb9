#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "placement/model/space.h"
#include "placement/search/min_cut.h"

namespace eplc::placement {

using Literal = MinCut::Variable;

/// A space in truth values, of which most say "this unit is beyond that stop". With implications as the only
/// constraints, a linear program over them has whole corners, and is a minimum cut.
class Encoding {
 public:
  static constexpr Literal kFirstVariable = 2;

  /// An item is taken if `when` is true and `unless` is false. `unless` implies `when`, so that is their difference.
  struct Item {
    Literal when = MinCut::kTrue;
    Literal unless = MinCut::kFalse;
  };

  explicit Encoding(const Space& space);

  Placement placement(const std::function<bool(Literal)>& value) const;

  /// Those before `positions` place units. Each of the others is implied by the readers of a toll.
  Literal literals = kFirstVariable;
  Literal positions = kFirstVariable;
  std::vector<std::pair<Literal, Literal>> implications;
  std::vector<Item> items;

 private:
  Literal beyond(UnitId unit, DeviceId device) const;
  void imply(Literal when, Literal then);
  void add_unit(UnitId unit);
  void add_toll(const Toll& toll);

  const Space& space_;
  /// For each unit, the literal of its first stop.
  std::vector<Literal> first_;
};

}  // namespace eplc::placement

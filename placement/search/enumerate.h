#pragma once

#include <cstddef>
#include <vector>

#include "placement/search/aim.h"
#include "placement/search/catalog.h"

namespace eplc::placement {

/// Goes to the next placement in which rows only travel onwards, from `Space::eager`; false after the last.
bool next_placement(const Space& space, Placement& placement);

struct Listing {
  std::vector<Candidate> candidates;
  /// None was left out.
  bool complete = true;
};

/// Each placement of each space under each schedule, with the codecs that suit it best. If there are more than `most`,
/// each space lists its share.
Listing list_candidates(const Catalog& catalog, const Aim& aim, std::size_t most);

/// The plans that differ from one in a single step: a unit moves by one stop and takes along those that are in its way,
/// or the links are set otherwise. At most `most`.
std::vector<Candidate> neighbours_of(const Catalog& catalog, const Candidate& plan, const Aim& aim, std::size_t most);

/// Takes a unit to a device, and with it those that would otherwise be on its wrong side.
Placement moved(const Space& space, Placement placement, UnitId unit, DeviceId device);

}  // namespace eplc::placement

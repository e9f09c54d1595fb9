#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/change/layout.h"
#include "runtime/host/change/change.h"

namespace eplc::driver {

/// How running nodes get from one layout to another.
struct Recipe {
  /// The part of each node that changes. Their ids and devices are left open.
  std::map<std::string, host::Change> parts;
  /// The nodes that have input which no barrier stops.
  std::set<std::string> heads;
  /// Some node merges several inputs that change, so all have to cut at one event time.
  bool needs_agreement = false;
  /// Each as "steps moves from gateway to cloud".
  std::vector<std::string> moves;

  /// Why it cannot be followed; and what would start afresh if it were.
  std::optional<std::string> obstacle;
  std::vector<std::string> resets;
};

/// The nodes in `also` take part, with all links between them, even if they do not change.
Recipe recipe_for(const Layout& before, const Layout& after, const std::set<std::string>& also = {});

}  // namespace eplc::driver

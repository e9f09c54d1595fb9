#pragma once

#include <optional>
#include <vector>

#include "placement/model/objection.h"
#include "placement/model/problem.h"

namespace eplc::placement {

/// Whether every operator sees its rows in the order that one machine would give.
///
/// A receiver handles each delivery as an event of its own, with all that it causes, whereas one machine runs
/// `insert into` breadth first. Only a unit that `merges` can tell, and it cannot if, for each link before it, one of
/// these holds of the wires that cross the link towards it:
///
/// - Together they carry at most one row for each input event, and none for timers. On one machine, too, that row's
///   cascade is then all that happens to the operators between the link and the unit.
/// - They all leave a `Source` or a `Stream`, and no `Stream` lies between the link and the unit. Nothing there is
///   ever queued, so it runs in the sender's order, which is that of one machine.
///
/// Each link can be judged alone: both conditions hold as well when the events are the records of an earlier link.
class CutRules {
 public:
  explicit CutRules(const Problem& problem);

  std::optional<Objection> check(const Placement& placement) const;

 private:
  /// The sources whose every event causes one row at most; nothing if there may be more, or rows without an event.
  using Causes = std::optional<std::vector<ir::NodeId>>;

  struct Merge {
    UnitId unit = 0;
    /// The wires on the ways to it, with only the readers that are.
    std::vector<Wire> wires;
    /// The units on those ways that hold a `Stream` or a `Source`.
    std::vector<UnitId> entries;
  };

  Causes causes_of(ir::NodeId id) const;
  Causes causes_of_all(const std::vector<ir::NodeId>& nodes) const;
  Merge ways_to(UnitId unit) const;
  std::optional<Objection> check(const Merge& merge, DeviceId link, const Placement& placement) const;

  const Problem& problem_;
  ir::Table<ir::NodeId, Causes> causes_;
  std::vector<Merge> merges_;
};

}  // namespace eplc::placement

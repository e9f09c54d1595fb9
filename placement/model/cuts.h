#pragma once

#include "placement/model/space.h"

namespace eplc::placement {

/// The sources whose every event causes one row at most; nothing if there may be more, or rows without an event.
using Causes = std::optional<std::vector<ir::NodeId>>;

/// Of the rows of an operator that is no source, whose output has that shape.
Causes causes_of(const ir::Node& node, ir::Shape shape, const ir::Table<ir::NodeId, Causes>& of_inputs);

/// Adds the rules by which every operator sees its rows in the order that one machine would give.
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
void add_order_rules(Space& space);

}  // namespace eplc::placement

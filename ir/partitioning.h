#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "ir/walk.h"

// Whether a graph gives the same rows if the events of each key go to a copy of their own: a device, or a thread.
namespace eplc::ir {

/// For each `Source`, the column that is its events' key. Sources with equal values there belong together.
using SourceKeys = std::map<NodeId, ColumnId>;

struct Partitioning {
  /// The columns of its output that always hold the key of the events that the row came from.
  Table<NodeId, ColumnSet> key_columns;
  /// How it lets one key's rows affect another's, as in "it keeps the last rows of all keys". Empty if it does not,
  /// whatever its inputs do.
  Table<NodeId, std::string_view> obstacles;

  bool is_complete() const;
};

/// `S#time(1 min) group by id` can be partitioned by `id`; `S#length(10) group by id` cannot, as all keys share the
/// ten places. Each key's rows keep their order. Rows of different keys that timers cause at one instant need not.
Partitioning partition_by(const Graph& graph, const SourceKeys& keys);

/// Keys by which the whole graph can be partitioned. It tries each field of the first source, with the field of that
/// name in the others. Empty if no operator keeps state, and nothing if there are none.
std::optional<SourceKeys> find_partition_keys(const Graph& graph);

/// For each node, whether a timer or the draining of held rows can make it deliver rows, be it through earlier nodes.
Table<NodeId, bool> driven_by_timers(const Graph& graph);

}  // namespace eplc::ir

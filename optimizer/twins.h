#pragma once

#include <map>
#include <optional>

#include "ir/graph.h"

namespace eplc::optimizer {

/// An earlier operator that does the same to the same rows.
struct Twin {
  ir::NodeId node{};
  /// Its names for the later one's columns, where they differ.
  std::map<ir::ColumnId, ir::ColumnId> columns;

  ir::ColumnId name_for(ir::ColumnId column) const {
    const auto other = columns.find(column);
    return other != columns.end() ? other->second : column;
  }
};

/// The first twin of each operator that has one. Nothing that can fail, has an effect or is in a context does.
ir::Table<ir::NodeId, std::optional<Twin>> find_twins(const ir::Graph& graph);

}  // namespace eplc::optimizer

#pragma once

#include <string>

#include "codegen/columns/lanes.h"

// The types and functions that tell runtime/core/columns what a lane computes.
namespace eplc::codegen {

/// Whether each of the lane's aggregates has a column accumulator, and its rows can be held in columns.
bool has_plan(const ir::Graph& graph, const Lane& lane);

/// Declares the lane's `Plan` for `ColumnAggregate`, and gives its name.
std::string declare_plan(Program& program, const Lane& lane);

/// Declares a function from a row to the row that leaves the passage, absent if it is rejected; and gives its name.
std::string declare_passage(Program& program, const Passage& passage, ir::NodeId to);

}  // namespace eplc::codegen

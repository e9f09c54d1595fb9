#pragma once

#include "ir/diagnostics.h"
#include "ir/walk.h"

// The field of a `value` curve is one of the output's own, or else one of a source that the output reads.
namespace eplc::placement {

/// Has the sources deliver the field, if the optimizer has found that no statement reads it.
void keep_valued_field(ir::Graph& graph, ir::NodeId sink, const ir::Quality& quality);

/// The columns that hold the field's value on its way to the output. Reports a field that is unknown or no number.
ir::ColumnSet valued_columns(const ir::Graph& graph, ir::NodeId sink, const ir::Quality& quality,
                             ir::Diagnostics& diagnostics);

}  // namespace eplc::placement

#pragma once

#include <optional>

#include "placement/model/problem.h"

namespace eplc::placement {

/// Follows a private field through the graph. An edge reveals it if a column is computed from it, or if it decides
/// which rows there are: `select ts from S where hr > 120` reveals `hr`. Only a released stream or output ends that.
/// Nothing if the queries have no such field, which is reported.
std::optional<Confinement> confine(const Problem& problem, const Named<Secret>& secret, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement

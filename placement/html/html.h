#pragma once

#include <string>

#include "ir/graph.h"
#include "ir/source.h"

namespace eplc::placement {

/// `plan.json` as one page that needs no network and runs no script. `graph` is that of the chosen plan.
std::string to_html(const std::string& json, const ir::Graph& graph, const ir::Sources& sources);

}  // namespace eplc::placement

#pragma once

#include <string>

#include "codegen/site.h"

namespace eplc::codegen {

/// Whether it is a lone `ext_timed` or `unique` window or a `length` for each key, which nothing searches and whose
/// parameters are plain. Each of its deliveries ends with its one inserted row.
bool is_light(const Program& program, ir::NodeId id);

/// Prints the handlers of a class of window/light.h that stands in for the general window `state`, which has its `add`.
void print_light(const Site& site, const ir::Window& window, const std::string& state);

}  // namespace eplc::codegen

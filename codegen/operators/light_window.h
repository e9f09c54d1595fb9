#pragma once

#include <string>

#include "codegen/site.h"

namespace eplc::codegen {

/// Whether it is a lone `ext_timed` or `unique` window or a `length` for each key, which nothing searches and whose
/// parameters are plain. Each of its deliveries ends with its one inserted row.
bool is_light(const Program& program, ir::NodeId id);
/// The same for a `sort` window without groups, which may end a delivery by removing its new row.
bool is_light_sort(const Program& program, ir::NodeId id);
/// The same for a batch window without groups that starts with its first row.
bool is_light_batch(const Program& program, ir::NodeId id);

/// Prints the handlers of a class of window/light.h that stands in for the general window `state`, which has its `add`.
void print_light(const Site& site, const ir::Window& window, const std::string& state);
/// The same for a batch window, whose `BatchRule` for the input row is `rule`.
void print_light_batch(const Site& site, const ir::Window& window, const std::string& state, const std::string& rule);

/// Has the timer of a `BatchClock`, and the end of the input, run the statement `close`.
void close_batches_by(const Site& site, const std::string& clock, const std::string& close);

}  // namespace eplc::codegen

#pragma once

#include <functional>
#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// `push_batch_SOURCE(count, times, columns)`: what can be done a chunk at a time is, and the rest event by event.
std::string print_batch_loop(Program& program, ir::NodeId source);

/// How the columns of a batch are read.
struct BatchForm {
  std::string column_type;
  std::function<std::string(std::string_view column, ir::Type type, std::string_view index, bool nulls)> value;
  /// Of each of the row's columns, among those of the batch.
  std::vector<std::ptrdiff_t> positions;
  /// Worth fetching ahead.
  Lines arrays;
  /// Each after a comma.
  std::string more_parameters;
};

/// The same for any node that has `push_NAME` and `push_one_NAME`.
std::string print_batch_loop(Program& program, ir::NodeId source, const BatchForm& form);

}  // namespace eplc::codegen

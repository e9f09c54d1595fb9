#pragma once

#include <string>

#include "codegen/site.h"

namespace eplc::codegen {

/// The code of an `#expr` or `#expr_batch` window.
struct WindowCondition {
  /// Its class in `runtime/core/window/expression.h`.
  std::string policy;
  /// What the new row gives the condition's aggregates.
  std::string values;
  /// A local lambda that tests the condition.
  std::string name;
  std::string definition;
};

/// `row` has the new row in scope.
WindowCondition print_window_condition(const Site& site, const ir::KeepWhile& keep, const Exprs& row);

}  // namespace eplc::codegen

#pragma once

#include <optional>
#include <vector>

#include "ir/function.h"
#include "ir/type.h"

namespace eplc::optimizer {

struct Constant {
  ir::Value value;
  ir::Type type;
};

/// What the runtime's own function gives. Nothing if it fails, needs a host service, or works on lists or dynamic
/// values: such a call is left to run.
std::optional<ir::Value> evaluate(ir::Function function, const std::vector<Constant>& operands, ir::Type result);

}  // namespace eplc::optimizer

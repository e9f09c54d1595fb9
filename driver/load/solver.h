#pragma once

#include "placement/load/load_model.h"

namespace eplc::driver {

/// The planner's `ShedSolver`: the linear program that running nodes solve, at the planned rates.
placement::Shedding solve_shedding(const std::string& model, double capacity);

}  // namespace eplc::driver

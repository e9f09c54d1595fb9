#pragma once

#include "placement/search/relaxation.h"

namespace eplc::placement {

/// Hands a relaxation to CBC, with its limits and the space's rules as constraints, and offers the contest what comes
/// back. Gives a bound on the scheme. It stops within `tolerance` of the best, or at about `until`.
double solve_as_integer_program(Trial& trial, const Relaxation& relaxation, double tolerance, Work until);

}  // namespace eplc::placement

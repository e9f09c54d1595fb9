#pragma once

#include <optional>
#include <string>

#include "codegen/project/project.h"
#include "driver/program.h"

// Other placements of one program, which are compiled into its nodes so that they can go over to them by themselves.
namespace eplc::driver {

/// Why running nodes could not go from one to the other and back with no coordinator, if they could not.
std::optional<std::string> obstacle_to_switching(const Program& program, const placement::Plan& one,
                                                 const placement::Plan& other);

/// For each device, what its program needs of `plan.alternatives`. It leaves them all out, with a warning, unless one
/// node can lead every switch.
std::vector<codegen::Alternatives> print_alternatives(const Program& program, const placement::Plan& plan);

}  // namespace eplc::driver

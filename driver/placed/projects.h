#pragma once

#include <cstddef>
#include <string>

#include "codegen/project/build.h"
#include "driver/program.h"

namespace eplc::driver {

/// Adds to a device's fragment what its program needs with it.
codegen::Printed printed_for(const Program& program, const placement::Plan& plan, std::size_t device,
                             codegen::Fragment fragment);

codegen::Project project_of(const Program& program, const placement::Plan& plan, std::size_t device,
                            const codegen::Alternatives& alternatives = {});

/// "9120 B of flash, 810 B of static RAM"
std::string describe(const codegen::ImageSize& size);

}  // namespace eplc::driver

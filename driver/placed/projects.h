#pragma once

#include <cstddef>
#include <string>

#include "codegen/project/build.h"
#include "driver/program.h"

namespace eplc::driver {

codegen::Project project_of(const Program& program, const placement::Plan& plan, std::size_t device);
/// With a fragment that has been printed already.
codegen::Project project_of(const Program& program, const placement::Plan& plan, std::size_t device,
                            codegen::Fragment fragment);

/// "9120 B of flash, 810 B of static RAM"
std::string describe(const codegen::ImageSize& size);

}  // namespace eplc::driver

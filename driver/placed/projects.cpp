#include "driver/placed/projects.h"

#include <fmt/core.h>

#include "codegen/device.h"
#include "driver/host_code.h"

namespace eplc::driver {

codegen::Project project_of(const Program& program, const placement::Plan& plan, std::size_t device) {
  return project_of(program, plan, device, codegen::print_device(plan, device, program.sources));
}

codegen::Project project_of(const Program& program, const placement::Plan& plan, std::size_t device,
                            codegen::Fragment fragment) {
  const codegen::Files host_files =
      host_files_for(program, fragment.source, is_microcontroller(plan.devices[device].profile));
  fragment.source = guard_against_macros(program, std::move(fragment.source));
  return codegen::make_project(plan, device, fragment, host_files);
}

std::string describe(const codegen::ImageSize& size) {
  return fmt::format("{} B of flash, {} B of static RAM", size.flash, size.static_ram);
}

}  // namespace eplc::driver

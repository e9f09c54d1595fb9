#include "driver/placed/projects.h"

#include <fmt/core.h>

#include "codegen/device.h"
#include "driver/host_code.h"

namespace eplc::driver {

codegen::Printed printed_for(const Program& program, const placement::Plan& plan, std::size_t device,
                             codegen::Fragment fragment) {
  const placement::Device& node = plan.devices[device];
  codegen::Files host_files = host_files_for(program, fragment.source, is_microcontroller(node.profile));
  fragment.source = guard_against_macros(program, std::move(fragment.source));
  // So that its id differs from that of the same fragment in a program that has no others to go over to.
  if (!plan.alternatives.empty() && !is_microcontroller(node.profile))
    fragment.source += "// The plan has alternatives.\n";
  return {node.symbol, std::move(fragment), std::move(host_files), node.arguments, codegen::uses_regexp(node.graph)};
}

codegen::Project project_of(const Program& program, const placement::Plan& plan, std::size_t device,
                            const codegen::Alternatives& alternatives) {
  return codegen::make_project(plan, device,
                               printed_for(program, plan, device, codegen::print_device(plan, device, program.sources)),
                               alternatives);
}

std::string describe(const codegen::ImageSize& size) {
  return fmt::format("{} B of flash, {} B of static RAM", size.flash, size.static_ram);
}

}  // namespace eplc::driver

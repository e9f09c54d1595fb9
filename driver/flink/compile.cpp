#include "driver/flink/compile.h"

#include <fmt/core.h>

#include "codegen/flink/job_project.h"
#include "codegen/project/build.h"
#include "driver/host_code.h"
#include "driver/placed/projects.h"
#include "runtime/host/live/attachment.h"

namespace eplc::driver {
namespace {

/// The job has the outputs, so the ingress keeps nothing that was said of them.
std::vector<std::string> ingress_arguments(const placement::Device& device) {
  std::vector<std::string> kept;
  bool is_of_output = false;
  for (const std::string& argument : device.arguments) {
    const bool writes =
        argument.starts_with("--write=") && !argument.starts_with(fmt::format("--write={}=", host::kLateOutput));
    is_of_output = writes || argument.starts_with("--urgent=") || (is_of_output && argument.starts_with("--with="));
    if (!is_of_output) kept.push_back(argument);
    if (writes) {
      fmt::print(stderr, "eplc: warning: node {} runs on Flink, so results go to the job's sink, and not to {}\n",
                 device.name, argument.substr(argument.find('=', argument.find('=') + 1) + 1));
    }
  }
  kept.push_back(fmt::format("--write=parcels=spool:{}.spool", device.name));
  return kept;
}

codegen::Project library_project(const Program& program, const placement::Plan& plan, std::size_t device) {
  std::vector<codegen::StageText> stages = codegen::print_stages(plan, device, program.sources);
  codegen::Files host_files;
  for (auto& [name, text] : stages) {
    host_files.merge(host_files_for(program, text.source, false));
    text.source = guard_against_macros(program, std::move(text.source));
  }
  const placement::Device& node = plan.devices[device];
  return codegen::make_job_library(stages, host_files, node.profile.processor, codegen::uses_regexp(node.graph));
}

}  // namespace

codegen::Project ingress_project(const Program& program, const placement::Plan& plan, std::size_t device) {
  placement::Plan of_ingress = plan;
  of_ingress.devices[device].arguments = ingress_arguments(plan.devices[device]);
  of_ingress.devices[device].graph = {};
  return codegen::make_project(
      of_ingress, device,
      printed_for(program, of_ingress, device, codegen::print_ingress(plan, device, program.sources, true)));
}

std::vector<std::string> add_jobs(const Program& program, const placement::Plan& plan, bool sources_only,
                                  const std::string& workshop, codegen::Files& files) {
  std::vector<std::string> jars;
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    if (!plan.devices[device].job) continue;
    const std::string& name = plan.devices[device].name;
    const std::string folder = name + "/flink/";
    const codegen::Project library = library_project(program, plan, device);
    const std::string properties = codegen::print_job_properties(plan, device);
    for (const auto& [path, text] : codegen::job_sources(library, name, properties)) files[folder + path] = text;
    if (sources_only) continue;
    const auto flink = codegen::find_flink();
    const auto* lack = std::get_if<std::string>(&flink);
    if (const auto obstacle = lack != nullptr ? *lack : codegen::obstacle_to_building(library)) {
      fmt::print(stderr, "eplc: warning: node {} gets the sources of its job but no jar: {}\n", name, *obstacle);
      continue;
    }
    files[jars.emplace_back(folder + name + ".jar")] = codegen::read_file(codegen::build_job_jar(
        library, properties, std::get<codegen::FlinkInstallation>(flink), fmt::format("{}/{}.job", workshop, name)));
  }
  return jars;
}

}  // namespace eplc::driver

#include "driver/compile.h"

#include <fmt/core.h>

#include <filesystem>

#include "codegen/project/build.h"
#include "codegen/project/uplink_decoder.h"
#include "codegen/project/workshop.h"
#include "driver/change/alternatives.h"
#include "driver/change/planning.h"
#include "driver/change/record.h"
#include "driver/cli/commands.h"
#include "driver/cli/shared_options.h"
#include "driver/deploy/manifest.h"
#include "driver/flink/compile.h"
#include "driver/placed/projects.h"
#include "driver/plan.h"
#include "driver/plan_lock.h"
#include "driver/self_tests.h"

namespace eplc::driver {
namespace {

struct CompileOptions {
  QueryOptions query;
  SystemOptions system;
  std::string folder;
  bool sources_only = false;
  bool list_inputs = false;
  bool changeable = false;
};

using codegen::Files;
using codegen::Project;

/// Adds the sources of each node, and returns the projects that this machine can build.
std::vector<Project> write_projects(const Program& program, const placement::Plan& plan, const BuildRequest& request,
                                    Files& files) {
  std::vector<Project> buildable;
  const auto self_tests = work_out_self_tests(program, plan);
  const std::vector<codegen::Alternatives> alternatives = print_alternatives(program, plan);
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    Project project = plan.devices[device].job ? ingress_project(program, plan, device)
                                               : project_of(program, plan, device, alternatives[device]);
    if (codegen::has_port(plan.devices[device])) codegen::add_port(project, plan, device, self_tests[device]);
    codegen::add_uplink_decoders(project, plan, device);
    for (const auto& [path, text] : project.files) files[project.name + "/" + path] = text;
    if (request.sources_only) continue;
    if (request.loadable.contains(project.name)) codegen::make_loadable(project);
    if (const auto obstacle = codegen::obstacle_to_building(project)) {
      fmt::print(stderr, "eplc: warning: node {} gets sources but no program: {}\n", project.name, *obstacle);
    } else {
      buildable.push_back(std::move(project));
    }
  }
  return buildable;
}

/// A node without operators has an image all the same, but nobody flashes it.
void add_images(const Compiled& output, const placement::Plan& plan, placement::Evidence& evidence) {
  for (placement::DeviceId device = 0; device < plan.devices.size(); ++device) {
    const auto image = output.images.find(plan.devices[device].name);
    if (image == output.images.end() || plan.devices[device].graph.nodes.empty()) continue;
    evidence[device].image = {image->second.static_ram, image->second.flash};
  }
}

/// For a build system, which so knows when to compile again.
void list_inputs(const Program& program, const SystemOptions& system) {
  std::vector<std::string> paths = program.sources.paths();
  for (const host::InputFile& sample : system.sample.files) paths.push_back(sample.path);
  for (const std::string& path : paths) {
    const bool is_own_lock = path == system.lock && !system.writes_lock;
    if (!is_own_lock && std::filesystem::is_regular_file(path))
      fmt::print("{}\n", std::filesystem::absolute(path).lexically_normal().string());
  }
}

void compile(const CompileOptions& options) {
  Program program = load_program(options.query);
  if (options.changeable) keep_statements_apart(program);
  const SystemOptions system = with_lock_in(options.folder, options.system);
  Compiled output;
  const placement::Plan plan =
      plan_program(program, system, {}, [&](const placement::Plan& tried, placement::Evidence& evidence) {
        codegen::check_replaceable(options.folder);
        output = build_nodes(program, tried, {options.folder, options.sources_only});
        add_images(output, tried, evidence);
      });
  add_plan_files(output.files, plan);
  Record record{options.query, options.changeable, system.file, layout_of(program, plan), options.query.catalogue.file};
  record.root = options.folder;
  output.files.merge(print_record(record, program, system.lock));
  record_lock(system, plan);
  codegen::replace_folder(options.folder, std::move(output.files));
  fmt::print(stderr, "{}", output.lines);
  if (options.list_inputs) list_inputs(program, system);
}

}  // namespace

Compiled build_nodes(const Program& program, const placement::Plan& plan, const BuildRequest& request) {
  Compiled output;
  const std::vector<Project> projects = write_projects(program, plan, request, output.files);
  const codegen::Workshop workshop;
  const auto unlinked = codegen::build_projects(projects, workshop.path());
  for (const Project& project : projects) {
    const auto keep = [&](const std::string& product) {
      const std::string path = project.name + "/" + product;
      output.files[path] = codegen::read_file(workshop.path() + "/" + path);
    };
    keep(project.library());
    if (const auto failure = unlinked.find(project.name); failure != unlinked.end()) {
      fmt::print(stderr,
                 "eplc: warning: node {} gets a library but no program; link it with the host code that it calls\n{}\n",
                 project.name, failure->second);
      continue;
    }
    keep(project.program());
    if (project.loadable_sources)
      output.fragments[project.name] =
          codegen::read_file(workshop.path() + "/" + project.name + "/" + codegen::kLoadableFile);
    output.lines += (std::filesystem::path(request.folder) / project.name / project.program()).string();
    if (project.is_bare_metal) {
      output.lines += ": " + describe(output.images[project.name] = codegen::measure_image(project, workshop.path()));
    }
    output.lines += '\n';
  }
  for (const std::string& jar : add_jobs(program, plan, request.sources_only, workshop.path(), output.files))
    output.lines += (std::filesystem::path(request.folder) / jar).string() + '\n';
  return output;
}

void add_plan_files(Files& files, const placement::Plan& plan) {
  files.insert({{"plan.json", plan.json},
                {"plan.html", plan.html},
                {kLockName, plan.lock},
                {kManifestFile, print_manifest(plan)}});
}

Command compile_command() {
  Command command{
      "compile", "Write and build a project for each node", {"eplc compile steps.epl --system wrist.json -o out"}};
  auto& options = command.runs<CompileOptions>(compile);
  add_queries(command, options.query).required();
  add_catalogue(command, options.query.catalogue);
  add_system(command, options.system).required();
  add_time(command, options.system.sample);
  command.text("-o", "DIR", "The folder for the plan and the projects", options.folder).required();
  command.flag("--changeable", "Keep every inserted stream whole, for the queries that 'eplc add' may bring",
               options.changeable);
  command.flag("--sources-only", "Write the projects, and build nothing", options.sources_only);
  command.flag("--list-inputs", "Print the files that it read", options.list_inputs);
  return command;
}

}  // namespace eplc::driver

#include "runtime/host/agent/agent.h"

#include <fmt/core.h>

#include <filesystem>

#include "codegen/project/build.h"
#include "codegen/project/workshop.h"
#include "driver/cli/commands.h"
#include "driver/exit.h"

namespace eplc::driver {
namespace {

constexpr const char* kMoreHelp = R"(
Or --build aarch64|x86_64 -o FILE writes an agent that takes the same options, and needs no eplc.

Examples:
  eplc agent --node gateway --keys keys --root run/gateway --listen 7402
  eplc agent --build aarch64 -o eplc-agent
)";

void build_agent(const std::string& processor, const std::string& path) try {
  if (processor != "aarch64" && processor != "x86_64") throw Failure(Exit::usage, "--build takes aarch64 or x86_64");
  const codegen::Project project = codegen::make_agent_project(processor == "aarch64" ? placement::Processor::aarch64
                                                                                      : placement::Processor::x86_64);
  if (const auto obstacle = codegen::obstacle_to_building(project)) throw Failure(Exit::fault, *obstacle);
  const codegen::Workshop workshop;
  std::ignore = codegen::build_projects({project}, workshop.path());
  std::filesystem::copy_file(workshop.path() + "/" + project.name + "/" + project.program(), path,
                             std::filesystem::copy_options::overwrite_existing);
} catch (const std::filesystem::filesystem_error& error) {
  throw Failure(Exit::fault, fmt::format("cannot write '{}': {}", path, error.code().message()));
}

/// Serves as an agent; or, given `--build PROCESSOR -o FILE`, writes one that needs no eplc.
void agent(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments[0] == "--build") {
    if (arguments.size() != 4 || arguments[2] != "-o") throw Failure(Exit::usage, "say --build PROCESSOR -o FILE");
    return build_agent(arguments[1], arguments[3]);
  }
  if (const int status = host::run_agent("eplc", arguments); status != 0) throw Failure(static_cast<Exit>(status));
  if (arguments[0] == "--help" || arguments[0] == "-h") fmt::print("{}", kMoreHelp);
}

}  // namespace

/// It reads its own options, since it is also built without eplc.
Command agent_command() {
  return {.name = "agent", .summary = "Take programs from eplc deploy, and keep a node running", .run_with = agent};
}

}  // namespace eplc::driver

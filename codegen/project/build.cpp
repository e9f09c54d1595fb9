#include "codegen/project/build.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <set>
#include <sstream>

#include "codegen/project/process.h"
#include "codegen/project/runtime_files.h"
#include "codegen/toolchain/cache.h"
#include "ir/diagnostics.h"

namespace eplc::codegen {
namespace {

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string ask(const Words& command) {
  const JobResult result = run_jobs({{command}}).front();
  if (!result.succeeded) throw ProjectError(fmt::format("{} failed:\n{}", command.front(), result.output));
  return result.output;
}

Words compiler_of(const Project& project) {
  return Words{project.platform->tool("g++")} + project.platform->machine_flags;
}

/// A compiler that does not have a file repeats its name, in place of a path.
bool compiler_has(const Project& project, const std::string& file) {
  return ask(compiler_of(project) + Words{"-print-file-name=" + file}).starts_with('/');
}

/// Compiles everything, and then links everything.
class Builder {
 public:
  explicit Builder(std::string folder) : folder_(std::move(folder)) {}

  void add(const Project& project) {
    const std::string folder = folder_ + "/" + project.name;
    write_files(folder, project.files);
    write_files(folder, {{project.program(), ""}, {project.library(), "!<arch>\n"}});
    if (project.has_host_code) with_host_code_.insert(project.name);
    // For includes in quotes only, so that no node's header hides one of the system's.
    const Words compile = compiler_of(project) + Words{"-std=c++17", "-w", "-c", "-iquote."} + project.compile_flags;
    compiles_.push_back({compile + Words{project.symbol + ".cpp", "-o", "fragment.o"}, folder});
    compiles_.push_back({compile + Words{kMainFile, "-o", "main.o"}, folder});
    const std::string version = ask({project.platform->tool("g++"), "--version"});
    Words link = compiler_of(project) + Words{"-o", project.program(), "main.o", "fragment.o"};
    for (const std::string& source : project.runtime_sources) {
      link.push_back(cached_object({compile + Words{source}, folder}, version, project.files.at(source)));
    }
    for (const std::string& source : project.alternative_sources) {
      link.push_back(source + ".o");
      compiles_.push_back({compile + Words{source, "-o", link.back()}, folder});
    }
    links_.push_back({link + project.link_flags, folder});
    if (project.loadable_sources) add_loadable(project, {compile, folder}, version);
    Words archive{project.platform->tool("ar"), "rcsD", project.library(), "fragment.o"};
    for (const std::string& source : project.library_sources) {
      if (source.starts_with("runtime/") || source.starts_with("program/")) {
        archive.push_back(cached_object({compile + Words{source}, folder}, version, project.files.at(source)));
      } else {
        archive.push_back(source + ".o");
        compiles_.push_back({compile + Words{source, "-o", archive.back()}, folder});
      }
    }
    links_.push_back({archive, folder});
  }

  std::map<std::string, std::string> run() {
    if (const auto failures = run_all(compiles_); !failures.empty()) throw ProjectError(failures.begin()->second);
    for (const auto& [path, object] : fresh_objects_) {
      if (std::rename(object.path().c_str(), path.c_str()) != 0) throw ProjectError("cannot write '" + path + "'");
    }
    return run_all(links_);
  }

 private:
  void add_loadable(const Project& project, const Job& compile, const std::string& version) {
    compiles_.push_back({compile.command + Words{kLoadableEntry, "-o", "entry.o"}, compile.folder});
    Words link = compiler_of(project) +
                 Words{"-shared", "-s",         "-o",          kLoadableFile,
                       "entry.o", "fragment.o", "-Wl,-z,defs", std::string("-Wl,--version-script=") + kLoadableExports};
    for (const std::string& source : *project.loadable_sources)
      link.push_back(
          cached_object({compile.command + Words{source}, compile.folder}, version, project.files.at(source)));
    links_.push_back({link + project.link_flags, compile.folder});
  }

  std::string cached_object(Job job, const std::string& compiler_version, const std::string& source) {
    const Files includes = embedded_includes(source);
    std::vector<std::string_view> inputs{compiler_version, source};
    inputs.insert(inputs.end(), job.command.begin(), job.command.end());
    for (const auto& [name, text] : includes) inputs.emplace_back(text);
    std::string path = cache_.entry(digest(inputs) + ".o");
    if (access(path.c_str(), R_OK) == 0) return path;
    if (const auto [object, is_new] = fresh_objects_.try_emplace(path, cache_.folder()); is_new) {
      compiles_.push_back({job.command + Words{"-o", object->second.path()}, job.folder});
    }
    return path;
  }

  /// Returns the failures by node. Only host code can be to blame for one.
  std::map<std::string, std::string> run_all(const std::vector<Job>& jobs) const {
    const std::vector<JobResult> results = run_jobs(jobs);
    std::map<std::string, std::string> failures;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (results[i].succeeded) continue;
      const std::string node = jobs[i].folder.substr(folder_.size() + 1);
      const std::string& output = results[i].output;
      const std::string message = fmt::format("{} cannot build node {}:\n{}", jobs[i].command.front(), node,
                                              output.substr(0, output.find_last_not_of('\n') + 1));
      if (!with_host_code_.contains(node)) throw ir::Bug(message);
      failures.emplace(node, message);
    }
    return failures;
  }

  std::string folder_;
  Cache cache_;
  std::map<std::string, TemporaryFile> fresh_objects_;
  std::vector<Job> compiles_;
  std::vector<Job> links_;
  std::set<std::string> with_host_code_;
};

}  // namespace

std::optional<std::string> obstacle_to_building(const Project& project) {
  if (!project.platform) return "eplc has no compiler for its processor; add its folder to the firmware's own project";
  const Platform& platform = *project.platform;
  if (!find_program(platform.tool("g++")) || !compiler_has(project, platform.proof)) {
    return fmt::format("{} or its libraries are missing; install {}", platform.tool("g++"), platform.packages);
  }
  for (const Library& library : project.libraries) {
    if (library.links.empty() || compiler_has(project, fmt::format("lib{}.so", library.links.front()))) continue;
    return fmt::format("{} has no {}, which the node needs for {}; install {}:{}", platform.tool("g++"), library.name,
                       library.purpose, library.package, platform.architecture);
  }
  return std::nullopt;
}

std::map<std::string, std::string> build_projects(const std::vector<Project>& projects, const std::string& folder) {
  Builder builder(folder);
  for (const Project& project : projects) builder.add(project);
  return builder.run();
}

ImageSize measure_image(const Project& project, const std::string& folder) {
  const std::string table =
      ask({project.platform->tool("size"), "-B", folder + "/" + project.name + "/" + project.program()});
  std::uint64_t text = 0;
  std::uint64_t data = 0;
  std::uint64_t bss = 0;
  if (!(std::istringstream(table.substr(table.find('\n'))) >> text >> data >> bss))
    throw ir::Bug("no sizes in " + table);
  return {text + data, data + bss};
}

}  // namespace eplc::codegen

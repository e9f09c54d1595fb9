#include "codegen/flink/job_project.h"

#include "codegen/project/build.h"
#include "codegen/project/process.h"
#include "codegen/project/runtime_files.h"
#include "codegen/project/templates.h"
#include "codegen/text.h"
#include "codegen/toolchain/cache.h"
#include "codegen/toolchain/format.h"
#include "targets/embedded.h"

namespace eplc::codegen {
namespace {

constexpr const char* kJniSource = "targets/cloud/flink/jni.cpp";
constexpr std::string_view kJavaFolder = "targets/cloud/flink/java/";
/// The JDK's tools end before an optimizing compiler would pay.
constexpr const char* kQuickJvm = "-J-XX:TieredStopAtLevel=1";

Files java_sources() {
  Files sources;
  for (const targets::EmbeddedFile& file : targets::embedded_files(kJavaFolder))
    sources["java/" + std::string(file.path.substr(kJavaFolder.size()))] = file.text;
  return sources;
}

std::string digest_of(const Files& files, const std::string& more) {
  std::vector<std::string_view> parts{more};
  for (const auto& [path, text] : files) parts.insert(parts.end(), {path, text});
  return digest(parts);
}

}  // namespace

Project make_job_library(const std::vector<StageText>& stages, const Files& host_files, placement::Processor processor,
                         bool needs_regexp) {
  Project project{"job", "job", {}, platform_of(processor)};
  add_with_includes(
      project.files, "job.cpp",
      fill_template("flink/job.cpp", {{"SERVICES", needs_regexp ? "services" : "services_without_regexp"}}));
  add_with_includes(project.files, kJniSource, embedded(kJniSource));
  if (needs_regexp) add_with_includes(project.files, kRegexpSource, embedded(kRegexpSource));
  for (const auto& [name, text] : stages) {
    add_with_includes(project.files, name + ".h", format_code(text.header));
    add_with_includes(project.files, name + ".cpp", format_code(text.source));
    project.library_sources.push_back(name + ".cpp");
  }
  for (const auto& [path, text] : host_files) project.files["host/" + path] = text;
  project.has_host_code = !host_files.empty();
  complete_for_linux(project);
  project.runtime_sources.emplace_back(kJniSource);
  project.link_flags.insert(project.link_flags.end(), {"-ldl", "-Wl,-Bsymbolic", "-Wl,-z,defs"});
  return project;
}

Files job_sources(const Project& library, const std::string& name, const std::string& properties) {
  Files files = library.files;
  files.merge(java_sources());
  files["job.properties"] = properties;
  files["CMakeLists.txt"] = fill_template(
      "flink/job.cmake",
      {{"NAME", name},
       {"FLAGS", join(library.compile_flags, " ")},
       {"SOURCES", join({join(library.library_sources, "\n  "), join(library.runtime_sources, "\n  ")}, "\n  ")},
       {"LINK_FLAGS", join(library.link_flags, " ")}});
  return files;
}

/// To the builder of nodes it is a program without a `main`, which also links its library's sources.
std::string build_job_library(Project library, const FlinkInstallation& flink, const std::string& folder) {
  if (const auto obstacle = obstacle_to_building(library)) throw ProjectError("cannot build the job: " + *obstacle);
  library.files[kMainFile] = "";
  for (const char* headers : {"/include", "/include/linux"})
    library.compile_flags.push_back("-I" + flink.java_home + headers);
  for (const std::string& source : library.library_sources)
    library.link_flags.insert(library.link_flags.begin(), source + ".o");
  library.link_flags.emplace_back("-shared");
  const auto failures = build_projects({library}, folder);
  if (!failures.empty()) throw ProjectError(failures.begin()->second);
  return folder + "/" + library.name + "/" + library.program();
}

std::string build_job_classes(const FlinkInstallation& flink, const std::string& folder) {
  const Files sources = java_sources();
  write_files(folder, sources);
  Words compile{flink.tool("javac"), kQuickJvm, "--release", "17", "-proc:none", "-cp",
                flink.class_path(),  "-d",      "classes"};
  for (const auto& [path, text] : sources) compile.push_back(path);
  run_tool(compile, folder);
  run_tool({flink.tool("jar"), kQuickJvm, "-cfe", "classes.jar", "eplc.flink.Job", "-C", "classes", "."}, folder);
  return folder + "/classes.jar";
}

std::string build_job_jar(const Project& library, const std::string& properties, const FlinkInstallation& flink,
                          const std::string& folder) {
  const std::string jar = build_job_classes(flink, folder);
  write_files(folder, {{"eplc/flink/libjob.so", read_file(build_job_library(library, flink, folder))},
                       {"eplc/flink/job.properties", properties}});
  run_tool({flink.tool("jar"), kQuickJvm, "-uf", jar, "eplc"}, folder);
  return jar;
}

std::string digest_of_library(const Project& library) { return digest_of(library.files, join(library.compile_flags)); }

std::string digest_of_classes(const FlinkInstallation& flink) {
  return digest_of(java_sources(), flink.java_home + ':' + flink.class_path());
}

void run_tool(const Words& command, const std::string& folder) {
  const JobResult result = run_jobs({{command, folder}}).front();
  if (!result.succeeded) throw ProjectError(fmt::format("{} failed:\n{}", command.front(), result.output));
}

}  // namespace eplc::codegen

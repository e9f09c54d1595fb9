#include "codegen/project/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/toolchain/format.h"
#include "ir/analysis.h"
#include "ir/diagnostics.h"
#include "targets/embedded.h"

namespace eplc::codegen {
namespace {

constexpr const char* kLinkerScript = "targets/wearable/mps2/image.ld";

std::string embedded(const std::string& path) {
  if (const auto text = targets::embedded_file(path)) return std::string(*text);
  throw ir::Bug("eplc was built without " + path);
}

void add_includes(std::string_view text, Files& files) {
  constexpr std::string_view kInclude = "#include \"";
  for (std::size_t at = text.find(kInclude); at != std::string_view::npos; at = text.find(kInclude, at)) {
    at += kInclude.size();
    const std::string path(text.substr(at, text.find('"', at) - at));
    const auto included = targets::embedded_file(path);
    if (included && files.emplace(path, *included).second) add_includes(*included, files);
  }
}

bool uses_regexp(const ir::Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(),
                     [&](const ir::Node& node) { return ir::effects_of(graph, node.op).needs.regexp; });
}

std::string join(const Words& words, std::string_view between = " ") {
  return fmt::format("{}", fmt::join(words, between));
}

class ProjectMaker {
 public:
  ProjectMaker(const placement::Plan& plan, std::size_t device) : plan_(plan), device_(plan.devices[device]) {
    project_ = {device_.name,
                device_.symbol,
                {},
                platform_of(device_.profile.processor),
                is_microcontroller(device_.profile),
                uses_regexp(device_.graph)};
    project_.compile_flags = {"-ffp-contract=off", "-fno-math-errno", "-ffunction-sections", "-fdata-sections"};
    // For host code: Arm's `char` is otherwise unsigned. Every node has them, so that all share the compiled runtime.
    add_flags({"-fsigned-char", "-Wno-attributes"});
    project_.link_flags = {"-Wl,--gc-sections"};
  }

  Project make(const Fragment& fragment, const Files& host_files) {
    add(device_.symbol + ".h", format_code(fragment.header));
    add(device_.symbol + ".cpp", format_code(fragment.source));
    add_host_files(host_files);
    project_.is_bare_metal ? add_image() : add_linux_program();
    add_cmake();
    return std::move(project_);
  }

 private:
  void add(const std::string& path, const std::string& text) {
    project_.files[path] = text;
    add_includes(text, project_.files);
  }

  void add_source(const std::string& path) {
    add(path, embedded(path));
    project_.runtime_sources.push_back(path);
  }

  void add_flags(const Words& flags) {
    project_.compile_flags.insert(project_.compile_flags.end(), flags.begin(), flags.end());
  }

  void add_host_files(const Files& host_files) {
    if (host_files.empty()) return;
    for (const auto& [path, text] : host_files) project_.files["host/" + path] = text;
    project_.has_host_code = true;
  }

  void add_image() {
    add_flags({"-Os", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"});
    if (!project_.platform) return;
    add(kMainFile, fill("mps2_main.cpp"));
    add(kLinkerScript, embedded(kLinkerScript));
    add_source("targets/wearable/mps2/board.cpp");
    add_source("targets/wearable/mps2/harness.cpp");
    project_.link_flags.insert(project_.link_flags.end(),
                               {"-nostartfiles", "--specs=nano.specs", std::string("-T") + kLinkerScript});
  }

  void add_linux_program() {
    add_flags({"-O2", "-fPIC"});
    add(kMainFile, fill("linux_main.cpp"));
    for (std::size_t known = 0; std::exchange(known, project_.files.size()) != project_.files.size();) {
      for (const targets::EmbeddedFile& file : targets::embedded_files("runtime/host/")) {
        if (const std::string path(file.path); is_missing_source(path)) add_source(path);
      }
    }
    project_.link_flags.emplace_back("-pthread");
    if (project_.needs_re2) project_.link_flags.emplace_back("-lre2");
  }

  /// A source with a header of its own is needed once something includes that.
  bool is_missing_source(const std::string& path) const {
    if (!path.ends_with(".cpp") || project_.files.contains(path)) return false;
    if (path.ends_with("_regexp.cpp")) return project_.needs_re2;
    const std::string header = path.substr(0, path.rfind('.')) + ".h";
    return project_.files.contains(header) || !targets::embedded_file(header);
  }

  void add_cmake() {
    add("CMakeLists.txt", fill("library.cmake") + (project_.platform ? fill("program.cmake") : ""));
    if (project_.platform) add("toolchain.cmake", fill("toolchain.cmake"));
  }

  /// CMake links in another folder.
  Words cmake_link_flags() const {
    Words flags = project_.link_flags;
    for (std::string& flag : flags) {
      if (flag.starts_with("-T")) flag = fmt::format("\"-T \\\"${{PROJECT_SOURCE_DIR}}/{}\\\"\"", flag.substr(2));
    }
    return flags;
  }

  /// A template of targets/project/. A node's name is a plain word, and no other text of the user's is put in.
  std::string fill(const std::string& name) const {
    const Platform platform = project_.platform.value_or(Platform{});
    const Files values = {{"NAME", device_.name},
                          {"SYMBOL", device_.symbol},
                          {"PLAN", fmt::format("{:016x}", plan_.id)},
                          {"PROCESSOR", to_string(device_.profile.processor)},
                          {"SYSTEM", project_.is_bare_metal ? "Generic" : "Linux"},
                          {"COMPILER", platform.tool("g++")},
                          {"PACKAGES", platform.packages},
                          {"MACHINE_FLAGS", join(platform.machine_flags)},
                          {"FLAGS", join(project_.compile_flags)},
                          {"SOURCES", kMainFile + ("\n    " + join(project_.runtime_sources, "\n    "))},
                          {"LINK_FLAGS", join(cmake_link_flags())},
                          {"SERVICES", project_.needs_re2 ? "services" : "services_without_regexp"}};
    std::string text = embedded("targets/project/" + name + ".in");
    for (std::size_t at = text.find('@'); at != std::string::npos; at = text.find('@', at)) {
      const std::size_t length = text.find('@', at + 1) + 1 - at;
      text.replace(at, length, values.at(text.substr(at + 1, length - 2)));
    }
    return text;
  }

  const placement::Plan& plan_;
  const placement::Device& device_;
  Project project_;
};

}  // namespace

Project make_project(const placement::Plan& plan, std::size_t device, const Fragment& fragment,
                     const Files& host_files) {
  return ProjectMaker(plan, device).make(fragment, host_files);
}

Files embedded_includes(const std::string& text) {
  Files files;
  add_includes(text, files);
  return files;
}

}  // namespace eplc::codegen

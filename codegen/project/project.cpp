#include "codegen/project/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/project/runtime_files.h"
#include "codegen/project/templates.h"
#include "codegen/text.h"
#include "codegen/toolchain/format.h"
#include "ir/analysis.h"
#include "ir/hash.h"

namespace eplc::codegen {
namespace {

constexpr const char* kLinkerScript = "targets/wearable/mps2/image.ld";

/// Whether it loads a table, or writes a history.
bool uses_stores(const placement::Device& device) {
  return std::ranges::any_of(device.arguments, [](const std::string& argument) {
    return argument.starts_with("--load=") || argument.find("=history:") != std::string::npos;
  });
}

std::string defaults_of(const Printed& printed) {
  Words arguments;
  for (const std::string& argument : printed.arguments) arguments.push_back(codegen::quoted(argument));
  arguments.push_back(codegen::quoted("--program=" + printed.program_id()));
  return join(arguments, ",\n      ");
}

const char* services_of(bool uses_regexp) { return uses_regexp ? "services" : "services_without_regexp"; }

/// `-fsigned-char` and `-Wno-attributes` are for host code. Every program has them, so that all share the compiled
/// runtime.
void set_common_flags(Project& project) {
  project.compile_flags = {"-ffp-contract=off", "-fno-math-errno", "-ffunction-sections",
                           "-fdata-sections",   "-fsigned-char",   "-Wno-attributes"};
  project.link_flags = {"-Wl,--gc-sections"};
}

/// All that the project's files lead to.
void add_linux_runtime(Project& project) {
  project.compile_flags.insert(project.compile_flags.end(), {"-O2", "-fPIC"});
  project.runtime_sources = add_host_sources(project.files);
  project.libraries = libraries_of(project.files);
  project.link_flags.emplace_back("-pthread");
  for (const Library& library : project.libraries) {
    for (const std::string_view name : library.links) project.link_flags.push_back(fmt::format("-l{}", name));
  }
}

class ProjectMaker {
 public:
  ProjectMaker(const placement::Plan& plan, std::size_t device) : plan_(plan), device_(plan.devices[device]) {
    project_ = {
        device_.name, device_.symbol, {}, platform_of(device_.profile.processor), is_microcontroller(device_.profile)};
    set_common_flags(project_);
  }

  Project make(const Printed& own, const Alternatives& alternatives) {
    add_fragment(own);
    arguments_ = defaults_of(own);
    for (const Printed& other : alternatives.fragments) add_alternative(other);
    changes_ = alternatives.changes;
    project_.is_bare_metal ? add_image() : add_linux_program();
    add_cmake();
    project_.words = words();
    return std::move(project_);
  }

 private:
  void add(const std::string& path, const std::string& text) { add_with_includes(project_.files, path, text); }

  void add_fragment(const Printed& printed) {
    add(printed.symbol + ".h", format_code(printed.fragment.header));
    add(printed.symbol + ".cpp", format_code(printed.fragment.source));
    add_host_files(printed.host_files);
    if (printed.uses_regexp && !project_.is_bare_metal) add(kRegexpSource, embedded(kRegexpSource));
  }

  void add_alternative(const Printed& other) {
    add_fragment(other);
    project_.alternative_sources.push_back(other.symbol + ".cpp");
    descriptors_.push_back(fmt::format("extern \"C\" const eplc::core::Descriptor* {}_descriptor();", other.symbol));
    editions_.push_back(fmt::format("{{{}_descriptor(), eplc::host::{}(), {{{}}}}}", other.symbol,
                                    services_of(other.uses_regexp), defaults_of(other)));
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
    add(kMainFile, format_code(fill("linux_main.cpp")));
    add_linux_runtime(project_);
    // A fragment with a link of columns needs the host's runtime too, wherever it is linked.
    if (project_.files.at(device_.symbol + ".cpp").find("#include \"runtime/host/") != std::string::npos)
      project_.library_sources = project_.runtime_sources;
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

  std::string fill(const std::string& name) const { return fill_template(name, words()); }

  Files words() const {
    const Platform platform = project_.platform.value_or(Platform{});
    const std::string hosted = join(project_.library_sources, "\n    ");
    Words sources{kMainFile};
    std::ranges::copy(project_.alternative_sources, std::back_inserter(sources));
    if (hosted.empty()) std::ranges::copy(project_.runtime_sources, std::back_inserter(sources));
    return {{"NAME", device_.name},
            {"SYMBOL", device_.symbol},
            {"PLAN", fmt::format("{:016x}", plan_.id)},
            {"PROCESSOR", to_string(device_.profile.processor)},
            {"SYSTEM", project_.is_bare_metal ? "Generic" : "Linux"},
            {"COMPILER", platform.tool("g++")},
            {"PACKAGES", platform.packages},
            {"MACHINE_FLAGS", join(platform.machine_flags, " ")},
            {"FLAGS", join(project_.compile_flags, " ")},
            {"HOSTED", hosted},
            {"SOURCES", join(sources, "\n    ")},
            {"LOAD_HEADER", plan_.load_model.empty() ? "" : "#include \"runtime/host/load/steward.h\"\n"},
            {"LOAD", plan_.load_model.empty() ? "" : "eplc::host::add_load_duties = eplc::host::add_steward;\n"},
            {"LINK_FLAGS", join(cmake_link_flags(), " ")},
            {"STORES_HEADER", uses_stores(device_) ? "#include \"runtime/host/history/node.h\"\n" : ""},
            {"STORES", uses_stores(device_) ? "eplc::host::history::equip_node();\n" : ""},
            {"ARGUMENTS", arguments_},
            {"DESCRIPTORS", join(descriptors_, "\n")},
            {"EDITIONS", join(editions_, ",\n")},
            {"CHANGES", join(changes_, ",\n")},
            {"SERVICES", services_of(uses_regexp(device_.graph))}};
  }

  const placement::Plan& plan_;
  const placement::Device& device_;
  std::string arguments_;
  Words descriptors_;
  Words editions_;
  Words changes_;
  Project project_;
};

}  // namespace

bool uses_regexp(const ir::Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(),
                     [&](const ir::Node& node) { return ir::effects_of(graph, node.op).needs.regexp; });
}

void complete_for_linux(Project& project) {
  set_common_flags(project);
  add_linux_runtime(project);
}

std::string Printed::program_id() const {
  std::string text = fragment.source;
  for (const Files& files : {host_files, embedded_includes(fragment.source)}) {
    for (const auto& [path, contents] : files) text += contents;
  }
  return fmt::format("{:016x}", ir::stable_hash(text));
}

Project make_project(const placement::Plan& plan, std::size_t device, const Printed& own,
                     const Alternatives& alternatives) {
  return ProjectMaker(plan, device).make(own, alternatives);
}

/// The program that loads it may have been linked without what it needs, so it brings that along.
void make_loadable(Project& project) {
  const bool has_regexp = project.files.contains(kRegexpSource);
  Files words = project.words;
  words["OWN_SERVICES"] = has_regexp ? "eplc::host::services()" : "nullptr";
  project.files[kLoadableEntry] = fill_template("fragment_entry.cpp", words);
  project.files[kLoadableExports] = "{ global: eplc_fragment; local: *; };\n";
  project.loadable_sources = has_regexp ? project.runtime_sources : project.library_sources;
}

Project make_agent_project(placement::Processor processor) {
  Project project{"eplc-agent", "agent", {{"agent.cpp", ""}}, platform_of(processor)};
  add_with_includes(project.files, kMainFile, fill_template("agent_main.cpp", {}));
  complete_for_linux(project);
  return project;
}

}  // namespace eplc::codegen

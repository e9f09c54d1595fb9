#include "codegen/project/port.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "codegen/control_routes.h"
#include "codegen/device.h"
#include "codegen/project/runtime_files.h"
#include "codegen/project/templates.h"
#include "codegen/text.h"
#include "codegen/toolchain/format.h"

namespace eplc::codegen {
namespace {

/// Two nodes in one build each have a copy of the runtime, and the include path would lead to either.
void make_includes_relative(Files& files) {
  constexpr std::string_view kInclude = "#include \"";
  for (auto& [path, text] : files) {
    if (!path.ends_with(".h") || !(path.starts_with("runtime/core/") || path.starts_with("targets/ports/"))) continue;
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    for (std::size_t at = text.find(kInclude); at != std::string::npos; at = text.find(kInclude, at)) {
      at += kInclude.size();
      const std::size_t length = text.find('"', at) - at;
      text.replace(at, length, std::filesystem::path(text.substr(at, length)).lexically_relative(folder).string());
    }
  }
}

class PortMaker {
 public:
  PortMaker(Project& project, const placement::Plan& plan, std::size_t device) : project_(project) {
    std::string upper = project.symbol;
    for (char& c : upper) c = static_cast<char>(std::toupper(c));
    words_.insert({{"UPPER", upper},
                   {"CLASS", pascal_case(project.symbol) + "Node"},
                   {"PHONE", project.is_bare_metal ? "" : "yes"},
                   {"CONFIG", project.is_bare_metal ? "{}" : project.symbol + "_config(0)"}});
    describe_links(plan, device);
    describe_ends(!control_routes(plan, device).empty());
  }

  void add(const std::optional<SelfTestKey>& self_test) {
    describe(self_test);
    std::string& fragment = project_.files.at(project_.symbol + ".cpp");
    fragment.insert(fragment.find("#include"), "#include \"targets/ports/strict.h\"\n");
    project_.files.merge(embedded_includes(fragment));
    add_code(project_.symbol + "_port.h", "port.h");
    add_code(project_.symbol + "_port.cpp", "port.cpp");
    project_.library_sources.push_back(project_.symbol + "_port.cpp");
    project_.is_bare_metal ? add_for_firmware() : add_for_apps();
    words_["LIBRARY_SOURCES"] = join(project_.library_sources, " ");
    project_.files.at("CMakeLists.txt") += fill_template("port.cmake", words_);
    make_includes_relative(project_.files);
  }

 private:
  void describe_links(const placement::Plan& plan, std::size_t device) {
    constexpr std::uint32_t kLengthBytes = 5;
    std::uint32_t largest = 0;
    const Links links = links_of(plan, device);
    for (const LinkEnd& end : links.in) largest = std::max(largest, end.frame_bytes + kLengthBytes);
    Lines ids;
    for (const LinkEnd& end : links.out) ids.push_back(fmt::format("{:#x}U", static_cast<std::uint32_t>(end.id)));
    words_["LINK_IDS"] = join(ids);
    words_["FRAME_BYTES"] = largest > 0 ? std::to_string(largest) : "";
    words_["LARGEST_FRAME"] = std::to_string(largest);
  }

  /// Only a node with variables, or with senders that have some, pays for the ends that carry orders.
  void describe_ends(bool has_lines) {
    const std::string lines = ", " + project_.symbol + "_control()";
    words_.insert({{"ENDS", has_lines ? "Controlled" : ""},
                   {"ENDS_HEADER", has_lines ? "controlled_ends" : "link_ends"},
                   {"SENDING_LINES", has_lines ? lines + ", uplink" : ""},
                   {"RECEIVING_LINES", has_lines ? lines : ""},
                   {"OUTBOX_WORDS", has_lines ? "34" : "26"},
                   {"INTAKE_WORDS", has_lines ? "29" : "20"}});
  }

  void describe(const std::optional<SelfTestKey>& self_test) {
    words_["DIGEST"] = self_test ? fmt::format("{:#x}U", self_test->digest) : "";
    // C++ has no empty arrays, and a lone sender's number is no frame.
    const bool receives = self_test && !self_test->received.empty();
    words_["RECEIVED"] = receives ? fmt::format("{}", fmt::join(self_test->received, ", ")) : "0";
  }

  void add_text(const std::string& path, const std::string& name) {
    project_.files[path] = fill_template(name, words_);
  }

  void add_code(const std::string& path, const std::string& name) {
    add_with_includes(project_.files, path, format_code(fill_template(name, words_)));
  }

  /// Arduino compiles the sources at a library's root, and no others, as long as there is no `src` folder.
  void add_for_firmware() {
    for (const std::string path : {"zephyr/module.yml", "zephyr/Kconfig", "zephyr/CMakeLists.txt"})
      add_text(path, path);
    for (const std::string path : {"library.properties", "library.json"}) add_text(path, "arduino/" + path);
    if (!words_["DIGEST"].empty()) add_text("examples/SelfTest/SelfTest.ino", "arduino/SelfTest.ino");
  }

  void add_for_apps() {
    words_["JNI_LIBRARIES"] = "";
    if (project_.files.contains(kRegexpSource)) words_["JNI_LIBRARIES"] = "re2";
    for (const char* source : {"runtime/host/services.cpp", kRegexpSource}) {
      if (words_["HOSTED"].empty() && project_.files.contains(source)) project_.library_sources.emplace_back(source);
    }
    add_code("java/" + project_.symbol + "_jni.cpp", "phone/jni.cpp");
    add_text("java/eplc/" + words_["CLASS"] + ".java", "phone/Node.java");
    add_text("java/proguard-rules.pro", "phone/proguard-rules.pro");
    add_text("module.modulemap", "phone/module.modulemap");
  }

  Project& project_;
  Files words_ = project_.words;
};

}  // namespace

bool has_port(const placement::Device& device) {
  return is_microcontroller(device.profile) || device.profile.target == placement::Target::phone;
}

void add_port(Project& project, const placement::Plan& plan, std::size_t device,
              const std::optional<SelfTestKey>& self_test) {
  PortMaker(project, plan, device).add(self_test);
}

}  // namespace eplc::codegen

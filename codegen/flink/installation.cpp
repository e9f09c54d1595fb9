#include "codegen/flink/installation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "codegen/project/process.h"

namespace eplc::codegen {
namespace {

namespace fs = std::filesystem;

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Empty unless it has both.
std::vector<std::string> jars_of_flink(const fs::path& home) {
  std::vector<std::string> jars;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(home / "lib", unreadable)) {
    const std::string name = entry.path().filename().string();
    if ((name.starts_with("flink-dist-2.") || name.starts_with("flink-connector-files-2.")) && name.ends_with(".jar"))
      jars.push_back(fs::canonical(entry.path()).string());
  }
  std::ranges::sort(jars);
  return jars.size() == 2 ? jars : std::vector<std::string>();
}

/// Empty if there is none, or only a runtime.
std::string home_of_jdk() {
  std::error_code absent;
  const fs::path on_path = fs::canonical(find_program("javac").value_or(""), absent).parent_path().parent_path();
  for (const fs::path& home : {fs::path(from_environment("JAVA_HOME")), on_path}) {
    if (!home.empty() && fs::exists(home / "bin/javac", absent) && fs::exists(home / "include/jni.h", absent))
      return fs::absolute(home).string();
  }
  return "";
}

}  // namespace

std::string FlinkInstallation::class_path() const { return fmt::format("{}", fmt::join(jars, ":")); }

std::variant<FlinkInstallation, std::string> find_flink() {
  const std::string given = from_environment("FLINK_HOME");
  std::error_code unknown;
  const fs::path beside = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path() / "flink/pyflink";
  FlinkInstallation found{jars_of_flink(given.empty() ? beside : fs::path(given)), home_of_jdk()};
  if (found.jars.empty()) {
    return fmt::format(
        "{}; install Apache Flink 2.2.0 and set FLINK_HOME to the folder that holds its lib/, or install micromamba, "
        "mamba or conda and run ./dev build, which fetches conda-forge's apache-flink-libraries",
        given.empty() ? "Flink is missing" : fmt::format("FLINK_HOME ({}) holds no Flink 2", given));
  }
  if (found.java_home.empty()) return "Flink needs a JDK, 17 or later; install default-jdk-headless, or set JAVA_HOME";
  return found;
}

}  // namespace eplc::codegen

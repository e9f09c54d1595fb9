#pragma once

#include <string>
#include <variant>
#include <vector>

namespace eplc::codegen {

/// The Flink and the JDK of this machine.
struct FlinkInstallation {
  /// What the job's classes need of Flink.
  std::vector<std::string> jars;
  std::string java_home;

  std::string tool(const std::string& name) const { return java_home + "/bin/" + name; }
  std::string class_path() const;
};

/// Flink is in `FLINK_HOME`, or where `./dev` puts it beside this program; the JDK is in `JAVA_HOME`, or has the
/// `javac` on the PATH. Otherwise it says what to install.
std::variant<FlinkInstallation, std::string> find_flink();

}  // namespace eplc::codegen

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "placement/profile.h"

namespace eplc::codegen {

using Words = std::vector<std::string>;

/// The GNU tools that build for a processor, and the emulator that runs what they build.
struct Platform {
  /// Comes before `g++`, `ar` and `size`.
  std::string prefix;
  std::string packages;
  Words machine_flags;
  /// A file of the compiler's that is there only if all the packages are.
  std::string proof;
  /// The command up to the program's path; empty where this machine's own processor stands in.
  Words emulator;
  std::string emulator_package;
  /// As Debian names it, after the colon of a library's package.
  std::string architecture;

  std::string tool(const std::string& name) const { return prefix + name; }
};

/// None for a processor that gets sources only.
std::optional<Platform> platform_of(placement::Processor processor);

}  // namespace eplc::codegen

#pragma once

#include <map>
#include <set>
#include <string>

#include "codegen/project/build.h"
#include "driver/program.h"
#include "placement/plan.h"

namespace eplc::driver {

struct BuildRequest {
  /// Where the files will be, for messages.
  std::string folder;
  bool sources_only = false;
  /// The nodes whose fragments are also wanted as shared objects.
  std::set<std::string> loadable;
};

/// The nodes' folders.
struct Compiled {
  codegen::Files files;
  /// A line about each program.
  std::string lines;
  /// By node.
  std::map<std::string, codegen::ImageSize> images;
  std::map<std::string, std::string> fragments;
};

Compiled build_nodes(const Program& program, const placement::Plan& plan, const BuildRequest& request);

/// The reports, the lock, and what `deploy` reads.
void add_plan_files(codegen::Files& files, const placement::Plan& plan);

}  // namespace eplc::driver

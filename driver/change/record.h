#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "codegen/project/files.h"
#include "driver/change/layout.h"

namespace eplc::driver {

/// Endpoints that a change has given, by stream and by output; and outputs that are removed, but still computed.
struct Rewiring {
  std::map<std::string, std::string> reads;
  std::map<std::string, std::string> writes;
  std::set<std::string> muted;
};

/// What a compiled folder says of the system that it is for: enough to plan it again.
struct Record {
  /// Their paths lead to the copies in the folder, until a change adds others.
  QueryOptions query;
  bool is_changeable = false;
  std::string system;
  Layout layout;
  /// Empty if there is none.
  std::string catalogue;
  Rewiring rewiring;
  /// The names of statements that have been removed, which the system file may still have.
  std::set<std::string> gone;
  /// The copies, by their paths within the folder.
  codegen::Files copies;
  /// The folder that they are in now: the compiled one, or `workplace`.
  std::string root;
  std::shared_ptr<codegen::TemporaryFolder> workplace;
};

inline constexpr const char* kRecordFile = "running.json";

/// `running.json`, and a copy of each file that the program was made from, but for `lock`.
codegen::Files print_record(const Record& record, const Program& program, const std::string& lock);

/// Fails if there is none, or if its nodes cannot load what this eplc builds.
Record read_record(const std::string& folder);

/// Puts it into the arguments of the plan's nodes.
void rewire(placement::Plan& plan, const Rewiring& rewiring);

}  // namespace eplc::driver

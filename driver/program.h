#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/options.h"
#include "frontend/host/outline.h"
#include "ir/diagnostics.h"
#include "ir/graph.h"
#include "ir/source.h"

namespace eplc::driver {

/// The user's queries: checked, verified and, unless they asked otherwise, optimized.
struct Program {
  ir::Sources sources;
  ir::Graph graph;
  /// The graph before it was optimized, if it was.
  std::optional<ir::Graph> written;
  /// The user's files that the host headers include.
  std::vector<ir::FileId> host_includes;
  frontend::HostOutline host_outline;
  /// As in `NativeJob`.
  std::string compiler;
  /// Its code is to be quick to compile rather than to run.
  bool is_brief = false;
  /// What each statement declares, reads and changes.
  frontend::Survey survey;
  /// The files that stand for statements of a catalogue or a history, and all the names that the catalogue has.
  std::vector<ir::FileId> borrowed;
  std::vector<std::string> catalogued;
};

/// Prints what is wrong with the queries and host headers, and fails if any of it is an error.
Program load_program(const QueryOptions& options);

/// Fails if the file cannot be read.
ir::FileId read_source(const std::string& path, ir::Sources& sources);
std::vector<ir::FileId> read_sources(const std::vector<std::string>& paths, ir::Sources& sources);

/// Prints the diagnostics, and fails if one is an error.
void report(const ir::Diagnostics& diagnostics, const ir::Sources& sources);

}  // namespace eplc::driver

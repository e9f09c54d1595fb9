#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/host_library.h"
#include "frontend/survey.h"
#include "ir/diagnostics.h"
#include "ir/graph.h"
#include "ir/source.h"

namespace eplc::frontend {

/// `-D NAME=VALUE`: a constant, the value of a `?:NAME:type` parameter, or a new initial value for a variable.
struct Define {
  std::string name;
  std::string value;
};

struct Options {
  std::vector<Define> defines;
  HostLibrary host;
  /// Whether `@Keep` makes sinks.
  bool keeps = true;
  /// These files are there only to be derived from, and make no sinks at all.
  std::vector<ir::FileId> borrowed;
};

/// Reports the syntax errors of `files`.
void check_syntax(const ir::Sources& sources, const std::vector<ir::FileId>& files, ir::Diagnostics& diagnostics);

/// The program that the statements of `files` make, in order; nothing if an error was reported.
std::optional<ir::Graph> build_graph(const ir::Sources& sources, const std::vector<ir::FileId>& files,
                                     const Options& options, ir::Diagnostics& diagnostics, Survey* survey = nullptr);

}  // namespace eplc::frontend

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/host/link/node.h"
#include "runtime/host/options.h"

namespace eplc::host {

/// The command line of a node's program.
struct NodeOptions {
  NodeLinks links;
  InputOptions input;
  PrintOptions print;
  bool drain = false;
  bool help = false;
  /// Given by `eplc run`, in place of input files and standard output.
  std::optional<Endpoint> script;
  std::optional<Endpoint> report;
};

/// Throws `UsageError`, also if the options leave one of the fragment's links or its input unconnected.
NodeOptions parse_node_options(const core::Descriptor& fragment, const std::vector<std::string>& arguments);

std::string node_usage(const core::Descriptor& fragment, const std::string& program);

}  // namespace eplc::host

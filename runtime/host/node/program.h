#pragma once

#include <string>
#include <vector>

#include "runtime/host/change/edition.h"

namespace eplc::host {

class Assembly;
class Changes;
class Results;
struct NodeOptions;

/// What duties that few programs have may use of the others. `options` follow the fragment when it changes.
struct NodeParts {
  Assembly& node;
  Results& results;
  Changes& changes;
  const NodeOptions& options;
};

/// Null unless `main` has set it, so that other programs link nothing of runtime/host/load.
inline void (*add_load_duties)(const NodeParts&) = nullptr;

/// The `main` of a Linux node. `defaults` are the arguments that the plan and the system file supply.
[[noreturn]] void run_node_program(const core::Descriptor& own, const eplc_services* services,
                                   const std::vector<std::string>& defaults, int argc, char** argv,
                                   Alternatives alternatives = {});

}  // namespace eplc::host

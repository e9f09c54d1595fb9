#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "driver/program.h"
#include "placement/plan.h"
#include "runtime/core/descriptor.h"
#include "runtime/host/printer.h"

namespace eplc::driver::simulation {

/// A plan with its fragments loaded. It runs from a time on, until the next stage begins.
struct Stage {
  Stage(const Program& planned, const placement::Plan& chosen, core::Time begins);

  const Program& program;
  const placement::Plan& plan;
  core::Time from;
  /// For each node: its fragment, or null if it has no work; and what each statement's state is saved under there.
  std::vector<const core::Descriptor*> code;
  std::vector<std::map<ir::StatementId, std::uint64_t>> states;
  /// A node whose `code` is the ingress of a Flink job, and where its results go in place of being printed.
  std::uint32_t ingress = 0;
  host::ResultSink* spool = nullptr;
};

}  // namespace eplc::driver::simulation

#pragma once

#include <cstdint>
#include <vector>

#include "codegen/fragment.h"
#include "placement/system/deployment.h"

namespace eplc::driver {

/// A deployment's graph on one machine, with an output and links of its own for the rows of each operator.
struct Probe {
  struct Tap {
    ir::NodeId node{};
    /// A position among all outputs. It has no field, or the one that tells a fleet's devices apart.
    std::size_t output = 0;
    /// The devices that this field is declared to tell apart.
    std::uint32_t devices = 0;
    /// Positions in `links.out`: one for each codec that the system may use.
    std::vector<std::size_t> links;
  };

  ir::Graph graph;
  codegen::Links links;
  std::vector<Tap> taps;
};

Probe probe_of(const placement::Deployment& deployment);

/// A stream that only passes on the rows of one operator has no tap, for its own would find the same.
bool repeats_its_input(const ir::Node& node);

/// A sample must not reach the user's stores and alarms, so each call of a host sink becomes `true`.
void silence_host_sinks(ir::Graph& graph);

}  // namespace eplc::driver

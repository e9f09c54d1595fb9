#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "codegen/project/build.h"
#include "codegen/project/process.h"
#include "codegen/project/workshop.h"
#include "driver/program.h"
#include "placement/plan.h"
#include "runtime/host/link/file.h"

namespace eplc::driver {

/// The process of one node, and the two pipes by which it is driven.
struct NodeProcess {
  const placement::Device* device = nullptr;
  /// The node that it sends to; empty if none.
  std::string receiver;
  /// It has sources, or no link to take its time from.
  bool has_local_input = false;
  /// Of an emulated microcontroller.
  std::optional<codegen::ImageSize> image;
  host::File script;
  host::File report;
  std::optional<codegen::Process> process;
};

/// A process for each node that has work, joined by TCP connections on loopback. They end with this object.
class Fleet {
 public:
  /// With `emulate`, a node whose processor has an emulator runs its cross-built program there. Every other node
  /// compiles its fragment for this machine. No other thread may be running.
  Fleet(const Program& program, const placement::Plan& plan, bool emulate);

  /// A sender comes before its receiver.
  std::vector<NodeProcess>& nodes() { return nodes_; }

 private:
  std::optional<codegen::Workshop> workshop_;
  std::vector<NodeProcess> nodes_;
};

}  // namespace eplc::driver

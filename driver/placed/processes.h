#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codegen/project/build.h"
#include "codegen/project/process.h"
#include "codegen/project/workshop.h"
#include "driver/program.h"
#include "placement/plan.h"
#include "runtime/host/link/faults.h"

namespace eplc::driver {

/// Which nodes run their cross-built programs under QEMU. The others compile their fragments for this machine.
enum class Emulate : std::uint8_t { none, microcontrollers, all };

/// The process of one node, and the driver's ends of the connections by which it is driven.
struct NodeProcess {
  const placement::Device* device = nullptr;
  /// It has sources, or no link to take its time from.
  bool has_local_input = false;
  /// Of an emulated microcontroller, which takes and gives only bare frames.
  std::optional<codegen::ImageSize> image;
  host::File script;
  host::File report;
  /// Open if it may be killed.
  host::File supervisor;
  /// The state folders of its two programs, if it has a replica and may be killed.
  std::vector<std::string> pair;
  std::optional<codegen::Process> process;

  /// Kills it with SIGKILL, and returns when it has been started again, or has a replica to go on for it.
  void crash() const;
};

/// A process for each node that has work, joined by TCP connections on loopback. They end with this object.
class Processes {
 public:
  /// No other thread may be running.
  Processes(const Program& program, const placement::Plan& plan, Emulate emulate, const host::Faults& faults);

  /// A sender comes before its receiver.
  std::vector<NodeProcess>& nodes() { return nodes_; }

 private:
  std::optional<codegen::Workshop> workshop_;
  std::vector<NodeProcess> nodes_;
};

}  // namespace eplc::driver

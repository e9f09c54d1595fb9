#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "driver/load/virtual_load.h"
#include "driver/placed/processes.h"
#include "runtime/host/link/downlinks.h"
#include "runtime/host/link/script_io.h"
#include "runtime/host/printer.h"

namespace eplc::driver {

/// What a node has said of itself.
struct NodeReport {
  std::vector<std::string> open_windows;
  /// There once it has run to its end.
  std::optional<host::script::Totals> totals;
};

/// Takes the nodes' reports, and passes their results on in time order. It throws as soon as a node fails.
class Collector final : public host::Duty, host::FrameTaker {
 public:
  /// Takes the nodes' report connections.
  Collector(host::Station& station, host::Outputs outputs, std::vector<NodeProcess>& nodes, host::ResultSink& results,
            const host::Faults& faults, VirtualLoad* load);

  core::Time work(core::Time now) override;
  bool is_done() const override { return ended(); }

  const NodeReport& report(std::size_t node) const { return streams_[node].report; }

 private:
  struct Stream {
    NodeProcess* node;
    /// For each of the node's outputs, its position among the program's.
    std::vector<std::uint16_t> outputs;
    /// The first is being read.
    std::deque<host::Bytes> frames;
    host::script::Reader reader;
    const eplc_result* next = nullptr;
    NodeReport report;
  };

  void take(std::uint32_t sender, host::ByteView frame) override;
  bool ended() const override;
  void lose(std::uint32_t sender, const std::string& name) override;

  void advance(Stream& stream);
  Stream* next_in_order();

  host::Outputs outputs_;
  host::ResultSink& results_;
  /// May be null.
  VirtualLoad* load_;
  std::deque<Stream> streams_;
};

}  // namespace eplc::driver

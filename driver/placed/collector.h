#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "driver/placed/fleet.h"
#include "runtime/host/link/script_io.h"
#include "runtime/host/printer.h"

namespace eplc::driver {

/// What a node has said of itself.
struct NodeReport {
  std::vector<std::string> open_windows;
  /// There once it has run to its end.
  std::optional<host::script::Totals> totals;
  /// It stopped only because another process had.
  bool disconnected = false;
};

/// Reads the nodes' reports, and passes their results on in time order.
class Collector {
 public:
  /// Takes the nodes' report pipes.
  Collector(host::Outputs outputs, std::vector<NodeProcess>& nodes, host::ResultSink& results);

  /// Returns, with a report for each node, when all have ended. Throws as soon as one fails of its own accord.
  std::vector<NodeReport> run();

 private:
  struct Stream {
    NodeProcess* node;
    host::FrameInput input;
    /// For each of the node's outputs, its position among the program's.
    std::vector<std::uint16_t> outputs;
    std::deque<host::Bytes> results;
    NodeReport report;
    bool ended = false;
  };

  bool read_some();
  void take(Stream& stream, host::Bytes frame);
  static void end(Stream& stream);
  Stream* next_in_order();
  void pass_on(Stream& stream);

  host::Outputs outputs_;
  host::ResultSink& results_;
  std::deque<Stream> streams_;
  host::script::Reader reader_;
};

}  // namespace eplc::driver

#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "driver/load/virtual_load.h"
#include "driver/placed/saboteur.h"
#include "runtime/host/link/block_reader.h"
#include "runtime/host/link/script_io.h"
#include "runtime/host/link/uplink.h"

namespace eplc::driver {

struct DispatchOptions {
  std::optional<core::Time> start;
  bool drain = false;
  host::Faults faults;
  /// Null unless the plan has a load model.
  VirtualLoad* load = nullptr;
};

/// Writes the nodes' scripts: each event goes to the node of its source, and the time to all that keep their own. If
/// the input is at fault, it ends the scripts there, so that what came before is delivered.
class Dispatcher final : public host::Duty {
 public:
  /// `inputs` are those of `graph`. Takes the nodes' script connections.
  Dispatcher(host::Station& station, const ir::Graph& graph, host::Inputs inputs, host::BlockReader& reader,
             std::vector<NodeProcess>& nodes, const DispatchOptions& options);

  core::Time work(core::Time now) override;
  bool is_done() const override { return ended_; }

  void throw_if_failed() const;

 private:
  struct Script {
    const NodeProcess* node;
    host::Uplink* link;
    /// How many inputs its queries declare.
    std::uint16_t inputs;
    host::script::Writer out;

    void flush();
  };
  /// Where the events of an input go.
  struct Route {
    std::size_t node = 0;
    std::uint16_t input = 0;
  };

  bool take_block();
  void start_clocks(core::Time start);
  void send_slice();
  std::uint32_t admitted(const host::Batch& batch);
  void pass_orders();
  void send(const host::Batch& batch);
  void send_to_all(const host::Batch& spans);
  void tell_all(host::script::Call call);
  void end(host::script::Call call);

  host::Station& station_;
  host::Inputs inputs_;
  host::BlockReader& reader_;
  const DispatchOptions options_;
  Saboteur saboteur_;
  std::vector<Script> scripts_;
  std::vector<std::optional<Route>> routes_;
  /// By input: no statement reads it, so its events only move the clock.
  std::vector<bool> unread_;
  /// What is left of the block, and how many events of its first batch have gone.
  host::Batches block_;
  std::uint32_t sent_ = 0;
  /// The latest time, and how many events have had it.
  core::Time now_ = 0;
  std::uint32_t order_ = 0;
  /// Nodes that get rows over links must have their orders before those rows can set out.
  std::vector<const host::Uplink*> ordered_;
  bool begun_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace eplc::driver

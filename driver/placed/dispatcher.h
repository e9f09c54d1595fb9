#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "driver/placed/fleet.h"
#include "runtime/host/link/script_io.h"

namespace eplc::driver {

/// Writes the nodes' scripts: each event goes to the node of its source, and the time to all that keep their own.
class Dispatcher {
 public:
  /// `inputs` are those of `graph`. Takes the nodes' script pipes.
  Dispatcher(const ir::Graph& graph, host::Inputs inputs, std::vector<NodeProcess>& nodes);

  /// If the input is at fault, it ends the scripts there, so that what came before is delivered, and then throws.
  void run(host::Events first, host::EventSource& rest, core::Time start, bool drain);

 private:
  struct Script {
    host::script::Writer out;
    bool has_local_input = false;
  };
  /// Where the events of an input go.
  struct Route {
    std::size_t node = 0;
    std::uint16_t input = 0;
  };

  void begin(core::Time start);
  void send(const host::Event& event);
  void tell_all(host::script::Call call);

  host::Inputs inputs_;
  std::vector<Script> scripts_;
  std::vector<std::optional<Route>> routes_;
  /// By input: no statement reads it, so its events only move the clock.
  std::vector<bool> unread_;
  /// The latest time, and how many events have had it.
  core::Time now_ = 0;
  std::uint32_t order_ = 0;
};

}  // namespace eplc::driver

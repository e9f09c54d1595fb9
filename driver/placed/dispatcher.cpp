#include "driver/placed/dispatcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/placed/boundary.h"
#include "placement/system/deployment.h"

namespace eplc::driver {
namespace {

namespace script = host::script;

std::vector<bool> unread_inputs(const ir::Graph& graph) {
  const std::vector<ir::NodeId> read = placement::sources_in_use(graph);
  std::vector<bool> unread;
  for (const ir::NodeId id : graph.nodes.ids()) {
    if (std::holds_alternative<ir::Source>(graph[id].op)) unread.push_back(std::ranges::count(read, id) == 0);
  }
  return unread;
}

}  // namespace

Dispatcher::Dispatcher(const ir::Graph& graph, host::Inputs inputs, std::vector<NodeProcess>& nodes)
    : inputs_(inputs), routes_(inputs.size), unread_(unread_inputs(graph)) {
  for (NodeProcess& node : nodes) {
    const Boundary boundary(node.device->graph);
    for (std::uint32_t input = 0; input < inputs.size; ++input) {
      if (const auto there = position_of(boundary.inputs(), inputs[input].name))
        routes_[input] = {scripts_.size(), *there};
    }
    scripts_.push_back({script::Writer(std::move(node.script)), node.has_local_input});
  }
}

void Dispatcher::run(host::Events first, host::EventSource& rest, core::Time start, bool drain) {
  begin(start);
  try {
    for (host::Events events = first; events.size > 0; events = rest.read()) {
      for (const host::Event& event : events) send(event);
      tell_all(script::Call::clock);
    }
  } catch (const host::Disconnected&) {
    throw;
  } catch (const host::Error&) {
    tell_all(script::Call::clock);
    tell_all(script::Call::finish);
    throw;
  }
  tell_all(drain ? script::Call::drain : script::Call::finish);
}

void Dispatcher::begin(core::Time start) {
  now_ = start;
  const script::Cue cue{start};
  for (Script& node : scripts_) {
    script::transfer(node.out, cue);
    node.out.flush();
  }
}

void Dispatcher::send(const host::Event& event) {
  if (event.time > now_) {
    now_ = event.time;
    order_ = 0;
  }
  if (event.input == host::kClockOnly) return;
  const std::optional<Route>& route = routes_[event.input];
  if (!route && unread_[event.input]) return;
  if (!route) {
    throw host::Error(
        fmt::format("the input has events of {}, which no node takes in; name it under the system's \"sources\"",
                    inputs_[event.input].name));
  }
  const script::Cue cue{event.time, order_++, route->input, script::Call::event};
  script::Writer& out = scripts_[route->node].out;
  script::transfer(out, cue);
  script::transfer_fields(out, host::fields_of(inputs_[event.input]), const_cast<void*>(event.fields));
}

void Dispatcher::tell_all(script::Call call) {
  const script::Cue cue{now_, 0, 0, call};
  for (Script& node : scripts_) {
    if (!node.has_local_input) continue;
    script::transfer(node.out, cue);
    node.out.flush();
  }
}

}  // namespace eplc::driver

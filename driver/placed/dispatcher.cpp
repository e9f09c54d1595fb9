#include "driver/placed/dispatcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "driver/placed/boundary.h"
#include "driver/placed/fed_sources.h"
#include "placement/system/deployment.h"
#include "runtime/host/node/scripted.h"

namespace eplc::driver {
namespace {

namespace script = host::script;

/// How far the input may run ahead of a node.
constexpr std::uint64_t kScriptBytes = 2 << 20;

std::vector<bool> unread_inputs(const ir::Graph& graph) {
  const std::vector<ir::NodeId> read = placement::sources_in_use(graph);
  std::vector<bool> unread;
  for (const ir::NodeId id : graph.nodes.ids()) {
    if (std::holds_alternative<ir::Source>(graph[id].op)) unread.push_back(std::ranges::count(read, id) == 0);
  }
  return unread;
}

}  // namespace

Dispatcher::Dispatcher(host::Station& station, const ir::Graph& graph, host::Inputs inputs, host::BlockReader& reader,
                       std::vector<NodeProcess>& nodes, const DispatchOptions& options)
    : station_(station),
      inputs_(inputs),
      reader_(reader),
      options_(options),
      saboteur_(nodes, options.faults),
      routes_(inputs.size),
      unread_(unread_inputs(graph)) {
  for (NodeProcess& node : nodes) {
    const Boundary boundary(node.device->graph);
    for (std::uint32_t input = 0; input < inputs.size; ++input) {
      if (const auto there = position_of(boundary.inputs(), inputs[input].name))
        routes_[input] = {scripts_.size(), *there};
    }
    const host::Endpoint endpoint = host::parse_endpoint(fmt::format("fd:{}", node.script.release()));
    const host::UplinkOptions link{
        host::script_carrier(endpoint, node.device->name, host::Direction::out, options.faults), {kScriptBytes}};
    scripts_.push_back({&node, &station.add<host::Uplink>(node.device->name, link),
                        static_cast<std::uint16_t>(boundary.inputs().size)});
  }
}

core::Time Dispatcher::work(core::Time now) {
  if (ended_ || !station_.is_open()) return core::kNever;
  std::erase_if(ordered_, [](const host::Uplink* link) { return !link->has_backlog(); });
  if (!ordered_.empty()) return core::kNever;
  if (saboteur_.strikes()) return now;
  // Until the last kill, the nodes are kept in step with the input.
  if (saboteur_.has_kills_left() && station_.has_backlog()) return now + 1;
  try {
    if (block_.size == 0 && !take_block()) return core::kNever;
    block_.size > 0 ? send_slice() : end(options_.drain ? script::Call::drain : script::Call::finish);
  } catch (const host::Error&) {
    failure_ = std::current_exception();
    start_clocks(0);
    tell_all(script::Call::clock);
    end(script::Call::finish);
  }
  return now;
}

/// False if none is ready.
bool Dispatcher::take_block() {
  const std::optional<host::Batches> block = reader_.next();
  if (!block) return false;
  block_ = *block;
  if (!begun_) saboteur_.aim(host::events_in(block_));
  start_clocks(options_.start.value_or(block_.size > 0 ? block_[0].times[0] : 0));
  return true;
}

void Dispatcher::start_clocks(core::Time start) {
  if (std::exchange(begun_, true)) return;
  now_ = start;
  tell_all(script::Call::start);
}

void Dispatcher::send_slice() {
  for (std::uint64_t left = saboteur_.slice(); left > 0 && block_.size > 0 && ordered_.empty();) {
    const std::uint32_t count = admitted(
        block_[0].part(sent_, static_cast<std::uint32_t>(std::min<std::uint64_t>(left, block_[0].size - sent_))));
    if (count > 0) send(block_[0].part(sent_, count));
    if (options_.load != nullptr) pass_orders();
    saboteur_.pass(count);
    left -= count;
    sent_ += count;
    if (sent_ < block_[0].size) continue;
    block_ = {block_.data + 1, block_.size - 1};
    sent_ = 0;
  }
  tell_all(script::Call::clock);
}

/// How many of its events come before the drops are set again.
std::uint32_t Dispatcher::admitted(const host::Batch& batch) {
  if (options_.load == nullptr) return batch.size;
  std::uint32_t count = 0;
  while (count < batch.size && options_.load->admit(batch.input, batch.times[count])) ++count;
  return count;
}

/// A node without links to it runs each event as it comes, so there an order holds at once.
void Dispatcher::pass_orders() {
  for (const VirtualLoad::Order& order : options_.load->take_orders()) {
    Script& to =
        *std::ranges::find(scripts_, order.node, [](const Script& script) { return script.node->device->name; });
    const bool has_senders = std::ranges::any_of(to.node->device->graph.nodes, [](const ir::Node& node) {
      return std::holds_alternative<ir::Receive>(node.op);
    });
    const script::Cue cue{has_senders ? order.from : INT64_MIN,
                          std::bit_cast<std::uint32_t>(static_cast<float>(order.keep)),
                          static_cast<std::uint16_t>(order.drop), script::Call::keep};
    script::transfer(to.out, cue);
    if (!has_senders) continue;
    to.flush();
    ordered_.push_back(to.link);
  }
}

void Dispatcher::Script::flush() {
  link->put(out.written());
  out.clear();
}

/// Each node with a clock of its own has their input after the declared ones.
void Dispatcher::send_to_all(const host::Batch& spans) {
  for (Script& script : scripts_) {
    if (script.node->has_local_input) script.out.put_batch({0, 0, script.inputs}, inputs_, spans);
  }
}

void Dispatcher::send(const host::Batch& batch) {
  if (batch.input != host::kClockOnly && host::revision::is_span(inputs_[batch.input])) return send_to_all(batch);
  const std::optional<Route> route = batch.input == host::kClockOnly ? std::nullopt : routes_[batch.input];
  if (!route && batch.input != host::kClockOnly && !unread_[batch.input])
    refuse_homeless_events(inputs_[batch.input].name);
  if (batch.times[0] > now_) order_ = 0;
  if (route) {
    Script& script = scripts_[route->node];
    script.out.put_batch({0, order_, route->input}, inputs_, batch, !script.node->image);
  }
  now_ = batch.times[batch.size - 1];
  const core::Time* latest = std::lower_bound(batch.times, batch.times + batch.size, now_);
  if (latest != batch.times) order_ = 0;
  if (route) order_ += static_cast<std::uint32_t>(batch.times + batch.size - latest);
}

void Dispatcher::tell_all(script::Call call) {
  const script::Cue cue{now_, 0, 0, call};
  for (Script& script : scripts_) {
    if (call != script::Call::start && !script.node->has_local_input) continue;
    script::transfer(script.out, cue);
    script.flush();
  }
}

void Dispatcher::end(script::Call call) {
  saboteur_.use_up();
  if (options_.load != nullptr) options_.load->finish();
  tell_all(call);
  ended_ = true;
}

void Dispatcher::throw_if_failed() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace eplc::driver

#include "driver/simulation/network.h"

#include <algorithm>

#include "driver/simulation/operator_counts.h"
#include "runtime/core/env.h"
#include "runtime/host/instance.h"

namespace eplc::driver::simulation {
namespace {

/// How often, in event time, receivers with deadlines are told the time.
constexpr core::Time kWallClockStepMs = 250;
constexpr std::int64_t kWakesForEvent = 2;

}  // namespace

const core::LinkInfo& Device::links() const {
  static constexpr core::LinkInfo kNone{};
  return code->links != nullptr ? *code->links : kNone;
}

Network::Network(const placement::Plan& plan, std::vector<const core::Descriptor*> code, core::Time start,
                 Medium& medium, OnResult on_result)
    : plan_(plan),
      medium_(medium),
      on_result_(std::move(on_result)),
      start_(start),
      now_(start),
      wall_(start),
      settled_(start),
      nodes_(code.size()),
      traffic_(plan.links.size()) {
  for (std::uint32_t number = 0; number < plan.links.size(); ++number) {
    const placement::Link& link = plan.links[number];
    if (link.channels.empty()) continue;
    nodes_[link.from].out.push_back(number);
    nodes_[link.to].in.push_back(number);
    nodes_[link.to].needs_wall_clock |= link.patience_ms > 0 && (!link.progress || medium.delays());
  }
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node].code = code[node];
    nodes_[node].has_clock = code[node] != nullptr && (code[node]->input_count > 0 || nodes_[node].in.empty());
  }
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    if (code[node] != nullptr && plan.devices[node].count == 1) device(node, 0);
  }
}

Network::~Network() {
  for (const Node& node : nodes_) {
    for (Device* device : node.started) {
      if (node.code->destroy != nullptr) node.code->destroy(device->fragment());
    }
  }
}

Device& Network::device(std::uint32_t node, std::uint32_t number, const ChooseParent& choose) {
  Node& kind = nodes_[node];
  if (number >= kind.devices.size()) kind.devices.resize(number + 1);
  if (kind.devices[number]) return *kind.devices[number];
  kind.devices[number] = std::make_unique<Device>(Device{this, node, number, kind.code});
  Device& made = *kind.devices[number];
  made.memory.resize((kind.code->size + 7) / 8);
  made.senders.resize(kind.in.size());
  for (const std::uint32_t link : kind.out) made.routes.push_back(connect(made, link, choose));
  init(made);
  kind.started.push_back(&made);
  for (std::uint32_t port = 0; made.links().expect != nullptr && port < kind.in.size(); ++port)
    made.links().expect(made.fragment(), port, 0);
  return made;
}

/// Nothing later than the present has happened, so a parent that waits for the new device from now on misses nothing.
Route Network::connect(Device& from, std::uint32_t link, const ChooseParent& choose) {
  const std::uint32_t node = plan_.links[link].to;
  const auto sibling = std::ranges::find(from.routes, node, [](const Route& route) { return route.to->node; });
  Device& parent = sibling != from.routes.end()
                       ? *sibling->to
                       : device(node, choose ? choose(node) : from.number % plan_.devices[node].count);
  const auto port = static_cast<std::uint32_t>(std::ranges::find(nodes_[node].in, link) - nodes_[node].in.begin());
  const core::DownlinkInfo& downlink = parent.links().downlinks[port];
  if (parent.links().expect != nullptr) parent.links().expect(parent.fragment(), port, ++parent.senders[port]);
  return {this, link, &from, &parent, downlink.first_sender + (from.number % downlink.count)};
}

void Network::init(Device& device) {
  std::vector<eplc_uplink> uplinks;
  uplinks.reserve(device.routes.size() + 1);
  for (Route& route : device.routes) uplinks.push_back({on_frame, &route});
  uplinks.emplace_back();
  const eplc_config config{.start = start_,
                           .on_results = on_results,
                           .user = &device,
                           .allocator = host::heap_allocator(),
                           .services = counting_services(),
                           .uplink = uplinks.front(),
                           .more_uplinks = uplinks.data() + 1};
  settle(device, device.code->init(device.fragment(), &config));
}

void Network::reboot(Device& device) {
  if (device.code->save == nullptr) return;
  std::vector<std::uint8_t> state(device.code->save(device.fragment(), nullptr, 0));
  device.code->save(device.fragment(), state.data(), state.size());
  device.code->destroy(device.fragment());
  // What a program does as it starts has been done before.
  const OnResult heard = std::exchange(on_result_, [](Device& /*device*/, const eplc_result& /*result*/) {});
  const std::size_t waiting = sent_.size();
  init(device);
  sent_.resize(waiting);
  on_result_ = heard;
  settle(device, device.code->restore(device.fragment(), state.data(), state.size()));
}

void Network::change(Device& device, const std::function<void(Device&)>& act) {
  act(device);
  settle(device, EPLC_OK);
}

void Network::on_frame(void* route, const std::uint8_t* frame, std::size_t size) {
  const auto* way = static_cast<const Route*>(route);
  way->network->sent_.push_back({way, {frame, frame + size}});
}

void Network::on_results(void* device, const eplc_result* first, std::size_t count) {
  auto& source = *static_cast<Device*>(device);
  for (; count > 0; --count, first = eplc_next_result(first)) source.network->on_result_(source, *first);
}

void Network::settle(Device& device, eplc_status status) {
  host::require_ok(status);
  const core::Time due = std::max(device.code->next_deadline(device.fragment()), core::Env::after(now_, 1));
  if (due >= device.wake) return;
  device.wake = due;
  alarms_.emplace(due, device.node, device.number);
}

void Network::carry_frames() {
  while (!sent_.empty()) {
    const Sent sent = std::move(sent_.front());
    sent_.pop_front();
    ++traffic_[sent.route->link].frames;
    traffic_[sent.route->link].bytes += sent.bytes.size();
    medium_.carry(*this, *sent.route, {sent.bytes.data(), static_cast<std::uint32_t>(sent.bytes.size())});
  }
}

void Network::arrive(const Route& route, Frame frame) {
  const core::LinkInfo& links = route.to->links();
  settle(*route.to, links.receive(route.to->fragment(), route.sender, frame.data, frame.size));
  for (std::uint32_t n = 0; n < links.anchor_count; ++n) {
    const core::Time anchor = links.anchor(route.to->fragment(), n);
    if (anchor != core::kNever) route.from->links().set_anchor(route.from->fragment(), n, anchor);
  }
}

void Network::pass_time(core::Time now) {
  if (now <= now_) return;
  now_ = now;
  order_ = 0;
  if (skips_ && credit_ < 0) return;
  settled_ = now;
  medium_.pass_time(*this, now);
  wake_due();
  if (now - wall_ >= kWallClockStepMs) tell_wall_clock();
}

/// Each goes straight to the present, so idle time costs one frame at most.
void Network::wake_due() {
  carry_frames();
  while (!alarms_.empty() && std::get<0>(alarms_.top()) <= now_) {
    const auto [due, node, number] = alarms_.top();
    alarms_.pop();
    Device& woken = *nodes_[node].devices[number];
    if (woken.wake != due) continue;
    woken.wake = core::kNever;
    --credit_;
    settle(woken, woken.code->advance(woken.fragment(), now_));
    carry_frames();
  }
}

/// A node hears the time after those before it have sent all that is due.
void Network::tell_wall_clock() {
  wall_ = now_;
  if (std::ranges::none_of(nodes_, &Node::needs_wall_clock)) return;
  for (const Node& node : nodes_) {
    for (std::size_t i = 0; !node.in.empty() && i < node.started.size(); ++i) {
      Device& told = *node.started[i];
      if (node.needs_wall_clock) settle(told, told.links().wall_clock(told.fragment(), now_));
      settle(told, told.code->advance(told.fragment(), now_));
      carry_frames();
    }
  }
}

void Network::push(Device& device, std::uint32_t input, const void* event) {
  if (device.links().set_order != nullptr) device.links().set_order(device.fragment(), order_);
  ++order_;
  credit_ += kWakesForEvent;
  settle(device, device.code->inputs[input].push(device.fragment(), now_, event));
  carry_frames();
}

void Network::push_to_all(const void* event) {
  for (const Node& node : nodes_) {
    for (std::size_t i = 0; node.has_clock && i < node.started.size(); ++i)
      push(*node.started[i], node.code->input_count - 1, event);
  }
}

/// A class that has had no event still has to tell the nodes after it the time.
void Network::finish(bool drain) {
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].has_clock && nodes_[node].started.empty()) device(node, 0);
  }
  for (const Node& node : nodes_) {
    for (std::size_t i = 0; node.has_clock && i < node.started.size(); ++i)
      settle(*node.started[i], node.code->advance(node.started[i]->fragment(), now_));
  }
  carry_frames();
  tell_wall_clock();
  medium_.pass_time(*this, core::kNever);
  for (const Node& node : nodes_) {
    for (std::size_t i = 0; node.has_clock && i < node.started.size(); ++i) {
      settle(*node.started[i], node.code->finish(node.started[i]->fragment(), drain));
      carry_frames();
    }
  }
}

}  // namespace eplc::driver::simulation

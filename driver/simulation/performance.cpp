#include "driver/simulation/performance.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "driver/placed/fed_sources.h"
#include "placement/system/deployment.h"
#include "runtime/host/change/hand_over.h"

namespace eplc::driver::simulation {
namespace {

/// The events of a stream that no statement reads only move the clock.
void refuse_if_read(const ir::Graph& graph, std::string_view stream) {
  for (const ir::NodeId id : placement::sources_in_use(graph)) {
    if (std::get<ir::Source>(graph[id].op).name == stream) refuse_homeless_events(stream);
  }
}

eplc_stats total_of(const std::vector<Device*>& devices) {
  eplc_stats total{};
  for (Device* device : devices) {
    const eplc_stats& own = *device->code->stats(device->fragment());
    total.events += own.events;
    for (int loss = 0; loss < EPLC_LOSS_KINDS; ++loss)
      total.lost[loss] += std::min(own.lost[loss], UINT32_MAX - total.lost[loss]);
  }
  return total;
}

/// Every link has ended, and begins afresh. So only statements hand their state over.
host::Estate estate_of(Device& device, const std::map<ir::StatementId, std::uint64_t>& states) {
  host::Estate estate(*device.code, device.fragment());
  std::erase_if(estate.blocks, [&](const auto& block) {
    return std::ranges::none_of(states, [&](const auto& state) { return state.second == block.first; });
  });
  return estate;
}

}  // namespace

Performance::Performance(const Stage& stage, const RunOptions& options, const std::optional<host::PrintOptions>& print)
    : stage_(stage),
      options_(options),
      boundary_(stage.program.graph, stage.plan.history.ms),
      directory_(stage.plan, stage.code, boundary_.inputs()),
      links_(options.faults, stage.plan),
      medium_(options.outages, stage.plan, directory_, links_),
      load_(VirtualLoad::of(stage.plan, directory_.inputs(), boundary_.outputs())) {
  std::vector<const core::Descriptor*> printing = stage.code;
  if (stage.spool != nullptr) printing[stage.ingress] = nullptr;
  if (print) results_.emplace(stage.plan, printing, boundary_.outputs(), *print, STDOUT_FILENO);
}

void Performance::begin(core::Time start) {
  network_.emplace(stage_.plan, stage_.code, start, medium_, [this](Device& device, const eplc_result& result) {
    if (stage_.spool != nullptr && device.node == stage_.ingress) return stage_.spool->take(&result, 1);
    if (!results_ || is_muted_) return;
    if (load_) load_->mark(const_cast<eplc_result&>(result), results_->position_of_output(device, result));
    results_->take(device, result);
  });
  if (!options_.stats && options_.outages.empty()) network_->skip_idle_time();
}

void Performance::succeed(Performance& earlier, core::Time time) {
  Network& old = earlier.network_.value();
  old.pass_time(time);
  earlier.end(false);
  is_muted_ = true;
  begin(old.now());
  Network& network = network_.value();
  directory_.inherit(earlier.directory_, old, network);
  is_muted_ = false;
  for (std::uint32_t node = 0; node < stage_.code.size(); ++node) {
    for (std::size_t i = 0; stage_.code[node] != nullptr && i < old.devices_of(node).size(); ++i) {
      Device& before = *old.devices_of(node)[i];
      const host::Estate estate = estate_of(before, earlier.stage_.states[node]);
      network.change(network.device(node, before.number),
                     [&](Device& heir) { estate.bequeath(*heir.code, heir.fragment()); });
    }
  }
}

void Performance::take(const host::Event& event) {
  Network& network = network_.value();
  while (load_ && !load_->admit(event.input, event.time)) pass_orders();
  network.pass_time(event.time);
  if (event.input == host::kClockOnly) return;
  if (host::revision::is_span(inputs()[event.input])) return network.push_to_all(event.fields);
  if (directory_.is_taken_in(event.input)) {
    directory_.push(network, event);
  } else {
    refuse_if_read(stage_.program.graph, inputs()[event.input].name);
  }
}

/// A device that starts later keeps all its rows until the next order.
void Performance::pass_orders() {
  const std::vector<placement::Device>& nodes = stage_.plan.devices;
  for (const VirtualLoad::Order& order : load_->take_orders()) {
    const auto node = std::ranges::find(nodes, order.node, &placement::Device::name) - nodes.begin();
    for (Device* device : network_.value().devices_of(node))
      device->code->shedding->set_keep(device->fragment(), order.drop, order.keep, order.from);
  }
}

void Performance::catch_up() {
  if (results_) results_->pass_time(network_.value().settled());
}

void Performance::end(bool drain) {
  if (load_) load_->finish();
  network_.value().finish(drain);
  if (results_) results_->pass_time(core::kNever);
}

host::ReplayReport Performance::report(bool is_last) {
  host::ReplayReport report;
  std::set<std::string> open;
  for (std::uint32_t node = 0; is_last && node < stage_.code.size(); ++node) {
    const std::vector<Device*>& devices = network_.value().devices_of(node);
    const std::string where = stage_.code.size() > 1 ? fmt::format("node {}: ", stage_.plan.devices[node].name) : "";
    for (const std::string& loss : host::describe_losses(total_of(devices))) report.warnings.push_back(where + loss);
    for (Device* device : devices) {
      for (std::size_t n = 0; const char* place = device->code->open_window(device->fragment(), n); ++n)
        open.insert(place);
    }
  }
  if (!options_.replay.drain) report.notes = host::describe_open_windows({open.begin(), open.end()});
  if (load_) load_->report(report, options_.stats);
  report.warn(directory_.warnings());
  report.warn(medium_.warnings());
  if (results_) report.warn(results_->printer().warnings());
  return report;
}

void Performance::print_stats() const {
  const placement::Plan& plan = stage_.plan;
  const Network& network = network_.value();
  for (std::uint32_t node = 0; node < plan.devices.size(); ++node) {
    const placement::Device& device = plan.devices[node];
    const std::vector<Device*>& started = network.devices_of(node);
    if (device.count > 1 && !started.empty()) {
      const std::uint64_t events = total_of(started).events;
      fmt::print(
          stderr, "{}: {} of {} devices ran{} (simulated)\n", device.name, started.size(), device.count,
          events > 0 ? fmt::format(", with {} events{}", events, options_.changes.empty() ? "" : " so far") : "");
    }
    for (std::uint32_t link = 0; link < plan.links.size(); ++link) {
      if (plan.links[link].from != node || plan.links[link].channels.empty()) continue;
      fmt::print(stderr, "{} -> {}: {} B in {} frames\n", device.name, plan.devices[plan.links[link].to].name,
                 network.traffic(link).bytes, network.traffic(link).frames);
    }
  }
}

}  // namespace eplc::driver::simulation

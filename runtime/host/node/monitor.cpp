#include "runtime/host/node/monitor.h"

#include <ctime>

#include "runtime/host/net/http_server.h"

namespace eplc::host {

void Monitor::begin() {
  began_ = steady_now();
  for (const Uplink* uplink : machine_.uplinks())
    at_first_.push_back({static_cast<double>(uplink->frames()), static_cast<double>(uplink->bytes())});
  if (!options_.ledger.folder.empty()) serve(status_endpoint(options_.ledger.folder, Endpoint::Kind::local_listen));
  if (options_.metrics && !options_.retired) serve(options_.metrics->endpoint);
}

void Monitor::serve(const Endpoint& endpoint) {
  ports_.emplace_back(station_.loop, endpoint, options_.keys, "", Direction::in, [this](Connection& connection) {
    return serve_page(connection, "/metrics", [this] { return station_.metrics(); });
  });
}

core::Time Monitor::work(core::Time now) {
  core::Time deadline = core::kNever;
  for (Port& port : ports_) deadline = core::earliest(deadline, port.tend(now));
  return deadline;
}

double Monitor::predicted(const std::string& figure) const {
  const auto found = options_.predictions.find(figure);
  return found != options_.predictions.end() ? found->second : 0;
}

/// No meter is read: the actual power is the plan's own model, fed with the processor time and the traffic that were
/// counted.
void Monitor::measure(Metrics& metrics) const {
  const double seconds = static_cast<double>(std::max<core::Time>(steady_now() - began_, 1)) / 1000;
  const double busy = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  metrics.add("node_info", {{"node", options_.keys.name}, {"program", options_.ledger.program}}, 1);
  metrics.add("uptime_seconds", {}, seconds);
  metrics.add("cpu_seconds_total", {}, busy);
  double energy_mj = (predicted("idle_mw") * seconds) + (predicted("busy_mw") * busy);
  for (std::size_t i = 0; i < at_first_.size(); ++i) {
    const std::string& to = options_.to[i].name;
    const double frames = static_cast<double>(machine_.uplinks()[i]->frames()) - at_first_[i].frames;
    const double bytes = static_cast<double>(machine_.uplinks()[i]->bytes()) - at_first_[i].bytes;
    metrics.add("link_bytes_per_second", {{"to", to}, {"by", "plan"}}, predicted("bytes_per_s:" + to));
    metrics.add("link_bytes_per_second", {{"to", to}, {"by", "count"}}, bytes / seconds);
    const double tail_s = std::min(seconds, frames * predicted("tail_s:" + to));
    energy_mj += (frames * predicted("frame_mj:" + to)) + (bytes * predicted("byte_mj:" + to)) +
                 (tail_s * predicted("tail_mw:" + to));
  }
  metrics.add("power_milliwatts", {{"by", "plan"}}, predicted("power_mw"));
  metrics.add("power_milliwatts", {{"by", "count"}}, energy_mj / seconds);
}

}  // namespace eplc::host

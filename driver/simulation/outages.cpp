#include "driver/simulation/outages.h"

#include <fmt/core.h>

#include <utility>

#include "runtime/host/batch.h"

namespace eplc::driver::simulation {

Outages::Outages(std::vector<Outage> outages, const placement::Plan& plan, const Directory& directory, Medium& beneath)
    : plan_(plan), directory_(directory), beneath_(beneath) {
  for (Outage& outage : outages) spools_.push_back({std::move(outage)});
}

void Outages::carry(Network& network, const Route& route, Frame frame) {
  const std::string* key = spools_.empty() || ended_ ? nullptr : directory_.key_of(*route.from);
  for (Spool& spool : spools_) {
    const auto& [device, from, until] = spool.outage;
    const bool is_meant = (key != nullptr && *key == device) || plan_.devices[route.from->node].name == device;
    if (ended_ || !is_meant || network.now() < from || network.now() >= until) continue;
    spool.frames.emplace_back(&route, std::vector(frame.begin(), frame.end()));
    spool.used = true;
    return;
  }
  beneath_.carry(network, route, frame);
}

void Outages::pass_time(Network& network, core::Time now) {
  ended_ = now == core::kNever;
  for (Spool& spool : spools_) {
    if (now < spool.outage.until) continue;
    for (const auto& [route, frame] : std::exchange(spool.frames, {})) carry(network, *route, host::view_of(frame));
  }
  beneath_.pass_time(network, now);
}

std::vector<std::string> Outages::warnings() const {
  std::vector<std::string> all;
  for (const Spool& spool : spools_) {
    if (!spool.used)
      all.push_back(fmt::format("--silent: no node or device '{}' had a frame to send then", spool.outage.device));
  }
  return all;
}

}  // namespace eplc::driver::simulation

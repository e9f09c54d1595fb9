#include "runtime/host/link/station.h"

#include <algorithm>

namespace eplc::host {
namespace {

constexpr core::Time kWindDownMs = 2000;

}  // namespace

bool Station::is_open() const {
  return !is_stopping() && !ledger.is_stuck() &&
         std::all_of(duties_.begin(), duties_.end(), [](const auto& duty) { return duty->has_room(); });
}

bool Station::is_done() const {
  return !ledger.is_stuck() &&
         std::all_of(duties_.begin(), duties_.end(), [](const auto& duty) { return duty->is_done(); });
}

bool Station::has_backlog() const {
  return std::any_of(duties_.begin(), duties_.end(), [](const auto& duty) { return duty->has_backlog(); });
}

bool Station::run() {
  ledger.recover();
  begin_new_duties();
  for (core::Time deadline = turn(); !is_stopping(); deadline = turn()) {
    if (is_done() && ledger.checkpoint(steady_now())) {
      for (const auto& duty : duties_) duty->take_leave();
      return true;
    }
    loop.wait(is_done() ? steady_now() + 100 : deadline);
  }
  wind_down();
  return false;
}

void Station::run_until(const std::function<bool()>& is_over) {
  begin_new_duties();
  for (core::Time deadline = turn(); !is_over(); deadline = turn()) loop.wait(deadline);
}

void Station::begin_new_duties() {
  while (begun_ < duties_.size()) duties_[begun_++]->begin();
}

core::Time Station::turn() {
  const bool was_open = is_open();
  core::Time deadline = core::kNever;
  for (std::size_t i = 0; i < duties_.size(); ++i) {
    deadline = core::earliest(deadline, duties_[i]->work(steady_now()));
    begin_new_duties();
  }
  const bool had_room = is_open();
  const core::Time now = steady_now();
  const bool durable = ledger.commit(now);
  for (const auto& duty : duties_) deadline = core::earliest(deadline, duty->release(now, durable));
  // A duty that found the station closed waits for no descriptor.
  return is_open() && !(was_open && had_room) ? now : core::earliest(deadline, ledger.deadline());
}

void Station::stop() {
  stop_at_ = steady_now() + kWindDownMs;
  Loop::ring(loop.bell()->descriptor());
}

void Station::fail() {
  if (!failure_) failure_ = std::current_exception();
  if (ledger.folder() != nullptr && stop_at_ == core::kNever) stop();
}

void Station::wind_down() {
  for (const auto& duty : duties_) duty->wind_down();
  for (core::Time deadline = turn(); has_backlog() && steady_now() < stop_at_; deadline = turn())
    loop.wait(core::earliest(deadline, stop_at_));
  if (!ledger.checkpoint(steady_now())) throw Error("the last checkpoint could not be written");
  if (failure_) std::rethrow_exception(failure_);
}

std::string Station::metrics() const {
  Metrics metrics;
  metrics.add("disk_refuses", {}, ledger.is_stuck() && !ledger.is_in_doubt());
  metrics.add("pushing_back", {}, !is_open());
  for (const auto& duty : duties_) duty->measure(metrics);
  return metrics.text();
}

}  // namespace eplc::host

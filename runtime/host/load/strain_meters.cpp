#include "runtime/host/load/strain_meters.h"

#include <algorithm>

namespace eplc::host {
namespace {

/// A shorter backlog is no sign of a slow processor.
constexpr double kHiccupS = 0.1;
/// By which share in a second a slowed processor, and a link, are tried for more than they have borne.
constexpr double kRecovery = 0.5;
constexpr double kRegrowth = 0.05;

double ratio(double measured, double modelled) { return modelled > 0 ? measured / modelled : 1; }

}  // namespace

double ProcessorMeter::take(const Sample& sample, double modelled_usage) {
  const bool is_saturated = sample.idle < sample.wall / 10;
  const double span = std::max(sample.event_time - ahead_, is_saturated ? 0 : sample.wall);
  ahead_ = std::clamp(ahead_ + span - sample.event_time, 0.0, (2 * lump_) + sample.wall);
  const double cpu = sample.cpu / share_;
  const double busy = std::max(sample.wall - sample.idle, cpu);
  backlog_ = std::max(backlog_ + busy - span, 0.0);
  modelled_.add(modelled_usage * span, sample.wall);
  busy_.add(busy, sample.wall);
  cpu_.add(cpu, sample.wall);
  const double seen = ratio(busy_.sum(), cpu_.sum());
  const bool is_behind = backlog_ > lump_ + std::min(sample.wall, kHiccupS);
  slowness_ = is_behind ? seen : std::max(std::min(slowness_ / (1 + (kRecovery * sample.wall)), seen), 1.0);
  return span;
}

Strain ProcessorMeter::strain() const {
  const double measured = ratio(cpu_.sum(), modelled_.sum());
  const double own = std::max(measured, stated_ ? 1.0 : 1e-9);
  return {std::max(measured * slowness_, own), own, std::max(backlog_ - lump_, 0.0)};
}

void LinkMeter::take(const Sample& sample, double modelled_usage) {
  const bool is_first = now_ == 0;
  now_ += sample.wall;
  const Sample last = std::exchange(last_, sample);
  if (is_first || sample.written < last.written || sample.delivered < last.delivered) return waiting_.clear();
  walls_.add(sample.wall, sample.wall);
  modelled_.add(modelled_usage * sample.span, sample.wall);
  written_.add(static_cast<double>(sample.written - last.written), sample.wall);
  delivered_.add(static_cast<double>(sample.delivered - last.delivered), sample.wall);
  if (sample.written > last.written) waiting_.emplace_back(now_, sample.written);
  while (!waiting_.empty() && (waiting_.front().second <= sample.delivered || !sample.is_to_blame))
    waiting_.pop_front();
  const double carried =
      strain().backlog > 0 ? delivered_.sum() / walls_.sum() : capacity_ * (1 + (kRegrowth * sample.wall));
  if (carried > 0) capacity_ = sample.is_to_blame ? std::min(carried, planned_) : planned_;
}

Strain LinkMeter::strain() const {
  const double factor = ratio(written_.sum() / capacity_, modelled_.sum());
  return {factor, factor, waiting_.empty() ? 0 : std::max(now_ - waiting_.front().first - patience_, 0.0)};
}

}  // namespace eplc::host

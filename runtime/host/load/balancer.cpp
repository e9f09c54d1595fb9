#include "runtime/host/load/balancer.h"

#include <algorithm>
#include <utility>

namespace eplc::host {
namespace {

constexpr core::Time kMostCaution = 256;

std::vector<double> usages_of(const LoadModel& model, const Rates& rates) {
  std::vector<double> usages;
  for (std::uint32_t resource = 0; resource < model.resources.size(); ++resource)
    usages.push_back(model.usage(resource, rates, model.most_keeps()));
  return usages;
}

/// Work that moves takes along the error of its estimate, which the node that has it now has measured; and it is slowed
/// as the node is that gets it.
double peak_of(const LoadModel& model, const std::vector<double>& now, const std::vector<double>& then,
               const std::vector<Strain>& strains) {
  double most_given = 0;
  double error = 1;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (model.resources[i].is_link() || now[i] - then[i] <= most_given) continue;
    most_given = now[i] - then[i];
    error = strains[i].own_factor;
  }
  double peak = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const double taken = model.resources[i].is_link() ? 0 : std::max(then[i] - now[i], 0.0);
    const double slowness = strains[i].factor / std::max(strains[i].own_factor, 1e-9);
    peak = std::max(peak, (strains[i].factor * (then[i] - taken)) + (slowness * error * taken));
  }
  return peak;
}

}  // namespace

std::vector<double> peaks_of(const std::vector<LoadModel>& cuts, std::uint32_t current, const Rates& rates,
                             const std::vector<Strain>& strains) {
  const std::vector<double> now = usages_of(cuts[current], rates);
  std::vector<double> peaks;
  for (const LoadModel& cut : cuts) peaks.push_back(peak_of(cut, now, usages_of(cut, rates), strains));
  return peaks;
}

std::optional<std::uint32_t> Balancer::choose(core::Time now, std::uint32_t current, const std::vector<double>& peaks,
                                              bool is_late) {
  if (current_ != current) note_move(now, current);
  const bool is_resting = before_ && now < moved_at_ + (caution_ * settings_.rest_ms);
  const std::optional<std::uint32_t> better = is_resting ? std::nullopt : better_than(current, peaks);
  const bool is_homeward = peaks[current] <= settings_.high;
  if (!better || std::exchange(is_homeward_, is_homeward) != is_homeward) wanted_since_ = core::kNever;
  if (!better) return std::nullopt;
  wanted_since_ = core::earliest(wanted_since_, now);
  const core::Time dwell_ms = is_homeward ? caution_ * settings_.calm_ms : is_late ? 0 : settings_.dwell_ms;
  return now - wanted_since_ >= dwell_ms ? better : std::nullopt;
}

void Balancer::note_move(core::Time now, std::uint32_t to) {
  const bool is_recent = now - moved_at_ < settings_.memory_ms + (caution_ * settings_.calm_ms);
  if (!is_recent) caution_ = 1;
  if (is_recent && before_ == to) caution_ = std::min(2 * caution_, kMostCaution);
  before_ = std::exchange(current_, to);
  moved_at_ = now;
  wanted_since_ = core::kNever;
}

std::optional<std::uint32_t> Balancer::better_than(std::uint32_t current, const std::vector<double>& peaks) const {
  if (peaks[current] <= settings_.high)
    return current != 0 && peaks[0] < settings_.low ? std::optional<std::uint32_t>(0) : std::nullopt;
  const auto best = std::min_element(peaks.begin(), peaks.end());
  if (*best > settings_.gain * peaks[current]) return std::nullopt;
  return static_cast<std::uint32_t>(best - peaks.begin());
}

}  // namespace eplc::host

#include "runtime/host/load/losses.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "runtime/host/event.h"

namespace eplc::host {
namespace {

constexpr double kBeforeAllTime = -1e19;
constexpr std::size_t kMostPoints = 2048;

}  // namespace

std::uint32_t bits_of_amount(double amount) {
  const auto single = static_cast<float>(std::min(amount, 1e30));
  return load<std::uint32_t>(&single);
}

double take_amount(Decoder& in) {
  const auto bits = in.number<std::uint32_t>();
  const double amount = load<float>(&bits);
  return amount >= 0 ? std::min(amount, 1e30) : 0;
}

void DropSetting::write(Encoder& out) const { out(drop, time, bits_of_amount(rows), bits_of_amount(keep)); }

DropSetting DropSetting::read(Decoder& in) {
  return {in.number<std::uint32_t>(), in.number<core::Time>(), take_amount(in), std::min(take_amount(in), 1.0)};
}

Losses::Losses(const LoadModel& model) {
  for (const double keep : model.most_keeps()) history_.push_back({{kBeforeAllTime, {}, 0, keep}});
}

bool Losses::is_news(const DropSetting& setting) const {
  if (setting.drop >= history_.size()) return false;
  const Point& last = history_[setting.drop].back();
  const bool has_other_rate = std::abs((setting.rows / 1000) - last.rows) > last.rows / 4;
  return static_cast<double>(setting.time) >= last.time && (setting.keep != last.keep || has_other_rate);
}

void Losses::note(const DropSetting& setting) {
  if (!is_news(setting)) return;
  History& history = history_[setting.drop];
  const auto time = static_cast<double>(setting.time);
  history.push_back({time, totals_at(history, time), setting.rows / 1000, setting.keep});
  if (history.size() > kMostPoints) coarsen(history);
}

/// The points of the older half are joined in pairs, which keeps their totals.
void Losses::coarsen(History& history) {
  History joined{history.front()};
  std::size_t at = 1;
  for (; at < history.size() / 2; at += 2) {
    Point& point = joined.emplace_back(history[at]);
    const Point& end = history[at + 2];
    const double offered = end.before.offered - point.before.offered;
    point.rows = offered > 0 ? offered / (end.time - point.time) : 0;
    if (offered > 0) point.keep = 1 - ((end.before.shed - point.before.shed) / offered);
  }
  joined.insert(joined.end(), history.begin() + static_cast<std::ptrdiff_t>(at), history.end());
  history = std::move(joined);
}

const Losses::Point& Losses::point_at(const History& history, double time) {
  return std::partition_point(history.begin() + 1, history.end(), [&](const Point& p) { return p.time <= time; })[-1];
}

Losses::Totals Losses::totals_at(const History& history, double time) {
  const Point& point = point_at(history, time);
  const double more = point.rows * (time - point.time);
  return {point.before.offered + more, point.before.shed + (more * (1 - point.keep))};
}

/// At the moment when that many rows had been kept.
Losses::Totals Losses::totals_before(const History& history, double kept) {
  const auto kept_before = [](const Point& point) { return point.before.offered - point.before.shed; };
  if (kept <= 0) return {};
  const Point& point = std::partition_point(history.begin() + 1, history.end(),
                                            [&](const Point& p) { return kept_before(p) < kept; })[-1];
  const double more = point.keep > 0 ? (kept - kept_before(point)) / point.keep : 0;
  return {point.before.offered + more, point.before.shed + (more * (1 - point.keep))};
}

double Losses::shed_of(const LoadModel::Output& output, core::Time time) const {
  const auto now = static_cast<double>(time);
  Totals missed;
  double shed_now = 0;
  for (const std::uint32_t drop : output.drops) {
    const History& history = history_[drop];
    const Point& point = point_at(history, now);
    shed_now += (1 - point.keep) / static_cast<double>(output.drops.size());
    const bool remembers = output.memory_ms > 0 || output.memory_rows > 0;
    Totals last{point.rows, point.rows * (1 - point.keep)};
    Totals first;
    if (remembers)
      std::tie(last, first) = std::pair(totals_at(history, now), totals_at(history, now - output.memory_ms));
    if (output.memory_rows > 0) first = totals_before(history, first.offered - first.shed - output.memory_rows);
    missed = {missed.offered + last.offered - first.offered, missed.shed + last.shed - first.shed};
  }
  return missed.offered > 0 ? missed.shed / missed.offered : shed_now;
}

void Losses::mark(const LoadModel::Output& output, eplc_result& result) const {
  const double share = shed_of(output, result.time);
  result.mark = share > 1e-9 ? static_cast<std::uint8_t>(std::clamp(std::round(100 * share), 1.0, 100.0)) : 0;
}

void Losses::save(Encoder& state) const {
  state(history_.size());
  for (const History& history : history_) {
    state(history.size() - 1);
    for (auto point = history.begin() + 1; point != history.end(); ++point)
      DropSetting{0, static_cast<core::Time>(point->time), point->rows, point->keep}.write(state);
  }
}

/// What was saved of drops that the plan no longer has is passed over.
void Losses::restore(Decoder& state) {
  const auto drops = state.number<std::size_t>();
  for (std::size_t drop = 0; drop < drops; ++drop) {
    for (auto points = state.number<std::size_t>(); points > 0; --points) {
      const DropSetting saved = DropSetting::read(state);
      const auto time = static_cast<double>(saved.time);
      if (drop < history_.size())
        history_[drop].push_back({time, totals_at(history_[drop], time), saved.rows, saved.keep});
    }
  }
}

}  // namespace eplc::host

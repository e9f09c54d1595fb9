#include "placement/calibration/calibration.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "placement/calibration/least_squares.h"
#include "placement/cost/instructions.h"

namespace eplc::placement {
namespace {

/// The tail times that are tried: from a millisecond to 1,000 s, each 1% above the last.
constexpr double kShortestTailS = 1e-3;
constexpr double kTailStep = 1.01;
constexpr int kTails = 1390;
/// No meter is better, and without a floor an exact fit would seem to decide everything.
constexpr double kLeastError = 1e-4;

/// One addend of power: a figure times a demand, which may depend on the length of the radio's tail.
struct Term {
  std::string key;
  Dimension dimension;
  Figure* figure;
  std::function<double(std::size_t load, double tail_s)> demand;
  std::string undetermined;
};

/// The least squares under one tail time. Its vectors are indexed as the terms.
struct Fit {
  double tail_s = 0;
  Numbers values;
  /// 0 for a term that keeps its figure.
  Numbers spreads;
  double squares = 0;
  std::size_t unknowns = 0;
  /// The term that it cannot be told from.
  std::map<std::size_t, std::size_t> twins;
};

class Calibrator {
 public:
  Calibrator(const Profile& base, std::optional<LinkType> link, const PowerLog& log)
      : log_(log), loads_(log.power_mw.size()), result_{base} {
    Profile& profile = result_.profile;
    terms_.push_back({"idle", Dimension::power, &profile.idle_mw, [](std::size_t, double) { return 1.0; }});
    add_linear("event", "events", profile.event_mj);
    if (link) add_radio(profile.radios.at(*link));
    add_linear("instruction", "instructions", profile.instruction_mj);
    for (const std::string& operation : operation_names()) {
      if (log.demands.contains(operation)) add_linear(operation, operation, energy_of(operation));
    }
  }

  Calibration run() && {
    Fit best = settle();
    const std::vector<Interval> values = intervals(best);
    for (std::size_t load = 0; load < loads_; ++load) result_.errors.push_back(error_of(best, load));
    for (std::size_t i = 0; i < terms_.size(); ++i) record(terms_[i], values[i]);
    if (tail_) record(*tail_, tail_interval(best));
    // Airtime would price the bytes a second time.
    if (radio_ != nullptr && is_fitted(radio_->frame_mj)) radio_->transmit_mw.reset();
    return std::move(result_);
  }

 private:
  double demand(const std::string& name, std::size_t load) const {
    const auto column = log_.demands.find(name);
    if (column != log_.demands.end()) return column->second[load];
    return name == "bursts" ? demand("frames", load) : 0;
  }

  void add_linear(const std::string& key, const std::string& name, Figure& figure) {
    terms_.push_back(
        {key, Dimension::energy, &figure, [=, this](std::size_t load, double) { return demand(name, load); }});
    if (!log_.demands.contains(name)) terms_.back().undetermined = fmt::format("there is no column {}_per_s", name);
  }

  void add_radio(Radio& radio) {
    radio_ = &radio;
    const auto wakes = [this](std::size_t load, double tail_s) {
      return tail_s > 0 ? std::min(demand("bursts", load), 1 / tail_s) : demand("bursts", load);
    };
    add_linear("frame", "frames", radio.frame_mj);
    terms_.push_back({"tail_power", Dimension::power, &radio.tail_mw,
                      [=](std::size_t load, double tail_s) { return wakes(load, tail_s) * tail_s; }});
    add_linear("byte", "bytes", radio.byte_mj);
    if (radio.wake_mj) terms_.push_back({"wake", Dimension::energy, &*radio.wake_mj, wakes});
    tail_ = {"tail_time", Dimension::duration, &radio.tail_s};
  }

  /// Until it is measured, what its instructions cost.
  Figure& energy_of(const std::string& operation) {
    Profile& profile = result_.profile;
    const double count = operation_named(operation).instructions.at(ir::index(profile.processor));
    const Interval& each = profile.instruction_mj.value;
    const Figure scaled{{each.mean * count, each.low * count, each.high * count}, Basis::assumed, "its instructions"};
    return profile.operation_mj.try_emplace(operation, scaled).first->second;
  }

  /// Each row is divided by its power, so that the target is 1.
  Fit fit(double tail_s) const {
    Fit fit{tail_s, Numbers(terms_.size()), Numbers(terms_.size())};
    LeastSquares squares;
    Numbers target(loads_, 1);
    std::vector<std::size_t> fitted;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      Numbers column;
      for (std::size_t load = 0; load < loads_; ++load)
        column.push_back(terms_[i].demand(load, tail_s) / log_.power_mw[load]);
      if (terms_[i].undetermined.empty() && fitted.size() + 1 < loads_ && std::ranges::max(column) > 0) {
        const auto twin = squares.add(column);
        if (!twin) {
          fitted.push_back(i);
          continue;
        }
        fit.twins[i] = fitted[*twin];
      }
      fit.values[i] = terms_[i].figure->value.mean;
      for (std::size_t load = 0; load < loads_; ++load) target[load] -= fit.values[i] * column[load];
    }
    const LeastSquares::Solution solution = squares.solve(target);
    for (std::size_t k = 0; k < fitted.size(); ++k) {
      fit.values[fitted[k]] = solution.multiples[k];
      fit.spreads[fitted[k]] = solution.spreads[k];
    }
    fit.squares = solution.squares;
    fit.unknowns = fitted.size();
    return fit;
  }

  /// How far the squares may rise from their least within 95% confidence.
  double slack(const Fit& best) const {
    const std::size_t freedom = loads_ - best.unknowns - (plausible_.size() > 1 ? 1 : 0);
    const double variance = std::max(best.squares / static_cast<double>(freedom), kLeastError * kLeastError);
    return variance * student_t(freedom) * student_t(freedom);
  }

  /// The best fit over all tail times, with those that are nearly as good in `plausible_`. Nothing if they have no
  /// bound.
  std::optional<Fit> fit_tail() {
    for (int step = 0; step < kTails; ++step) plausible_.push_back(fit(kShortestTailS * std::pow(kTailStep, step)));
    Fit best = std::ranges::min(plausible_, {}, &Fit::squares);
    if (best.unknowns + 1 >= loads_) return std::nullopt;
    const double most = best.squares + slack(best);
    if (plausible_.front().squares <= most || plausible_.back().squares <= most) return std::nullopt;
    std::erase_if(plausible_, [&](const Fit& other) { return other.squares > most && other.tail_s != best.tail_s; });
    return best;
  }

  Fit fit_best() {
    plausible_.clear();
    if (tail_ && tail_->undetermined.empty()) {
      if (const auto best = fit_tail()) return *best;
      tail_->undetermined =
          "a much shorter or longer tail fits as well; measure with bursts both closer and further apart than it";
    }
    plausible_ = {fit(tail_ ? tail_->figure->value.mean : 0)};
    return plausible_.front();
  }

  /// A figure that comes out at zero or below is lost in the noise. It keeps its value, and the others are fitted
  /// again.
  Fit settle() {
    for (;;) {
      Fit best = fit_best();
      std::size_t lost = terms_.size();
      for (std::size_t i = 0; i < terms_.size(); ++i) lost = best.spreads[i] > 0 && best.values[i] <= 0 ? i : lost;
      if (lost == terms_.size()) {
        for (std::size_t i = 0; i < terms_.size(); ++i) explain(i, best);
        return best;
      }
      terms_[lost].undetermined = "its effect is lost in the scatter of the measurements";
    }
  }

  void explain(std::size_t i, const Fit& best) {
    Term& term = terms_[i];
    if (best.spreads[i] > 0 || !term.undetermined.empty()) return;
    bool happens = false;
    for (std::size_t load = 0; load < loads_; ++load) happens |= term.demand(load, best.tail_s) > 0;
    if (const auto twin = best.twins.find(i); twin != best.twins.end()) {
      term.undetermined =
          fmt::format("no row tells it from '{}', which takes up any error in it", terms_[twin->second].key);
    } else {
      term.undetermined = happens ? "there are too few rows" : "no row has any";
    }
  }

  /// From the profile of the likelihood, so they allow for the doubt about the tail time.
  std::vector<Interval> intervals(const Fit& best) const {
    std::vector<Interval> all;
    for (const double value : best.values) all.push_back({value, value, value});
    for (const Fit& other : plausible_) {
      const double room = std::max(best.squares + slack(best) - other.squares, 0.0);
      for (std::size_t i = 0; i < all.size(); ++i) {
        const double half = std::sqrt(room * other.spreads[i]);
        all[i].low = std::clamp(other.values[i] - half, 0.0, all[i].low);
        all[i].high = std::max(all[i].high, other.values[i] + half);
      }
    }
    return all;
  }

  Interval tail_interval(const Fit& best) const {
    return {best.tail_s, plausible_.front().tail_s / kTailStep, plausible_.back().tail_s * kTailStep};
  }

  double error_of(const Fit& best, std::size_t load) const {
    double power_mw = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) power_mw += best.values[i] * terms_[i].demand(load, best.tail_s);
    return (power_mw / log_.power_mw[load]) - 1;
  }

  std::string source() const { return fmt::format("fitted to the {} rows of {}; 95% confidence", loads_, log_.name); }
  bool is_fitted(const Figure& figure) const { return figure.source == source(); }

  void record(const Term& term, const Interval& value) {
    if (term.undetermined.empty()) *term.figure = {value, Basis::measured, source()};
    result_.findings.push_back({term.key, term.dimension, term.figure->value, term.undetermined});
  }

  const PowerLog& log_;
  std::size_t loads_;
  Calibration result_;
  std::vector<Term> terms_;
  Radio* radio_ = nullptr;
  /// It is no addend, so it has no demand.
  std::optional<Term> tail_;
  std::vector<Fit> plausible_;
};

}  // namespace

std::vector<std::string> demand_names() {
  std::vector<std::string> names{"events", "instructions", "frames", "bytes", "bursts"};
  std::ranges::copy(operation_names(), std::back_inserter(names));
  return names;
}

bool uses_radio(const PowerLog& log) {
  return log.demands.contains("frames") || log.demands.contains("bytes") || log.demands.contains("bursts");
}

Calibration calibrate(const Profile& base, std::optional<LinkType> link, const PowerLog& log) {
  return Calibrator(base, link, log).run();
}

}  // namespace eplc::placement

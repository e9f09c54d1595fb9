#pragma once

#include <vector>

#include "runtime/core/eplc.h"
#include "runtime/host/load/model.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {

/// From that event time on, so many rows a second would come to the drop, and it passes that share of them.
struct DropSetting {
  std::uint32_t drop = 0;
  core::Time time = 0;
  double rows = 0;
  double keep = 1;

  void write(Encoder& out) const;
  static DropSetting read(Decoder& in);
};

/// Amounts as steps and advice carry them, in single precision. One that is no number from 0 up reads as 0.
std::uint32_t bits_of_amount(double amount);
double take_amount(Decoder& in);

/// What each drop has shed over event time, and so how much a result lacks.
class Losses {
 public:
  explicit Losses(const LoadModel& model);

  /// Whether it is later than the drop's last setting, and says more than that.
  bool is_news(const DropSetting& setting) const;
  void note(const DropSetting& setting);
  double keep(std::uint32_t drop) const { return history_[drop].back().keep; }

  /// The share that was shed of the rows on which a result of that time would rest.
  double shed_of(const LoadModel::Output& output, core::Time time) const;
  /// Gives the result that share, to the nearest percent but 0 only if it lacks nothing.
  void mark(const LoadModel::Output& output, eplc_result& result) const;

  void save(Encoder& state) const;
  void restore(Decoder& state);

 private:
  struct Totals {
    double offered = 0;
    double shed = 0;
  };
  struct Point {
    double time = 0;
    Totals before;
    /// Until the next point. `rows` is for a millisecond.
    double rows = 0;
    double keep = 1;
  };
  using History = std::vector<Point>;

  static const Point& point_at(const History& history, double time);
  static Totals totals_at(const History& history, double time);
  static Totals totals_before(const History& history, double kept);
  static void coarsen(History& history);

  /// Each begins with a point before all time.
  std::vector<History> history_;
};

}  // namespace eplc::host

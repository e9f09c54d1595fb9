#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "placement/plan.h"
#include "runtime/host/load/governor.h"
#include "runtime/host/load/losses.h"
#include "runtime/host/load/rate_meter.h"
#include "runtime/host/replay.h"

namespace eplc::driver {

/// A plan's load on the virtual clock. It counts the input in event time, follows the queues that the plan's costs
/// would give, and sets the drops as running nodes do. So the same input is always shed alike.
class VirtualLoad {
 public:
  /// For a node to do at that event time, before any later event.
  struct Order {
    std::string_view node;
    std::uint32_t drop = 0;
    double keep = 1;
    core::Time from = 0;
  };

  /// Null if the plan has no load model. Events are of `inputs`, and results of `outputs`.
  static std::unique_ptr<VirtualLoad> of(const placement::Plan& plan, host::Inputs inputs, host::Outputs outputs);
  VirtualLoad(host::LoadModel model, host::Inputs inputs, host::Outputs outputs);

  /// Takes in an event or a reading of the clock, unless there are orders to be carried out before it.
  bool admit(std::uint32_t input, core::Time time);
  std::vector<Order> take_orders() { return std::exchange(orders_, {}); }
  void finish();

  /// Whether all is known that results of that time lack.
  bool is_settled(core::Time time) const { return has_finished_ || time < span_start_; }
  void mark(eplc_result& result, std::uint16_t output);

  /// Notes of what was shed, and warnings of outputs that would have been late; with `stats`, each output's latency.
  void report(host::ReplayReport& report, bool stats) const;

 private:
  struct Rows {
    double offered = 0;
    double shed = 0;
  };

  void pass_time(core::Time time);
  void close_span(core::Time end);
  void review(const host::Rates& rates, core::Time from);
  void review_burst();
  void count(std::uint32_t source);
  void tally_drops();

  const host::LoadModel model_;
  const core::Time period_;
  /// Positions in the model, by input and by output; the clock's for an input that it lacks.
  std::vector<std::uint32_t> sources_;
  std::vector<const host::LoadModel::Output*> outputs_;
  host::Governor governor_;
  std::vector<host::RateMeter> meters_;
  std::vector<Order> orders_;
  std::vector<double> ordered_keeps_;

  bool has_begun_ = false;
  bool has_finished_ = false;
  core::Time now_ = 0;
  /// Since the last regular review: events by source, those of them that are not yet in `span_rows_`, and all together.
  core::Time span_start_ = INT64_MIN;
  host::Rates events_;
  host::Rates untallied_;
  std::uint64_t span_events_ = 0;
  std::uint64_t burst_review_at_ = 0;
  /// By drop.
  std::vector<Rows> span_rows_;
  std::vector<Rows> all_rows_;
  /// By the model's output.
  std::vector<double> longest_waits_;

  /// They go into `losses_` only when results get there, however far the input has run ahead.
  std::deque<host::DropSetting> settings_;
  host::Losses losses_;
};

/// Has the drops that will get orders keep all until the first.
void begin_unshed(placement::Plan& plan);

}  // namespace eplc::driver

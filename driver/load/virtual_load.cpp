#include "driver/load/virtual_load.h"

#include <fmt/core.h>

#include <algorithm>

#include "placement/report/shed_report.h"
#include "placement/system/quantity.h"

namespace eplc::driver {
namespace {

using host::LoadModel;

/// Queues that fill within one period are looked at after so many events, and then each time after twice as many.
constexpr std::uint64_t kFirstBurstReview = 8;

double seconds_in(core::Time ms) { return static_cast<double>(ms) / 1000; }

}  // namespace

std::unique_ptr<VirtualLoad> VirtualLoad::of(const placement::Plan& plan, host::Inputs inputs, host::Outputs outputs) {
  if (plan.load_model.empty()) return nullptr;
  return std::make_unique<VirtualLoad>(host::parse_load_model(plan.load_model), inputs, outputs);
}

VirtualLoad::VirtualLoad(LoadModel model, host::Inputs inputs, host::Outputs outputs)
    : model_(std::move(model)),
      period_(host::review_period(model_)),
      governor_(model_, true),
      meters_(model_.sources.size()),
      ordered_keeps_(model_.drops.size(), -1),
      events_(model_.sources.size()),
      untallied_(model_.sources.size()),
      span_rows_(model_.drops.size()),
      all_rows_(model_.drops.size()),
      longest_waits_(model_.outputs.size()),
      losses_(model_) {
  for (const core::InputInfo& input : inputs) sources_.push_back(model_.source_named(input.name));
  for (const core::OutputInfo& output : outputs) outputs_.push_back(model_.output_named(output.name));
}

bool VirtualLoad::admit(std::uint32_t input, core::Time time) {
  if (!std::exchange(has_begun_, true)) {
    now_ = span_start_ = time;
    review(host::Rates(model_.sources.size()), time);
  }
  if (time > now_) pass_time(time);
  if (span_events_ >= std::max(burst_review_at_, kFirstBurstReview) && governor_.is_pressed()) review_burst();
  if (!orders_.empty()) return false;
  if (input != host::kClockOnly && sources_[input] != LoadModel::kClock) count(sources_[input]);
  return true;
}

/// A long silence is one span, once nothing is shed.
void VirtualLoad::pass_time(core::Time time) {
  const auto move_to = [&](core::Time to) {
    governor_.elapse(seconds_in(to - now_));
    untallied_[LoadModel::kClock] += seconds_in(to - std::exchange(now_, to));
  };
  for (int spans = 0; time - span_start_ >= period_; ++spans) {
    const bool is_calm = spans > 0 && (!governor_.sheds() || spans > 100);
    move_to(is_calm ? time - ((time - span_start_) % period_) : span_start_ + period_);
    host::Rates rates{1};
    for (std::size_t source = 1; source < meters_.size(); ++source) {
      meters_[source].count(events_[source], seconds_in(now_ - span_start_));
      rates.push_back(meters_[source].rate());
    }
    close_span(now_);
    review(rates, time);
  }
  move_to(time);
}

void VirtualLoad::review_burst() {
  burst_review_at_ = 2 * span_events_;
  host::Rates rates{1};
  for (std::size_t source = 1; source < meters_.size(); ++source)
    rates.push_back(std::max(meters_[source].rate(), events_[source] / seconds_in(now_ - span_start_ + 1)));
  // A later node may have had rows of this millisecond already.
  review(rates, now_ + 1);
}

void VirtualLoad::review(const host::Rates& rates, core::Time from) {
  tally_drops();
  governor_.review(rates);
  for (std::uint32_t drop = 0; drop < model_.drops.size(); ++drop) {
    const double keep = model_.own_keep(drop, governor_.keeps());
    const LoadModel::Node& node = model_.nodes[model_.drops[drop].node];
    if (std::exchange(ordered_keeps_[drop], keep) != keep && node.has_program)
      orders_.push_back({node.name, drop, keep, from});
  }
}

void VirtualLoad::count(std::uint32_t source) {
  ++events_[source];
  ++untallied_[source];
  ++span_events_;
  governor_.arrive(source, 1);
  for (std::size_t i = 0; i < longest_waits_.size(); ++i)
    longest_waits_[i] = std::max(longest_waits_[i], governor_.wait_of(model_.outputs[i]));
}

void VirtualLoad::tally_drops() {
  for (std::uint32_t drop = 0; drop < model_.drops.size(); ++drop) {
    const double rows = model_.rows_at(drop, untallied_);
    for (Rows* sum : {&span_rows_[drop], &all_rows_[drop]})
      *sum = {sum->offered + rows, sum->shed + (rows * (1 - governor_.keeps()[drop]))};
  }
  std::ranges::fill(untallied_, 0);
}

void VirtualLoad::close_span(core::Time end) {
  tally_drops();
  for (std::uint32_t drop = 0; drop < model_.drops.size(); ++drop) {
    const auto [offered, shed] = std::exchange(span_rows_[drop], {});
    settings_.push_back({drop, span_start_, offered / seconds_in(end - span_start_),
                         offered > 0 ? 1 - (shed / offered) : governor_.keeps()[drop]});
  }
  std::ranges::fill(events_, 0);
  span_start_ = end;
  span_events_ = burst_review_at_ = 0;
}

void VirtualLoad::finish() {
  if (std::exchange(has_finished_, true) || !has_begun_) return;
  close_span(now_ + 1);
  for (std::uint32_t drop = 0; drop < model_.drops.size(); ++drop)
    settings_.push_back({drop, now_ + 1, 0, governor_.keeps()[drop]});
}

void VirtualLoad::mark(eplc_result& result, std::uint16_t output) {
  for (; !settings_.empty() && settings_.front().time <= result.time; settings_.pop_front())
    losses_.note(settings_.front());
  if (outputs_[output] != nullptr) losses_.mark(*outputs_[output], result);
}

void VirtualLoad::report(host::ReplayReport& report, bool stats) const {
  const auto show = [](double seconds) { return placement::show(seconds, placement::Dimension::duration); };
  for (std::size_t i = 0; i < model_.outputs.size(); ++i) {
    const LoadModel::Output& output = model_.outputs[i];
    Rows sum;
    for (const std::uint32_t drop : output.drops)
      sum = {sum.offered + all_rows_[drop].offered, sum.shed + all_rows_[drop].shed};
    if (sum.shed > 0) {
      report.notes.push_back(
          fmt::format("{} of the input of '{}' was shed", placement::show_share(sum.shed / sum.offered), output.name));
    }
    const double longest = seconds_in(output.latency_ms) + longest_waits_[i];
    // Batches may have taken the whole limit, and a row's own cost is no queue.
    const bool is_late = longest > seconds_in(output.limit_ms) && longest_waits_[i] > host::headroom_of(output);
    if (!is_late && !stats) continue;
    (is_late ? report.warnings : report.notes)
        .push_back(fmt::format("results of '{}' would take up to {}, and may take {} (modelled)", output.name,
                               show(longest), show(seconds_in(output.limit_ms))));
  }
}

void begin_unshed(placement::Plan& plan) {
  if (plan.load_model.empty()) return;
  const LoadModel model = host::parse_load_model(plan.load_model);
  for (placement::Device& device : plan.devices) {
    for (ir::Node& node : device.graph.nodes) {
      auto* shed = std::get_if<ir::Shed>(&node.op);
      if (shed != nullptr && model.has_program(device.name)) shed->keep = 1;
    }
  }
}

}  // namespace eplc::driver

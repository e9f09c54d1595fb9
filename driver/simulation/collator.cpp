#include "driver/simulation/collator.h"

#include <algorithm>
#include <cstring>

#include "driver/placed/boundary.h"

namespace eplc::driver::simulation {
namespace {

bool ranks_together(const ir::Graph& graph, std::string_view output) {
  const auto is_it = [&](const ir::Node& node) {
    const auto* sink = std::get_if<ir::Sink>(&node.op);
    return sink != nullptr && sink->name == output;
  };
  for (const ir::Node* node = &*std::ranges::find_if(graph.nodes, is_it);; node = &graph[node->inputs.front()]) {
    if (const auto* rank = std::get_if<ir::Rank>(&node->op)) return rank->together;
    if (const auto* receive = std::get_if<ir::Receive>(&node->op))
      return receive->gathering && receive->gathering->together;
    if (node->inputs.empty() || std::holds_alternative<ir::Stream>(node->op)) return false;
  }
}

}  // namespace

Collator::Collator(const placement::Plan& plan, const std::vector<const core::Descriptor*>& code, host::Outputs whole,
                   const host::PrintOptions& options, int file)
    : together_(whole.size), printer_(describe(code, whole), options, file) {
  printer_.expect_retractions(plan.history.ms);
  for (std::size_t node = 0; node < code.size(); ++node) {
    const placement::Device& device = plan.devices[node];
    direct_ &= positions_[node].empty() || (device.count == 1 && positions_[node].size() == whole.size);
    for (const std::uint16_t output : positions_[node])
      together_[output] = ranks_together(device.graph, whole[output].name);
  }
  for (const placement::Link& link : plan.links)
    lag_ += link.channels.empty() ? 0 : link.batch_ms + link.patience_ms + 1000;
}

host::Outputs Collator::describe(const std::vector<const core::Descriptor*>& code, host::Outputs whole) {
  outputs_.assign(whole.begin(), whole.end());
  for (const core::Descriptor* fragment : code) {
    std::vector<std::uint16_t>& positions = positions_.emplace_back();
    for (const core::OutputInfo& output : fragment != nullptr ? host::outputs_of(*fragment) : host::Outputs())
      outputs_[positions.emplace_back(position_of(whole, output.name).value())] = output;
  }
  return {outputs_.data(), whole.size};
}

void Collator::take(Device& device, const eplc_result& result) {
  giver_ = &device;
  if (direct_) return front_->take(&result, 1);
  renumbered_.resize((result.size + 7) / 8);
  auto* copy = static_cast<eplc_result*>(std::memcpy(renumbered_.data(), &result, result.size));
  copy->output = position_of_output(device, result);
  front_->take(copy, 1);
}

void Collator::take(const eplc_result* result, std::size_t /*count*/) {
  const auto coverage = giver_->links().coverage;
  const eplc_coverage* covered = coverage != nullptr ? coverage(giver_->fragment()) : nullptr;
  if (direct_) printer_.cover(covered);
  if (direct_ || printer_.holds_rows()) return printer_.take(result, 1);
  text_.clear();
  left_out_ += printer_.format().put(result, 1, text_, covered);
  waiting_.push({place_of(*giver_, *result), std::string(text_.text())});
}

Collator::Place Collator::place_of(Device& device, const eplc_result& result) {
  const auto turn_of = device.links().turn;
  if (turn_of == nullptr) return {result.time, UINT64_MAX, 0, false, 0, arrived_++};
  const core::link::Turn& turn = *turn_of(device.fragment());
  const std::uint64_t step = turn.of_timers ? 0 : turn.order + std::uint64_t{1};
  if (!turn.of_timers && turn.order != core::link::kReleaseOrder) return {result.time, step, 0, false, 0, arrived_++};
  return {result.time, step, result.output, result.removed && together_[result.output], turn.rank, arrived_++};
}

void Collator::pass_time(core::Time now) {
  text_.clear();
  for (; !waiting_.empty() && (now == core::kNever || std::get<0>(waiting_.top().place) < now - lag_); waiting_.pop())
    text_.put(waiting_.top().text);
  printer_.print(text_.text(), std::exchange(left_out_, 0));
  if (now == core::kNever) printer_.finish();
}

}  // namespace eplc::driver::simulation

#include "driver/load/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "driver/change/alternatives.h"
#include "driver/placed/wiring.h"

namespace eplc::driver {
namespace {

/// Each is one more fragment in the programs of two nodes.
constexpr std::size_t kMostAlternatives = 8;

/// They are in the order of their senders' load, so an even choice has the whole range.
void thin_out(std::vector<placement::Plan>& alternatives) {
  if (alternatives.size() <= kMostAlternatives) return;
  std::vector<placement::Plan> chosen;
  for (std::size_t i = 0; i < kMostAlternatives; ++i)
    chosen.push_back(std::move(alternatives[i * (alternatives.size() - 1) / (kMostAlternatives - 1)]));
  alternatives = std::move(chosen);
}

/// The nodes must be able to go from each cut to each other.
void keep_reachable(const Program& program, placement::Plan& plan) {
  std::vector<placement::Plan> cuts = std::exchange(plan.alternatives, {});
  const auto are_apart = [&](const placement::Plan& one, const placement::Plan& other) {
    return obstacle_to_switching(program, one, other).has_value();
  };
  std::erase_if(cuts, [&](const placement::Plan& cut) { return are_apart(plan, cut); });
  thin_out(cuts);
  for (placement::Plan& cut : cuts) {
    if (std::ranges::none_of(plan.alternatives, [&](const placement::Plan& kept) { return are_apart(kept, cut); }))
      plan.alternatives.push_back(std::move(cut));
  }
}

}  // namespace

void wire_load(const Program& program, placement::Plan& plan, const placement::System& system) {
  if (plan.load_model.empty()) return;
  for (placement::Plan& alternative : plan.alternatives) wire(alternative, system);
  keep_reachable(program, plan);
  if (plan.alternatives.empty() && std::ranges::any_of(system.links, &placement::SystemLink::balance))
    fmt::print(stderr, "eplc: warning: 'balance' has no effect, since no statement could move across its link\n");
  std::vector<placement::Plan*> cuts{&plan};
  for (placement::Plan& alternative : plan.alternatives) cuts.push_back(&alternative);
  for (placement::Plan* cut : cuts) {
    for (placement::Device& device : cut->devices) {
      for (const placement::Plan* each : cuts) device.arguments.push_back("--load-model=" + each->load_model);
    }
  }
}

}  // namespace eplc::driver

#include "runtime/host/threads/lanes.h"

#include <algorithm>

namespace eplc::host {
namespace {

/// Every lane gets a copy of the state, so a large one stays whole.
constexpr std::size_t kLargestState = std::size_t{32} << 20;

/// Nothing if it is too early to say.
std::optional<std::vector<Lane::Share>> shares_of(const core::Descriptor& whole, const Split& split,
                                                  std::size_t threads, double seconds_to_save) {
  std::vector<Lane::Share> shares;
  if (split.keys) {
    while (shares.size() < threads) shares.push_back({&whole, shares.size(), threads, 0});
  } else if (split.statements) {
    const auto parts = split.statements(threads, seconds_to_save);
    if (!parts) return std::nullopt;
    std::uint32_t outputs = 0;
    for (const core::Descriptor* part : *parts) {
      shares.push_back({part, shares.size(), 1, outputs});
      outputs += part->output_count;
    }
  }
  return shares;
}

}  // namespace

void Lanes::fork(Instance& whole, Batches next, std::size_t threads, const Load& load) {
  if (!split_) split_ = find_split_();
  const double seconds_to_save = load.seconds_saved(threads, Lane::needs_single_events(*split_, next));
  if (seconds_to_save <= 0) return;
  const core::Descriptor& descriptor = whole.descriptor();
  const auto shares = shares_of(descriptor, *split_, threads, seconds_to_save);
  if (!shares) return;
  find_split_ = nullptr;
  if (shares->empty()) return;
  // Pages that it does not write take no memory.
  const auto state = std::make_shared<SavedState>();
  state->bytes.reset(new std::uint8_t[kLargestState]);
  state->size = descriptor.save(whole.fragment(), state->bytes.get(), kLargestState);
  if (state->size > kLargestState) return;
  inherited_ = *descriptor.stats(whole.fragment());
  for (const Lane::Share& share : *shares) {
    Lane& lane =
        *lanes_.emplace_back(std::make_unique<Lane>(*split_, share, state, next[0].times[0], batch_size_, services_));
    // Only another fragment can refuse the state. Copies of this one load it on their own threads.
    if (share.descriptor != &descriptor && lane.load_state() != EPLC_OK) return lanes_.clear();
  }
}

ReplayReport Lanes::report(bool drained) {
  eplc_stats total = inherited_;
  ReplayReport report;
  for (const std::unique_ptr<Lane>& lane : lanes_) {
    Instance& instance = lane->instance();
    const eplc_stats& stats = *instance.descriptor().stats(instance.fragment());
    for (int loss = 0; loss < EPLC_LOSS_KINDS; ++loss) {
      total.lost[loss] += std::min(stats.lost[loss] - inherited_.lost[loss], UINT32_MAX - total.lost[loss]);
    }
    for (std::string& note : drained ? std::vector<std::string>{} : instance.open_windows()) {
      if (report.notes.empty() || report.notes.back() != note) report.notes.push_back(std::move(note));
    }
  }
  report.warnings = describe_losses(total);
  return report;
}

}  // namespace eplc::host

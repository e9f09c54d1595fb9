#pragma once

#include <cstddef>
#include <cstdint>

namespace eplc::host {

/// The load is measured early, once the caches are warm but there is little state to copy, and then now and again.
inline bool is_measured(std::uint64_t step) { return (step >= 3 && step < 20) || step % 64 >= 56; }
inline bool is_judged_after(std::uint64_t steps) {
  return steps == 8 || (steps > 0 && is_measured(steps - 1) && !is_measured(steps));
}

/// What some steps of a run have cost, while its queries were whole.
struct Load {
  double query_seconds = 0;
  /// Reading, parsing, printing and writing.
  double text_seconds = 0;
  std::uint64_t events = 0;
  std::uint64_t results = 0;
  /// An estimate for the rest of the input.
  double events_left = 0;

  /// Whether the queries nearly fill a thread of their own.
  bool is_heavy(std::size_t threads) const {
    return query_seconds > 0.7 * (query_seconds + text_seconds) / static_cast<double>(threads);
  }

  /// What a split would save on `events_left`; negative where it would cost more than it gives.
  double seconds_saved(std::size_t threads, bool pushes_single_events) const {
    // Each lane looks at every key and gathers its own rows, and each result is merged.
    constexpr double kPerEventAndLane = 6e-9;
    constexpr double kPerResult = 12e-9;
    if (events == 0) return 0;
    const auto lanes = static_cast<double>(threads);
    const double splitting =
        (kPerEventAndLane * lanes * static_cast<double>(events)) + (kPerResult * static_cast<double>(results));
    const double in_lanes = query_seconds * (pushes_single_events ? 1.5 : 1);
    return (query_seconds - ((in_lanes + text_seconds + splitting) / lanes)) * events_left /
           static_cast<double>(events);
  }
};

}  // namespace eplc::host

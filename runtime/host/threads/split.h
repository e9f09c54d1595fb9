#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/core/descriptor.h"

namespace eplc::host {

/// How the queries may be divided among threads, as the compiler has proved it.
struct Split {
  /// Each thread gets a copy of the fragment, and the events of some keys. For each input, the position of its key: an
  /// integer, boolean or string. The events of an input without one may go anywhere.
  std::optional<std::vector<std::optional<std::uint32_t>>> keys;
  /// Each thread gets all events, and a fragment with some of the statements; their outputs are the whole's, in order.
  /// It gives at most `threads` fragments, or nothing while compiling them costs more than the `seconds` they would
  /// save.
  std::function<std::optional<std::vector<const core::Descriptor*>>(std::size_t threads, double seconds)> statements;

  /// Not every result is caused by an event. There are no `keys` then.
  bool timers_give_results = false;
  /// Time only stamps the results.
  bool ignores_time = false;
  /// With `keys`, for each input: how many results each of its events gives. Empty if that varies.
  std::vector<std::uint32_t> results_per_event = {};
};

}  // namespace eplc::host

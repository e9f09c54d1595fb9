#pragma once

#include <memory>
#include <vector>

#include "runtime/host/event.h"

namespace eplc::host {

/// Sorts events that go back in time by `lateness` at most, holding back no more than that span of them.
std::unique_ptr<EventSource> sort_by_time(std::unique_ptr<EventSource> source, Inputs inputs, core::Time lateness);

/// Merges sorted sources. At equal times, earlier sources go first.
std::unique_ptr<EventSource> merge_by_time(std::vector<std::unique_ptr<EventSource>> sources);

}  // namespace eplc::host

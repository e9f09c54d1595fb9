#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "ir/graph.h"
#include "runtime/host/options.h"

namespace eplc::driver {

/// The stretch of event time that a sample covers, in milliseconds.
struct TimeSpan {
  double begin = 0;
  double end = 0;

  double seconds() const { return (end - begin) / 1000; }
  friend TimeSpan operator|(const TimeSpan& a, const TimeSpan& b) {
    return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
  }
};

struct SampleSpans {
  /// For each operator whose rows depend on sampled sources alone, that of those sources.
  std::map<ir::NodeId, TimeSpan> operators;
  /// Of all sources, if each one in use is sampled.
  std::optional<TimeSpan> whole;
};

/// Reads the sample through. Fails if it is too short to give a rate, or cannot be read again.
SampleSpans spans_of(const ir::Graph& graph, const host::InputOptions& sample);

}  // namespace eplc::driver

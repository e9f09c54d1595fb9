#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "runtime/host/intake.h"
#include "runtime/host/replay.h"
#include "runtime/host/threads/split.h"

namespace eplc::host {

struct ThreadOptions {
  /// With the calling thread.
  std::size_t threads = 2;
  /// Asked once the queries turn out to be heavy. Without it they stay whole.
  std::function<Split()> split = {};
  /// Splits the queries after this many chunks of input, whether or not that pays, and notes that it has.
  std::optional<std::uint64_t> split_after = {};
};

/// As `replay`, with the same output and errors, on several threads.
ReplayReport replay_on_threads(const core::Descriptor& descriptor, Intake& intake, std::optional<core::Time> start,
                               const ReplayOptions& options, Printer& printer, const eplc_services* services,
                               const ThreadOptions& threads);

}  // namespace eplc::host

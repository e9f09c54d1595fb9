#pragma once

#include <memory>
#include <optional>

#include "driver/program.h"
#include "runtime/host/batch.h"
#include "runtime/host/replay.h"

namespace eplc::driver {

/// A run through a history.
struct Journey {
  std::unique_ptr<host::BatchSource> events;
  /// Where the clock begins, and from when on results count. Before that, rows only fill the windows.
  std::optional<core::Time> start;
  std::optional<core::Time> from;
  host::ReplayReport report;
};

/// The rows of `--past` for each input that it has kept, together with `input`, which may be null.
Journey travel(const Program& program, const RunOptions& options, host::Inputs inputs,
               std::unique_ptr<host::BatchSource> input);

}  // namespace eplc::driver

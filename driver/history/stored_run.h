#pragma once

#include <memory>
#include <optional>

#include "driver/program.h"
#include "driver/progress.h"
#include "runtime/host/history/keeper.h"
#include "runtime/host/replay.h"

namespace eplc::driver {

/// What a run has to do with stores, on one machine or placed: it reads the past, loads tables and keeps streams.
class StoredRun {
 public:
  StoredRun(const Program& program, const RunOptions& options);

  /// If not, the rest changes nothing.
  bool is_needed() const;
  /// For a kind of run that has no stores. `how` completes "... cannot be used".
  void refuse_if_needed(std::string_view how) const;
  /// Whether reading its events may wait.
  bool may_wait() const;

  /// For the printer, which is not to know of the outputs that are kept.
  host::PrintOptions print_options() const;
  /// What is to take the results in place of `printer`.
  host::ResultSink& intercept(host::Outputs outputs, host::ResultSink& printer);
  /// After that: all the events of the run.
  std::unique_ptr<host::BatchSource> open_events(host::Inputs inputs, ProgressLine* progress);
  /// At the end of a run that went well.
  void finish(host::ReplayReport& report);

 private:
  const Program& program_;
  const RunOptions& options_;
  const std::shared_ptr<host::history::ReplayClock> clock_ = std::make_shared<host::history::ReplayClock>();
  std::optional<host::history::Keeper> keeper_;
  host::ReplayReport report_;
};

}  // namespace eplc::driver

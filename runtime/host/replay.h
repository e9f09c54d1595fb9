#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/feeder.h"
#include "runtime/host/instance.h"
#include "runtime/host/options.h"
#include "runtime/host/printer.h"

namespace eplc::host {

/// What a finished replay has to tell its user.
struct ReplayReport {
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  /// The events that ran again for revisions.
  std::uint64_t reruns = 0;

  void warn(const std::vector<std::string>& more) { warnings.insert(warnings.end(), more.begin(), more.end()); }
};

/// A fragment on a virtual clock, which begins at `start` or else with the first event.
class Replay {
 public:
  Replay(const core::Descriptor& descriptor, std::optional<core::Time> start, const ReplayOptions& options,
         ResultSink& results, const eplc_services* services);

  /// Both throw `Error` if a cascade runs away.
  void feed(Batch batch);
  void finish();

  /// Starts the fragment at `now`, unless it has started or has a start of its own.
  Instance& instance(core::Time now);

  /// The notes on windows that `finish` left open.
  std::vector<std::string> notes();

 private:
  const core::Descriptor& descriptor_;
  std::optional<core::Time> start_;
  ReplayOptions options_;
  ResultSink& results_;
  const eplc_services* services_;
  Feeder feeder_;
  std::optional<Instance> instance_;
  std::size_t since_checkpoint_ = 0;
};

/// Runs a fragment over all of `source`, on the calling thread.
ReplayReport replay(const core::Descriptor& descriptor, BatchSource& source, std::optional<core::Time> start,
                    const ReplayOptions& options, ResultSink& results, const eplc_services* services);

}  // namespace eplc::host

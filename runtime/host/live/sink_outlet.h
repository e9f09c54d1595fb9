#pragma once

#include <future>
#include <memory>

#include "runtime/host/live/sink.h"

namespace eplc::host {

/// Throws `Error` for what would make every write fail.
std::unique_ptr<Sink> open_sink(const SinkOptions& options);

/// A sink and its spool.
class SinkOutlet final : public Outlet {
 public:
  SinkOutlet(Station& station, const SinkOptions& options, const SpoolOptions& spool);

  /// The results from now on are of other outputs. What is in the spool needs no schema, so its writer stays.
  void refit(const SinkOptions& options) { encoder_ = open_sink(options); }

  /// From within a step.
  void take(const ResultRun& results, bool urgent);

  core::Time release(core::Time now, bool durable) override;

 private:
  void save(Encoder& state) override;
  void restore(Decoder& state) override;
  void conclude(core::Time now);

  /// Shared with the thread that writes.
  std::shared_ptr<Sink> sink_;
  std::shared_ptr<Sink> encoder_ = sink_;
  Sink::Position position_;
  core::Time upkeep_due_;
  Bytes record_;
  /// Gives the end of what it has written.
  std::future<Offset> writing_;
  Backoff backoff_;
  Complaint complaint_;
};

}  // namespace eplc::host

#pragma once

#include <future>
#include <memory>

#include "runtime/host/live/sink.h"

namespace eplc::host {

/// A sink and its spool.
class SinkOutlet final : public Outlet {
 public:
  SinkOutlet(Station& station, const SinkOptions& options, const SpoolOptions& spool);

  /// From within a step.
  void take(const ResultRun& results, bool urgent);

  core::Time release(core::Time now, bool durable) override;

 private:
  void save(Encoder& state) override;
  void restore(Decoder& state) override;
  void conclude(core::Time now);

  /// Shared with the thread that writes.
  std::shared_ptr<Sink> sink_;
  Sink::Position position_;
  Bytes record_;
  /// Gives the end of what it has written.
  std::future<Offset> writing_;
  Backoff backoff_;
  Complaint complaint_;
};

}  // namespace eplc::host

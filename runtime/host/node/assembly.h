#pragma once

#include <memory>

#include "runtime/host/control/control_port.h"
#include "runtime/host/node/options.h"
#include "runtime/host/node/senders.h"

namespace eplc::host {

/// A station with a fragment and its links: what every node has, whatever feeds it and takes its results.
class Assembly {
 public:
  Assembly(const core::Descriptor& descriptor, const eplc_services* services, const NodeOptions& options);

  /// After all other duties have been added.
  void connect(ResultSink& results);

  Station station;
  Machine& machine;
  Senders& senders;
  ControlPort& control;
  /// After `connect`; null if it has no senders.
  Downlinks* downlinks = nullptr;

 private:
  void bear_witness();
  std::vector<Gangway> gangways() const;
  CarrierOptions carrier_of(const Attachment& link, Direction direction) const;

  const NodeOptions& options_;
};

/// Ends the process at once, though other threads may still wait for input.
[[noreturn]] void end_process(int status);

}  // namespace eplc::host

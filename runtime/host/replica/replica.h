#pragma once

#include "runtime/host/node/machine.h"
#include "runtime/host/node/options.h"
#include "runtime/host/replica/pair.h"

namespace eplc::host {

/// The exit status of a deposed leader that cannot start itself again.
inline constexpr int kDeposedStatus = 75;

/// If the node has a replica, stands by until this program leads it, and then sets `pair` and `ledger.mirror`, which
/// last as long as the process. It ends the process if that is stopped meanwhile, or the leader finishes. With `argv`,
/// a leader that is deposed starts itself again.
void stand_by(const core::Descriptor& descriptor, NodeOptions& options, char** argv);

/// What a leader's station has to do for its standby, beside what its ledger does.
class Leadership final : public Duty {
 public:
  Leadership(Station& station, Pair& pair, Machine& machine);

  void take_leave() override {
    pair_.shipping.conclude();
    pair_.shipping.confirms(true);
  }
  void measure(Metrics& metrics) const override { pair_.measure(metrics); }

 private:
  Pair& pair_;
};

}  // namespace eplc::host

#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/core/control/line_ends.h"
#include "runtime/host/control/early_orders.h"
#include "runtime/host/link/downlinks.h"
#include "runtime/host/node/machine.h"

namespace eplc::host {

/// Carries orders to set a variable from the operator or the receiver to the fragment and the senders, and their
/// receipts back. The orders themselves are part of the fragment's state.
class ControlLines final : public Duty {
 public:
  /// `downlinks` is null if it has no senders.
  ControlLines(Station& station, Machine& machine, Downlinks* downlinks);

  /// The fragment's, or until that starts its stand-in's.
  struct Access {
    core::ControlInfo calls;
    void* fragment;
  };
  /// Nothing if the program has no control lines.
  std::optional<Access> access();

  /// Takes a step.
  void order(const core::control::Order& order);

  core::Time release(core::Time now, bool durable) override;
  void measure(Metrics& metrics) const override;

 private:
  struct SenderEnd {
    core::control::Ordering ordering;
    /// The order that it was last given.
    std::uint64_t offered = 0;
    Backoff repeat;
  };

  void apply(Decoder& step) override;
  void save(Encoder& state) override { early_.save(state); }
  void restore(Decoder& state) override { early_.restore(state); }

  void listen_to_receivers();
  bool take(std::uint32_t from, ByteView message);
  void hear_receiver(std::uint32_t uplink, ByteView bytes);
  void hear_sender(std::uint32_t sender, ByteView bytes);
  void greet(std::uint32_t sender, const std::string& name);
  void hand_over();
  void ask_senders_again();
  core::Time confirm(const Access& lines, std::uint32_t uplink, core::Time now);
  core::Time offer(const Access& lines, std::uint32_t sender, core::Time now);

  Station& station_;
  Machine& machine_;
  Downlinks* downlinks_;
  EarlyOrders early_;
  /// Whether the last step's message was taken.
  bool is_taken_ = false;
  std::vector<core::control::Confirming> receivers_;
  /// Those that have said hello, and of them those that may be owed something.
  std::map<std::uint32_t, SenderEnd> senders_;
  std::set<std::uint32_t> owed_;
  Complaint complaint_;
};

}  // namespace eplc::host

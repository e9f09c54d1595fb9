#pragma once

#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "runtime/host/replica/claim.h"

namespace eplc::host {

/// Puts one question at a time to the witness, again and again until it is withdrawn.
class Claimant final : public PeerListener {
 public:
  /// `routes` lead to the witness; without any, the witness makes the connection. `on_answer` gets those to the present
  /// question.
  Claimant(Loop& loop, const std::vector<CarrierOptions>& routes, std::function<void(Claim::Kind)> on_answer);

  void ask(std::optional<Claim> question);
  core::Time tend(core::Time now);
  bool is_connected() const { return !peers_.empty(); }
  /// Of the present question.
  std::uint64_t term() const { return question_ ? question_->term : 0; }

  void on_open(Peer& peer) override;
  void on_packet(Peer& peer, const Packet& packet) override;
  void on_close(Peer& peer) override { peers_.erase(&peer); }

 private:
  const std::function<void(Claim::Kind)> on_answer_;
  std::optional<Claim> question_;
  Backoff repeat_;
  std::set<Peer*> peers_;
  std::vector<std::unique_ptr<Carrier>> carriers_;
};

}  // namespace eplc::host

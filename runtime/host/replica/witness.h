#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "runtime/host/link/station.h"
#include "runtime/host/replica/claim.h"
#include "runtime/host/replica/options.h"

namespace eplc::host {

/// Decides which of another node's two programs goes on when they have lost each other. Of those that claim the same
/// term only the first is granted it, and the decision is journaled before it is told.
class Witness final : public Duty, PeerListener {
 public:
  Witness(Station& station, std::vector<Ward> wards, Endpoint::Security security, Keys keys)
      : station_(station), wards_(std::move(wards)), security_(security), keys_(std::move(keys)) {}

  /// A new decision gets no answer, since it is not committed yet: the claimant asks again.
  void on_packet(Peer& peer, const Packet& packet) override;

  void begin() override;
  core::Time work(core::Time now) override;

 private:
  struct Decision {
    std::uint64_t term = 0;
    /// 1 for the first program and 2 for the second; 0 if they have begun the term together.
    std::uint8_t holder = 0;
  };

  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;
  void committed() override { is_committed_ = true; }

  void on_open(Peer& peer) override;
  void on_close(Peer& peer) override { dialled_.erase(&peer); }

  void hear(Peer& peer, Claim claim);
  bool admits(const Peer& peer, const Claim& claim) const;

  Station& station_;
  const std::vector<Ward> wards_;
  const Endpoint::Security security_;
  const Keys keys_;
  std::map<std::string, Decision> decisions_;
  bool is_committed_ = false;
  core::Time call_at_ = 0;
  std::set<Peer*> dialled_;
  std::vector<std::unique_ptr<Carrier>> carriers_;
};

}  // namespace eplc::host

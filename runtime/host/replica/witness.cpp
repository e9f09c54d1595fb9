#include "runtime/host/replica/witness.h"

#include <algorithm>

namespace eplc::host {
namespace {

/// Only by writing does it find out that a machine has been restarted.
constexpr core::Time kCallMs = 2000;
constexpr std::size_t kMostDecisions = 100'000;

}  // namespace

void Witness::begin() {
  PeerListener& listener = *this;
  for (const Ward& ward : wards_) {
    for (const Endpoint& place : ward.places)
      carriers_.push_back(open_carrier(station_.loop, meeting_carrier(place, security_, keys_, ward.node), listener));
  }
}

core::Time Witness::work(core::Time now) {
  if (now >= call_at_) {
    for (Peer* peer : dialled_) Claim().send_to(*peer);
    call_at_ = now + kCallMs;
  }
  core::Time deadline = dialled_.empty() ? core::kNever : call_at_;
  for (const auto& carrier : carriers_) deadline = core::earliest(deadline, carrier->tend(now));
  return deadline;
}

void Witness::on_open(Peer& peer) {
  dialled_.insert(&peer);
  Claim().send_to(peer);
}

void Witness::on_packet(Peer& peer, const Packet& packet) {
  if (const std::optional<Claim> claim = Claim::in(packet)) hear(peer, *claim);
}

bool Witness::admits(const Peer& peer, const Claim& claim) const {
  const auto is_its = [&](const Ward& ward) { return is_of_node(claim.node, ward.node); };
  return claim.kind <= Claim::Kind::notice && claim.term >> 62 == 0 && claim.node.size() <= 255 &&
         std::any_of(wards_.begin(), wards_.end(), is_its) &&
         (peer.identity().empty() || peer.identity() == claim.node) &&
         (decisions_.size() < kMostDecisions || decisions_.count(claim.node) > 0);
}

void Witness::hear(Peer& peer, Claim claim) {
  if (!admits(peer, claim)) return peer.refuse("refused a claim to lead '" + claim.node.substr(0, 80) + "'");
  if (!is_committed_ || station_.ledger.is_stuck()) return;
  const Decision last = decisions_.count(claim.node) > 0 ? decisions_.at(claim.node) : Decision();
  const bool is_notice = claim.kind == Claim::Kind::notice;
  const Decision asked = is_notice ? Decision{claim.term, 0}
                                   : Decision{claim.term + 1, static_cast<std::uint8_t>(claim.is_second ? 2 : 1)};
  if (asked.term > last.term) return station_.ledger.step(*this, claim.node, asked.term, asked.holder);
  const bool is_granted = asked.term == last.term && asked.holder == last.holder;
  claim.kind = is_notice ? Claim::Kind::noted : is_granted ? Claim::Kind::granted : Claim::Kind::refused;
  claim.send_to(peer);
}

void Witness::apply(Decoder& step) {
  is_committed_ = false;
  Decision& decision = decisions_[step.text()];
  step(decision.term, decision.holder);
}

void Witness::save(Encoder& state) {
  for (const auto& [node, decision] : decisions_) state(node, decision.term, decision.holder);
}

void Witness::restore(Decoder& state) {
  while (!state.at_end()) apply(state);
}

}  // namespace eplc::host

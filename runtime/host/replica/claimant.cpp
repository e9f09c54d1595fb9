#include "runtime/host/replica/claimant.h"

namespace eplc::host {
namespace {

/// The witness answers only once it has committed, which takes about this long.
Backoff claim_repeats() { return {1, 250}; }

}  // namespace

Claimant::Claimant(Loop& loop, const std::vector<CarrierOptions>& routes, std::function<void(Claim::Kind)> on_answer)
    : on_answer_(std::move(on_answer)) {
  for (const CarrierOptions& route : routes) carriers_.push_back(open_carrier(loop, route, *this));
}

void Claimant::ask(std::optional<Claim> question) {
  if (question && question_ && question->kind == question_->kind && question->term == question_->term) return;
  question_ = std::move(question);
  repeat_ = claim_repeats();
}

core::Time Claimant::tend(core::Time now) {
  core::Time deadline = core::kNever;
  for (const auto& carrier : carriers_) deadline = core::earliest(deadline, carrier->tend(now));
  if (!question_ || peers_.empty()) return deadline;
  if (now >= repeat_.due()) {
    for (Peer* peer : peers_) question_->send_to(*peer);
    repeat_.fail(now);
  }
  return core::earliest(deadline, repeat_.due());
}

void Claimant::on_open(Peer& peer) {
  if (peers_.insert(&peer).second) repeat_ = claim_repeats();
}

void Claimant::on_packet(Peer& /*peer*/, const Packet& packet) {
  const std::optional<Claim> answer = Claim::in(packet);
  if (!answer || !question_ || answer->term != question_->term || answer->is_second != question_->is_second) return;
  const bool decides = answer->kind == Claim::Kind::granted || answer->kind == Claim::Kind::refused;
  if (question_->kind == Claim::Kind::claim ? decides : answer->kind == Claim::Kind::noted) on_answer_(answer->kind);
}

}  // namespace eplc::host

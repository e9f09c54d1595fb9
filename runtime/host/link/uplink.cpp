#include "runtime/host/link/uplink.h"

#include <algorithm>

#include "runtime/host/link/inlet.h"

namespace eplc::host {
namespace {

using core::delivery::Kind;

/// Where packets get damaged or lost one by one, they are small.
std::uint32_t piece_for(const UplinkOptions& options) {
  if (options.carrier.faults.spoils_packets() || options.carrier.endpoint.kind == Endpoint::Kind::serial) return 240;
  return options.pace > 0 ? static_cast<std::uint32_t>(std::clamp(options.pace / 1000, 240.0, 65536.0)) : 65536;
}

/// A question costs a few bytes, and never makes anything go twice. So it is asked soon.
core::delivery::Patience patience_for(const CarrierOptions& options) {
  return options.faults.spoils_packets() || options.faults.kills > 0 ? core::delivery::Patience{2, 20}
                                                                     : core::delivery::Patience{200, 2000};
}

}  // namespace

Uplink::Uplink(Station& station, UplinkOptions options)
    : Outlet(station, options.carrier.peer, options.spool), options_(std::move(options)), piece_(piece_for(options_)) {}

void Uplink::begin() {
  Outlet::begin();
  start_sending();
  CarrierOptions way = options_.carrier;
  way.may_be_away = options_.replica.has_value();
  carriers_.push_back(open_carrier(station_.loop, way, *this));
  if (!options_.replica) return;
  way.endpoint = *options_.replica;
  way.endpoint.security = options_.carrier.endpoint.security;
  carriers_.push_back(open_carrier(station_.loop, way, *this));
}

void Uplink::start_sending() { sending_.start(session_, spool_.first(), kWideWindow, patience_for(options_.carrier)); }

void Uplink::on_open(Peer& peer) {
  if (!peer.identity().empty() && !is_of_node(peer.identity(), to_))
    return peer.refuse("'" + peer.identity() + "' is not " + to_);
  Peer*& place = options_.replica && peer_ != nullptr ? spare_ : peer_;
  if (place != nullptr) place->refuse("");
  place = &peer;
  sending_.reconnect();
}

void Uplink::on_close(Peer& peer) {
  if (spare_ == &peer) spare_ = nullptr;
  if (peer_ != &peer) return;
  peer_ = std::exchange(spare_, nullptr);
  sending_.reconnect();
}

void Uplink::on_packet(Peer& peer, const Packet& packet) {
  if (&peer == spare_ && packet.kind == Kind::answer) {
    std::swap(peer_, spare_);
    return sending_.reconnect();
  }
  if (&peer != peer_) return;
  awaits_answer_ = false;
  if (packet.kind == Kind::advice) return take_advice(packet.payload);
  if (packet.kind == Kind::offer) return;
  sending_.hear(packet, spool_.end(), steady_now());
  if (sending_.session() == session_) return deliver_up_to(sending_.kept());
  say("warning", to_ + " has more of this link than was sent; the state folder is older than the receiver's");
  renew_session();
  start_sending();
}

void Uplink::take_advice(ByteView advice) {
  const auto listener = advice.size > 0 ? listeners_.find(advice[0]) : listeners_.end();
  if (listener != listeners_.end()) return listener->second(advice);
  if (on_advice && station_.is_open()) on_advice(advice);
}

void Uplink::tell(ByteView advice) {
  if (peer_ != nullptr && !is_bare() && !station_.ledger.is_in_doubt()) tell_peer(*peer_, advice);
}

core::Time Uplink::release(core::Time now, bool /*durable*/) {
  const core::Time deadline = tend_carriers(now);
  if (carriers_[0]->is_exhausted() && has_backlog()) throw Disconnected("the link to " + to_ + " has closed");
  return peer_ == nullptr || station_.ledger.is_in_doubt() ? deadline : core::earliest(deadline, send(now));
}

/// It looks for the receiver's other program only while this one leaves it waiting.
core::Time Uplink::tend_carriers(core::Time now) {
  const bool rests = options_.replica && peer_ != nullptr && !awaits_answer_;
  core::Time deadline = core::kNever;
  for (const auto& carrier : carriers_) {
    carrier->rest(rests);
    deadline = core::earliest(deadline, carrier->tend(now));
  }
  return rests && peer_ == nullptr ? now : deadline;
}

core::Time Uplink::hello_due() const {
  return introduces_itself && !sending_.greeted() ? sending_.hello_deadline() : sending_.deadline(released_);
}

core::Time Uplink::send(core::Time now) {
  const double burst = std::max(options_.pace / 100, 2.0 * piece_);
  allowance_ =
      std::min(burst, allowance_ + (options_.pace * static_cast<double>(now - std::exchange(allowed_at_, now)) / 1000));
  const auto is_paced_out = [&] { return options_.pace > 0 && allowance_ <= 0; };
  const auto is_full = [&] { return peer_->backlog() >= 2 * std::size_t{piece_}; };
  for (bool more = true; more && !is_full();) {
    while (!is_full() && (more = !is_paced_out() && (is_bare() ? send_bare_frame() : send_piece(now)))) {
    }
    peer_->flush();
  }
  if (is_bare() || (is_full() && !options_.replica)) return is_paced_out() ? now + 1 : core::kNever;
  if (now < hello_due()) return is_paced_out() ? now + 1 : hello_due();
  greet(now);
  return now;
}

bool Uplink::send_piece(core::Time now) {
  const Offset sendable = sending_.sendable(released_);
  if (sendable == 0) return false;
  Packet packet = sending_.head();
  packet.payload = releasable(packet.offset);
  packet.payload.size = static_cast<std::uint32_t>(std::min<Offset>({packet.payload.size, sendable, piece_}));
  peer_->send(packet);
  sending_.sent(packet.payload.size, now);
  allowance_ -= packet.payload.size;
  return true;
}

bool Uplink::send_bare_frame() {
  const ByteView stream = releasable(spool_.first());
  ByteView rest = stream;
  ByteView frame;
  if (!core::delivery::take_frame(rest, frame)) return false;
  peer_->send_bare(frame);
  allowance_ -= frame.size;
  deliver_up_to(spool_.first() + stream.size - rest.size);
  return true;
}

void Uplink::greet(core::Time now) {
  Packet hello = sending_.hello(now, options_.id | (overlaps ? core::delivery::kOverlaps : 0));
  hello.payload = bytes_of(options_.carrier.keys.name);
  awaits_answer_ = options_.replica.has_value();
  for (Peer* peer : {peer_, spare_}) {
    if (peer == nullptr) continue;
    peer->send(hello);
    peer->flush();
  }
}

void Uplink::take_leave() {
  if (peer_ == nullptr || is_bare()) return;
  peer_->send({Kind::bye, session_, spool_.end(), 0, 0, 0, bytes_of(options_.carrier.keys.name)});
  peer_->flush();
}

void Uplink::measure(Metrics& metrics) const {
  Outlet::measure(metrics);
  metrics.add("sent_frames_total", {{"to", to_}}, frames());
  metrics.add("connected", {{"to", to_}}, peer_ != nullptr);
}

}  // namespace eplc::host

#include "runtime/host/link/downlinks.h"

#include <algorithm>

namespace eplc::host {
namespace {

using core::delivery::Kind;

enum class DownlinkStep : std::uint8_t { meet, open, frames, bare_frame, leave };

/// How far one sender may run ahead of the others before it has to wait.
constexpr std::size_t kMostUnneeded = 8 << 20;
constexpr std::size_t kStepBytes = 1 << 20;
/// Past this, packets are dropped, and sent again later.
constexpr std::size_t kMostHeld = 2 * kWideWindow;
/// After the end of input, a sender that has not said `bye` may still need its last acknowledgement.
constexpr core::Time kLingerMs = 10'000;

}  // namespace

void FrameTaker::lose(std::uint32_t sender, const std::string& name) {
  if (!ended() && awaits(sender)) throw Disconnected("the link from " + name + " closed before its input had ended");
}

class Downlinks::Door final : public PeerListener {
 public:
  Door(Downlinks& owner, Gangway way) : gangway(std::move(way)), owner_(owner) {}

  const Gangway gangway;
  std::unique_ptr<Carrier> carrier;

 private:
  void on_packet(Peer& peer, const Packet& packet) override {
    if (packet.kind == Kind::relayed) return on_bare_frame(peer, packet.payload);
    if (!peer.sender && packet.kind == Kind::advice && owner_.on_stranger) return owner_.on_stranger(peer, packet);
    const bool names_itself = packet.kind == Kind::hello || packet.kind == Kind::bye;
    if (!peer.sender && !(names_itself && owner_.identify(gangway, peer, text_in(packet.payload)))) return;
    Sender& sender = owner_.senders_.at(*peer.sender);
    const bool is_welcome =
        packet.kind == Kind::hello && owner_.taker_.welcomes(*peer.sender, sender.name, peer, packet);
    if (is_welcome) sender.peer = &peer;
    if (peer.detour) return peer.detour->carry(packet);
    if (packet.kind == Kind::hello ? is_welcome : packet.kind == Kind::bye || sender.peer == &peer)
      owner_.hear(*peer.sender, packet);
  }

  void on_bare_frame(Peer& peer, ByteView frame) override {
    if (!peer.sender && !owner_.identify(gangway, peer, "")) return;
    Sender& sender = owner_.senders_.at(*peer.sender);
    const Packet relayed{Kind::relayed, 0, 0, 0, 0, 0, frame};
    const bool is_welcome = owner_.taker_.welcomes(*peer.sender, sender.name, peer, relayed);
    if (peer.detour) return peer.detour->carry(relayed);
    if (!is_welcome) return;
    sender.peer = &peer;
    owner_.hear_bare(*peer.sender, frame);
  }

  void on_close(Peer& peer) override {
    if (peer.sender && owner_.senders_.at(*peer.sender).peer == &peer) owner_.senders_.at(*peer.sender).peer = nullptr;
  }

  Downlinks& owner_;
};

Downlinks::Downlinks(Station& station, std::vector<SenderClass> classes, std::vector<Gangway> gangways,
                     FrameTaker& taker)
    : station_(station), classes_(std::move(classes)), taker_(taker) {
  for (Gangway& gangway : gangways) doors_.push_back(std::make_shared<Door>(*this, std::move(gangway)));
}

void Downlinks::begin() {
  heard_at_ = steady_now();
  for (const auto& door : doors_) door->carrier = open_carrier(station_.loop, door->gangway.carrier, *door);
}

const SenderClass* Downlinks::class_of(const std::string& name) const {
  const auto found = std::find_if(classes_.begin(), classes_.end(),
                                  [&](const SenderClass& one) { return is_of_node(name, one.node); });
  return found == classes_.end() ? nullptr : &*found;
}

/// For a name that is not known yet; nothing if its class is full.
std::optional<std::uint32_t> Downlinks::number_for(const std::string& name) const {
  const SenderClass* kind = class_of(name);
  if (kind == nullptr) return std::nullopt;
  const auto after = senders_.lower_bound(kind->first + kind->count);
  const std::uint32_t next = after == senders_.begin() ? 0 : std::prev(after)->first + 1;
  return next < kind->first + kind->count ? std::optional(std::max(next, kind->first)) : std::nullopt;
}

Downlinks::Sender& Downlinks::enrol(std::uint32_t number, const std::string& name) {
  numbers_[name] = number;
  senders_[number].name = name;
  taker_.meet(number, name);
  return senders_[number];
}

/// What the link vouches for counts first, then what the command line says, and last what the peer says of itself.
bool Downlinks::identify(const Gangway& gangway, Peer& peer, std::string_view claim) {
  const std::vector<std::string>& allowed = gangway.senders;
  const bool is_fixed = allowed.size() == 1 && (claim.empty() || allowed[0].find('/') != std::string::npos);
  std::string name = !peer.identity().empty() ? peer.identity() : is_fixed ? allowed[0] : std::string(claim);
  const auto refuse = [&](const std::string& why) {
    peer.refuse("refused '" + name.substr(0, 80) + "': " + why);
    return false;
  };
  if (std::none_of(allowed.begin(), allowed.end(),
                   [&](const std::string& one) { return one == name || is_of_node(name, one); }))
    return refuse("it is not a node that sends here");
  const SenderClass& kind = *class_of(name);
  if (kind.count == 1) name = kind.node;
  if (kind.count > 1 && (name.size() <= kind.node.size() + 1 || name.size() > 255))
    return refuse("a device of a fleet is named NODE/DEVICE");
  if (numbers_.count(name) == 0) {
    if (!number_for(name))
      return refuse("the plan has " + std::to_string(kind.count) + " such devices, and all are known");
    if (station_.ledger.is_stuck()) return false;
    station_.ledger.step(*this, DownlinkStep::meet, *number_for(name), name);
  }
  peer.sender = numbers_.at(name);
  return true;
}

void Downlinks::hear(std::uint32_t number, const Packet& packet) {
  Sender& sender = senders_.at(number);
  sender.heard_at = heard_at_ = steady_now();
  if (packet.kind == Kind::bye) {
    if (!sender.has_left) station_.ledger.step(*this, DownlinkStep::leave, number);
  } else if (packet.kind == Kind::advice) {
    const auto listener = packet.payload.size > 0 ? listeners_.find(packet.payload[0]) : listeners_.end();
    if (listener != listeners_.end()) listener->second(number, packet.payload);
  } else if (packet.kind == Kind::hello) {
    // The frames of the stream before come first.
    if (sender.inlet.position.is_opened_by(packet)) {
      if (!hand_over(number) || station_.ledger.is_stuck()) return;
      station_.ledger.step(*this, DownlinkStep::open, number, packet.session, packet.offset);
    }
    sender.hello = packet;
    if (on_hello) on_hello(number, sender.name);
    owed_.insert(number);
  } else if ((packet.kind == Kind::narrow || packet.kind == Kind::wide) &&
             (held_ < kMostHeld || taker_.awaits(number)) && sender.inlet.held() < kMostHeld) {
    held_ -= sender.inlet.held();
    sender.inlet.hear(packet);
    held_ += sender.inlet.held();
    if (!hand_over(number)) waiting_.insert(number);
  }
}

void Downlinks::tell(std::uint32_t sender, ByteView advice) {
  const auto known = senders_.find(sender);
  if (known != senders_.end() && known->second.peer != nullptr) tell_peer(*known->second.peer, advice);
}

/// Nothing would send it again, so it is taken whatever the room, and its connection then waits.
void Downlinks::hear_bare(std::uint32_t number, ByteView frame) {
  Sender& sender = senders_.at(number);
  sender.heard_at = steady_now();
  sender.unneeded += frame.size;
  station_.ledger.step(*this, DownlinkStep::bare_frame, number, frame);
  if (may_take(number)) return;
  sender.peer->pause(true);
  waiting_.insert(number);
}

bool Downlinks::may_take(std::uint32_t number) {
  std::size_t& unneeded = senders_.at(number).unneeded;
  if (taker_.awaits(number)) unneeded = 0;
  return unneeded < kMostUnneeded && station_.is_open();
}

/// False if whole frames have to wait.
bool Downlinks::hand_over(std::uint32_t number) {
  Sender& sender = senders_.at(number);
  for (;;) {
    const ByteView frames = sender.inlet.whole_frames(longest_turn_ms_ > 0 ? 1 : kStepBytes);
    ByteView rest = frames;
    ByteView next;
    if (!core::delivery::take_frame(rest, next)) return true;
    if (!taker_.is_ready_for(number, next) || !may_take(number)) return false;
    if (longest_turn_ms_ > 0) {
      if (steady_now() >= turn_ends_at_) return false;
      turn_ends_at_ = core::earliest(turn_ends_at_, steady_now() + longest_turn_ms_);
    }
    sender.unneeded += frames.size;
    owed_.insert(number);
    station_.ledger.step(*this, DownlinkStep::frames, number, frames);
  }
}

void Downlinks::apply(Decoder& step) {
  const auto kind = step.number<DownlinkStep>();
  const auto number = step.number<std::uint32_t>();
  if (kind == DownlinkStep::meet) return void(enrol(number, step.text()));
  Sender& sender = senders_.at(number);
  sender.has_left = kind == DownlinkStep::leave;
  if (sender.has_left) return;
  held_ -= sender.inlet.held();
  if (kind == DownlinkStep::open) return sender.inlet.open({step.number(), step.number()});
  ByteView bytes = step.bytes();
  if (kind == DownlinkStep::frames) sender.inlet.pass(bytes.size);
  held_ += sender.inlet.held();
  sender.bytes += bytes.size;
  if (kind == DownlinkStep::bare_frame) return taker_.take(number, bytes);
  for (ByteView frame; core::delivery::take_frame(bytes, frame);) taker_.take(number, frame);
}

core::Time Downlinks::work(core::Time now) {
  core::Time deadline = taker_.ended() && now < heard_at_ + kLingerMs ? heard_at_ + kLingerMs : core::kNever;
  for (auto at = waiting_.begin(); at != waiting_.end() && station_.is_open();) {
    if (!hand_over(*at) || !may_take(*at)) {
      ++at;
      continue;
    }
    if (Peer* peer = senders_.at(*at).peer) peer->pause(false);
    at = waiting_.erase(at);
    // What it brought may be what another was waiting for.
    deadline = now;
  }
  if (std::exchange(turn_ends_at_, core::kNever) != core::kNever && !waiting_.empty()) deadline = now;
  for (const auto& door : doors_) {
    deadline = core::earliest(deadline, door->carrier->tend(now));
    if (door->carrier->is_exhausted()) check_exhausted(*door);
  }
  return deadline;
}

void Downlinks::check_exhausted(const Door& door) try {
  for (const std::string& name : door.gangway.senders) {
    const auto known = numbers_.find(name);
    const std::uint32_t number = known != numbers_.end() ? known->second : class_of(name)->first;
    if (waiting_.count(number) == 0) taker_.lose(number, name);
  }
} catch (const Disconnected&) {
  station_.fail();
}

core::Time Downlinks::release(core::Time /*now*/, bool durable) {
  if (!durable) return core::kNever;
  for (const std::uint32_t number : std::exchange(owed_, {})) reply(number);
  return core::kNever;
}

/// A peer that does not read gets no more: what it misses, it will ask for.
void Downlinks::reply(std::uint32_t number) {
  Sender& sender = senders_.at(number);
  const Packet hello = std::exchange(sender.hello, {});
  if (sender.peer == nullptr || sender.peer->backlog() > kStepBytes) return;
  const bool greeted = hello.kind == Kind::hello;
  sender.peer->send(greeted ? sender.inlet.position.reply(hello, sender.inlet.contiguous())
                            : sender.inlet.position.ack());
  taker_.advise(number, *sender.peer, greeted);
  sender.peer->flush();
}

bool Downlinks::is_done() const {
  if (!taker_.ended() || !owed_.empty()) return false;
  const bool is_shut =
      std::all_of(doors_.begin(), doors_.end(), [](const auto& door) { return door->carrier->is_exhausted(); });
  return is_shut || steady_now() >= heard_at_ + kLingerMs ||
         std::all_of(senders_.begin(), senders_.end(), [](const auto& entry) {
           return entry.second.has_left || entry.second.inlet.position.session == 0;
         });
}

bool Downlinks::is_deserted() const {
  return waiting_.empty() &&
         std::all_of(senders_.begin(), senders_.end(), [](const auto& entry) { return entry.second.has_left; });
}

void Downlinks::save(Encoder& state) {
  for (const auto& [number, sender] : senders_)
    state(sender.name, sender.inlet.position.session, sender.inlet.position.kept, sender.bytes, sender.has_left);
}

/// Each class is saved in order, so its devices get the numbers that they had.
void Downlinks::restore(Decoder& state) {
  while (!state.at_end()) {
    const std::string name = state.text();
    Sender gone;
    Sender& sender = number_for(name) ? enrol(*number_for(name), name) : gone;
    state(sender.inlet.position.session, sender.inlet.position.kept, sender.bytes, sender.has_left);
  }
}

void Downlinks::measure(Metrics& metrics) const {
  const core::Time now = steady_now();
  for (const auto& [number, sender] : senders_) {
    metrics.add("received_bytes_total", {{"from", sender.name}}, sender.bytes);
    if (sender.heard_at != 0)
      metrics.add("last_seen_seconds", {{"from", sender.name}}, static_cast<double>(now - sender.heard_at) / 1000);
  }
}

}  // namespace eplc::host

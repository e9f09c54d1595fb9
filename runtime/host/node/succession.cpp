#include "runtime/host/node/succession.h"

#include <unistd.h>

namespace eplc::host {
namespace {

using core::delivery::Kind;

constexpr std::size_t kMostRelayed = 4 << 20;

bool has_one_sender_at_most(const core::LinkInfo& links) {
  return links.coverage == nullptr &&
         (links.downlink_count == 0 || (links.downlink_count == 1 && links.downlinks[0].count == 1));
}

}  // namespace

Endpoint relay_endpoint(const std::string& folder, Endpoint::Kind kind) {
  return {kind, folder + "/relay.sock", 0, "", Endpoint::Security::automatic, "the program in " + folder};
}

core::Time Retirement::work(core::Time /*now*/) {
  if (!machine_.is_done() && (downlinks_ == nullptr || downlinks_->is_deserted())) machine_.retire();
  return core::kNever;
}

void Retirement::take_leave() { station_.ledger.folder()->store(kRetiredFile, {}); }

/// A connection to the old program in the name of one sender, which this program has authenticated.
class Successor::Relay final : public Detour, PeerListener {
 public:
  Relay(Successor& owner, std::string name, Peer* sender)
      : owner_(owner),
        name_(std::move(name)),
        sender_(sender),
        carrier_(open_carrier(owner.station_.loop,
                              {relay_endpoint(owner.folder_, Endpoint::Kind::local), {}, "", Direction::out, true},
                              *this)) {
    owner_.relays_.insert(this);
  }
  ~Relay() override { owner_.relays_.erase(this); }

  core::Time tend(core::Time now) { return carrier_->tend(now); }

  void carry(const Packet& packet) override {
    if (packet.kind == Kind::relayed) early_.emplace_back(packet.payload.begin(), packet.payload.end());
    if (packet.kind == Kind::relayed && sender_ != nullptr) sender_->pause(old_ == nullptr);
    if (old_ == nullptr) return;
    Packet named = packet;
    if (packet.kind == Kind::hello || packet.kind == Kind::bye) named.payload = bytes_of(name_);
    if (packet.kind != Kind::relayed && old_->backlog() < kMostRelayed) old_->send(named);
    pass_on();
  }

 private:
  void on_open(Peer& peer) override {
    old_ = &peer;
    peer.send({sender_ == nullptr ? Kind::bye : Kind::hello, 0, 0, 0, 0, 0, bytes_of(name_)});
    if (sender_ != nullptr) sender_->pause(false);
    pass_on();
  }
  void on_close(Peer& /*peer*/) override { old_ = nullptr; }

  void on_packet(Peer& /*peer*/, const Packet& packet) override {
    if (sender_ == nullptr || sender_->backlog() > kMostRelayed) return;
    sender_->send(packet);
    sender_->flush();
  }

  void pass_on() {
    for (const Bytes& frame : std::exchange(early_, {})) old_->send({Kind::relayed, 0, 0, 0, 0, 0, bytes_of(frame)});
    old_->flush();
  }

  Successor& owner_;
  const std::string name_;
  /// Null if the sender has left.
  Peer* sender_;
  Peer* old_ = nullptr;
  /// Bare frames, which nothing would send again.
  std::vector<Bytes> early_;
  std::unique_ptr<Carrier> carrier_;
};

Successor::Successor(Station& station, Machine& machine, Senders& senders, std::string folder)
    : station_(station),
      machine_(machine),
      senders_(senders),
      folder_(std::move(folder)),
      waits_(has_one_sender_at_most(machine.links())) {}

bool Successor::welcomes(std::uint32_t sender, const std::string& name, Peer& peer, const Packet& hello) {
  const std::optional<bool> is_ours = senders_.is_ours(sender, hello);
  if (is_alone_) peer.detour.reset();
  if (is_alone_) return senders_.welcomes(sender, name, peer, hello);
  if (is_ours == true) {
    peer.detour.reset();
    if ((hello.link & core::delivery::kOverlaps) == 0 && farewells_.count(name) == 0)
      farewells_[name] = std::make_shared<Relay>(*this, name, nullptr);
    return true;
  }
  // A sender that does not name its link stays where it was; at first, that is with the old program.
  if (!peer.detour && (is_ours == false || farewells_.count(name) == 0))
    peer.detour = std::make_unique<Relay>(*this, name, &peer);
  return !peer.detour;
}

core::Time Successor::work(core::Time now) {
  if (!is_alone_ && now >= look_at_) {
    look_at_ = now + 100;
    is_alone_ = access((folder_ + "/" + kRetiredFile).c_str(), F_OK) == 0;
    for (Uplink* uplink : machine_.uplinks()) uplink->overlaps = !is_alone_;
    if (is_alone_) farewells_.clear();
    if (waits_ && (is_alone_ || machine_.links().downlink_count == 0)) adopt();
  }
  if (is_alone_) return core::kNever;
  core::Time deadline = look_at_;
  for (Relay* relay : relays_) deadline = core::earliest(deadline, relay->tend(now));
  return deadline;
}

void Successor::adopt() {
  Bytes states;
  for (const std::string name : {kMachinePart, kFilesPart, kLiveInputPart}) {
    if (const std::optional<Bytes> state = saved_state(folder_, name)) Encoder{states}(name, *state);
  }
  station_.ledger.step(*this, states);
}

void Successor::apply(Decoder& step) {
  waits_ = false;
  for (Decoder states(step.bytes()); !states.at_end();) {
    Recorded* part = station_.ledger.part(states.text());
    Decoder state(states.bytes());
    if (part != nullptr) part->restore(state);
  }
}

}  // namespace eplc::host

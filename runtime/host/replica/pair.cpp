#include "runtime/host/replica/pair.h"

#include <algorithm>

#include "runtime/host/live/live_clock.h"

namespace eplc::host {
namespace {

using Right = Mandate::Right;

constexpr std::uint32_t kPairProtocol = 1;
constexpr core::Time kBeatsInPatience = 5;
constexpr std::size_t kMostUnwritten = 4 << 20;

/// It skips the term that the witness may have granted to a claim of either. The wall clock keeps it above those of an
/// earlier pair whose folders were removed.
std::uint64_t term_after(std::uint64_t term) {
  return std::max<std::uint64_t>(term + 2, std::max<core::Time>(wall_now(), 0));
}

}  // namespace

Pair::Pair(PairOptions options)
    : options_(std::move(options)),
      copy_(std::make_unique<FolderCopy>(options_.folder)),
      own_folder_(replica_folder(options_.folder)),
      mandate_(load_mandate(options_.folder).value_or(Mandate())),
      claimant_(loop, options_.witness_routes, [this](Claim::Kind answer) { hear_witness(answer); }) {
  open_places();
  if (mandate_.right == Right::sole) lead(mandate_.term);
  if (!leads_ && options_.replica.is_forced) lead(term_after(mandate_.term));
}

/// The second connects to the first. It listens only for a witness that makes the connection.
void Pair::open_places() {
  const ReplicaOptions& replica = options_.replica;
  const std::string node = options_.keys.name.substr(0, options_.keys.name.find('/'));
  PeerListener& listener = *this;
  CarrierOptions own =
      meeting_carrier(replica.places.at(replica.is_second ? 1 : 0), replica.security, options_.keys, node);
  own.endpoint.kind = own.endpoint.is_ip() ? Endpoint::Kind::listen : Endpoint::Kind::local_listen;
  if (!replica.is_second || options_.witness_routes.empty()) carriers_.push_back(open_carrier(loop, own, listener));
  if (!replica.is_second) return;
  carriers_.push_back(
      open_carrier(loop, meeting_carrier(replica.places[0], replica.security, options_.keys, node), listener));
}

void Pair::turn(core::Time deadline) {
  const core::Time now = steady_now();
  deadline = core::earliest(deadline, tend_twin(now));
  for (const auto& carrier : carriers_) deadline = core::earliest(deadline, carrier->tend(now));
  claimant_.ask(question(now));
  has_witness_ = claimant_.is_connected();
  // A witness that comes back may have lost its folder.
  if (!has_witness_) noted_term_ = 0;
  loop.wait(std::min({deadline, claimant_.tend(now), now + (options_.replica.patience_ms / kBeatsInPatience)}));
}

/// Only a message tells the first that a connection is the second's. A witness takes no notice of it.
void Pair::on_open(Peer& peer) {
  if (options_.replica.is_second) Twin(peer, 0).say(TwinSays::count, 0);
}

void Pair::on_packet(Peer& peer, const Packet& packet) {
  const std::string& identity = peer.identity();
  if (packet.kind == core::delivery::Kind::advice) {
    if (!identity.empty() && !is_of_node(identity, options_.replica.witness))
      return peer.refuse("refused '" + identity + "': it is not the witness");
    claimant_.on_open(peer);
    return claimant_.on_packet(peer, packet);
  }
  if (packet.kind != core::delivery::Kind::relayed || (!identity.empty() && identity != options_.keys.name))
    return peer.refuse("refused '" + identity + "': it is not this node's replica");
  if (!twin_ || &twin_->peer != &peer) meet(peer);
  hear(packet.payload);
}

void Pair::on_close(Peer& peer) {
  claimant_.on_close(peer);
  if (twin_ && &twin_->peer == &peer) lose_twin("has gone");
}

Pair::Rank Pair::rank() const {
  const bool is_whole = mandate_.right != Right::none;
  return {is_whole ? mandate_.term : 0, leads_, is_whole || (mandate_.term == 0 && copy_->has_checkpoint()),
          !options_.replica.is_second};
}

void Pair::meet(Peer& peer) {
  if (twin_) {
    twin_->peer.refuse("");
    lose_twin("has connected anew");
  }
  twin_.emplace(peer, steady_now());
  announced_ = rank();
  const std::lock_guard lock(mutex_);
  std::apply([&](auto... rank) { twin_->say(TwinSays::hello, kPairProtocol, options_.links, changed_links_, rank...); },
             announced_);
}

void Pair::hear(ByteView piece) try {
  const std::uint64_t before = changes_;
  twin_->hear(piece, [&](Decoder& message) { hear_message(message); });
  if (changes_ != before) {
    copy_->sync();
    twin_->say(TwinSays::count, changes_);
  }
  twin_->heard_at = steady_now();
} catch (const Error& error) {
  twin_->peer.refuse(std::string("cannot work with the node's other program: ") + error.what());
  lose_twin("was given up");
}

void Pair::hear_message(Decoder& message) {
  const auto kind = message.number<TwinSays>();
  if (kind == TwinSays::count) return role_ == Role::leader ? shipping.count(message.number()) : void();
  if (kind == TwinSays::hello && role_ == Role::unknown) return hear_hello(message);
  if (kind == TwinSays::follow && role_ == Role::outranks) return take_standby(message.number());
  if (role_ != Role::standby) throw Error("it speaks out of turn");
  hear_change(kind, message);
}

void Pair::accept_links(std::string links) {
  const std::lock_guard lock(mutex_);
  changed_links_ = std::move(links);
}

bool Pair::shares_links(Decoder& hello) {
  const std::string its = hello.text();
  const std::string its_changed = hello.text();
  const std::lock_guard lock(mutex_);
  return its == options_.links || its == changed_links_ || its_changed == options_.links;
}

void Pair::hear_hello(Decoder& message) {
  if (message.number() != kPairProtocol) throw Error("it is of another eplc");
  if (!shares_links(message)) throw Error("it has other links");
  const Rank its{message.number(), message.number<bool>(), message.number<bool>(), message.number<bool>()};
  if (std::get<3>(its) == std::get<3>(announced_)) throw Error("just one of the two needs --replica");
  role_ = Role::outranks;
  if (its < announced_) return;
  // It gives up its right before it says so, since the leader then stops asking the witness.
  record({std::max<std::uint64_t>(mandate_.term, 1), Right::none});
  if (leads_) options_.on_deposed();
  copy_->clear();
  role_ = Role::standby;
  twin_->say(TwinSays::follow, mandate_.term);
}

void Pair::hear_change(TwinSays kind, Decoder& message) {
  ++changes_;
  if (kind == TwinSays::done) return void(is_done_ = true);
  if (kind != TwinSays::in_step) return copy_->change(kind, message);
  copy_->sync();
  record({message.number(), Right::shared});
  is_in_step_ = true;
  note("standing by, in step with the leader");
}

void Pair::take_standby(std::uint64_t its_term) {
  lead(term_after(std::max(its_term, mandate_.term)));
  role_ = Role::leader;
}

void Pair::lose_twin(const std::string& why) {
  if (is_in_step_ && !is_done_ && !options_.is_quiet) say("warning", (leads_ ? "the standby " : "the leader ") + why);
  twin_.reset();
  role_ = Role::unknown;
  changes_ = 0;
  is_in_step_ = false;
  if (leads_) shipping.start_over(mandate_.right == Right::sole ? Shipping::Mode::alone : Shipping::Mode::in_doubt);
}

core::Time Pair::tend_twin(core::Time now) {
  if (!twin_) return core::kNever;
  const core::Time patience = options_.replica.patience_ms;
  const bool is_silent = now - twin_->heard_at >= patience;
  if (is_silent || shipping.is_swamped()) {
    twin_->peer.refuse(is_silent ? "" : "the standby cannot keep up");
    lose_twin("is silent");
    return now;
  }
  if (role_ == Role::leader) ship();
  if (now >= beat_at_) {
    twin_->say(TwinSays::count, changes_);
    beat_at_ = now + (patience / kBeatsInPatience);
  }
  return core::earliest(beat_at_, twin_->heard_at + patience);
}

void Pair::ship() {
  if (shipping.mode() == Shipping::Mode::alone && options_.may_pair()) shipping.start_over(Shipping::Mode::wants_copy);
  if (shipping.has_copied()) {
    record({mandate_.term, Right::shared});
    shipping.go_in_step(mandate_.term);
    is_in_step_ = true;
    note("the standby is in step");
  }
  while (twin_->peer.backlog() < kMostUnwritten) {
    const std::optional<Bytes> message = shipping.take();
    if (!message) return;
    twin_->send(bytes_of(*message));
  }
}

/// A first program that has never met the second waits a little for it, and then asks to begin alone.
std::optional<Claim> Pair::question(core::Time now) const {
  Claim claim{Claim::Kind::claim, mandate_.term, options_.replica.is_second, options_.keys.name};
  const bool is_new = mandate_.term == 0 && !claim.is_second && now - began_ >= 2 * options_.replica.patience_ms;
  if (is_new || (mandate_.right == Right::shared && !is_in_step_)) return claim;
  claim.kind = Claim::Kind::notice;
  return leads_ && noted_term_ < mandate_.term ? std::optional(claim) : std::nullopt;
}

void Pair::hear_witness(Claim::Kind answer) {
  // The answer may be to a question that no longer stands.
  const std::optional<Claim> asked = question(steady_now());
  if (!asked || asked->term != claimant_.term() ||
      (asked->kind == Claim::Kind::notice) != (answer == Claim::Kind::noted))
    return;
  if (answer == Claim::Kind::noted) return void(noted_term_ = mandate_.term);
  if (answer == Claim::Kind::refused && leads_) options_.on_deposed();
  if (answer == Claim::Kind::refused) {
    if (!options_.is_quiet) complaint_.make("the witness knows of a later state; waiting for the node's other program");
    return;
  }
  // It has told the other of a rank that it no longer has.
  if (twin_) twin_->peer.refuse("");
  note(leads_ ? "going on without a standby" : mandate_.term == 0 ? "beginning without a standby" : "taking over");
  lead(mandate_.term + 1);
  lose_twin("");
}

void Pair::lead(std::uint64_t term) {
  // Of a copy that was cut short nothing can be used.
  if (mandate_.right == Right::none && mandate_.term > 0) copy_->clear();
  record({term, Right::sole});
  copy_.reset();
  leads_ = true;
  shipping.start_over(Shipping::Mode::alone);
}

void Pair::record(Mandate mandate) {
  store_mandate(own_folder_, mandate);
  mandate_ = mandate;
}

void Pair::note(const std::string& message) const {
  if (!options_.is_quiet) say("note", message);
}

void Pair::measure(Metrics& metrics) const {
  metrics.add("replica_info", {{"which", options_.replica.is_second ? "second" : "first"}}, 1);
  metrics.add("replica_leads", {}, leads_.load());
  metrics.add("replica_in_step", {}, is_in_step_.load());
  metrics.add("replica_witness_connected", {}, has_witness_.load());
}

}  // namespace eplc::host

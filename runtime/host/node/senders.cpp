#include "runtime/host/node/senders.h"

#include "runtime/core/link/frame.h"
#include "runtime/host/live/live_clock.h"

namespace eplc::host {
namespace {

enum class SendersStep : std::uint8_t { start, wall_clock, resume };

constexpr core::Time kTickMs = 250;
/// After a restart or a stall, devices get this long to bring their backlog before any counts as silent.
constexpr core::Time kGraceMs = 5000;

std::string explain_refusal(eplc_status status, ByteView frame) {
  if (status == EPLC_OUT_OF_SEQUENCE) return "a frame is missing, repeated or damaged";
  if (status == EPLC_NO_ROOM) return "too much has arrived ahead of the node's other inputs";
  core::link::Greeting greeting;
  if (!core::link::peek_greeting(frame.data, frame.size, greeting)) return "a frame is damaged";
  if (greeting.version != core::link::kFormatVersion) {
    return "its frames have format " + std::to_string(greeting.version) + ", and this program reads format " +
           std::to_string(core::link::kFormatVersion);
  }
  return "a frame is damaged, or comes from a program of another plan";
}

}  // namespace

std::vector<SenderClass> sender_classes(const core::Descriptor& fragment) {
  std::vector<SenderClass> classes;
  for (std::uint32_t i = 0; fragment.links != nullptr && i < fragment.links->downlink_count; ++i) {
    const core::DownlinkInfo& link = fragment.links->downlinks[i];
    classes.push_back({link.node, link.first_sender, link.count});
  }
  return classes;
}

Senders::Senders(Station& station, Machine& machine, bool live)
    : station_(station), machine_(machine), links_(machine.links()), live_(live) {
  machine.on_change([this] {
    for (auto& [sender, known] : known_) known = {known.name};
    early_.clear();
    tick_at_ = 0;
  });
}

const core::DownlinkInfo& Senders::link_of(std::uint32_t sender) const {
  const core::DownlinkInfo* link = links_.downlinks;
  while (sender - link->first_sender >= link->count) ++link;
  return *link;
}

std::optional<bool> Senders::is_ours(std::uint32_t sender, const Packet& packet) const {
  auto id = static_cast<std::uint32_t>(packet.link);
  core::link::Greeting greeting;
  if (packet.kind == core::delivery::Kind::relayed &&
      core::link::peek_greeting(packet.payload.data, packet.payload.size, greeting))
    id = greeting.plan;
  return id == 0 ? std::nullopt
                 : std::optional(id == static_cast<std::uint32_t>(link_of(sender).id) || expects_link(id));
}

/// A sender of another plan gets no acknowledgement, and so keeps its frames. Bare ones are counted as they are
/// refused.
bool Senders::welcomes(std::uint32_t sender, const std::string& name, Peer& /*peer*/, const Packet& hello) {
  if (hello.kind != core::delivery::Kind::hello || is_ours(sender, hello) != false) return true;
  complaint_.make(name + " runs a program of another plan; nothing is taken from it");
  return false;
}

std::map<std::uint32_t, std::string> Senders::names() const {
  std::map<std::uint32_t, std::string> names;
  for (const auto& [sender, known] : known_) names.emplace_hint(names.end(), sender, known.name);
  return names;
}

void Senders::meet(std::uint32_t sender, const std::string& name) { known_[sender].name = name; }

bool Senders::is_ready_for(std::uint32_t sender, ByteView next) {
  return barriers.holds(sender) || may_start_with(sender, next);
}

/// A frame that says nothing of its start is let through, to be refused.
bool Senders::may_start_with(std::uint32_t sender, ByteView next) {
  if (is_change_note(next)) return true;
  core::link::Greeting greeting;
  if (machine_.fragment() != nullptr || !live_) return machine_.fragment() != nullptr;
  if (!core::link::peek_greeting(next.data, next.size, greeting)) return true;
  early_.insert(sender);
  first_heard_at_ = core::earliest(first_heard_at_, steady_now());
  earliest_start_ = core::earliest(earliest_start_, greeting.start);
  return false;
}

/// A row from before the start would be late, so it waits for all senders or, in a fleet, for those that are there.
core::Time Senders::start_clock(core::Time now) {
  for (const auto& [sender, lane] : barriers.lanes()) {
    if (lane.barrier && lane.barrier->is_agreed) early_.insert(sender);
  }
  const core::DownlinkInfo& last = links_.downlinks[links_.downlink_count - 1];
  const core::Time due = links_.wall_clock != nullptr ? first_heard_at_ + kGraceMs : core::kNever;
  if (early_.size() < last.first_sender + last.count && now < due) return due;
  if (!station_.is_open()) return core::kNever;
  station_.ledger.step(*this, SendersStep::start,
                       links_.wall_clock != nullptr ? core::earliest(earliest_start_, wall_now()) : earliest_start_);
  early_.clear();
  return now;
}

void Senders::take(std::uint32_t sender, ByteView frame) {
  try {
    if (const auto taker = frame.size > 0 ? note_takers_.find(frame[0]) : note_takers_.end();
        taker != note_takers_.end())
      return taker->second(Decoder(core::delivery::drop_front(frame, 1)));
    if (barriers.keep(sender, frame, machine_.is_frozen())) return;
  } catch (const Error&) {
    return refuse(sender, EPLC_CORRUPT, {});
  }
  run(sender, frame);
}

/// Gives a new fragment the frames that have waited for it.
bool Senders::resume_lanes() {
  std::vector<std::uint32_t> ready;
  for (const auto& [sender, lane] : barriers.lanes()) {
    ByteView rest = bytes_of(lane.waiting);
    ByteView next;
    if (!lane.barrier && core::delivery::take_frame(rest, next) && may_start_with(sender, next))
      ready.push_back(sender);
  }
  for (const std::uint32_t sender : ready) station_.ledger.step(*this, SendersStep::resume, sender);
  return !ready.empty();
}

void Senders::run(std::uint32_t sender, ByteView frame) {
  if (machine_.fragment() == nullptr) {
    core::link::Greeting greeting;
    if (!core::link::peek_greeting(frame.data, frame.size, greeting))
      return refuse(sender, EPLC_OUT_OF_SEQUENCE, frame);
    machine_.start(greeting.start);
  }
  Known& known = known_.at(sender);
  const std::size_t key = known.name.find('/') + 1;
  if (!std::exchange(known.identified, true) && key > 0 && links_.identify != nullptr)
    links_.identify(machine_.fragment(), sender, &known.name[key], known.name.size() - key);
  const eplc_status status =
      machine_.call([&](void* fragment) { return links_.receive(fragment, sender, frame.data, frame.size); });
  if (status == EPLC_CORRUPT || status == EPLC_OUT_OF_SEQUENCE || status == EPLC_NO_ROOM) refuse(sender, status, frame);
}

void Senders::refuse(std::uint32_t sender, eplc_status status, ByteView frame) {
  ++refused_;
  Known& known = known_.at(sender);
  known.needs_restart_point = status == EPLC_OUT_OF_SEQUENCE;
  complaint_.make("on the link from " + known.name + ": " + explain_refusal(status, frame));
}

bool Senders::awaits(std::uint32_t sender) {
  return !barriers.holds(sender) && (machine_.fragment() == nullptr || links_.awaits(machine_.fragment(), sender));
}

void Senders::advise(std::uint32_t sender, Peer& peer, bool greeted) {
  Known& known = known_.at(sender);
  if (std::exchange(known.needs_restart_point, false)) send_advice(peer, Advice::restart_point);
  barriers.answer(sender, peer);
  for (const auto& adviser : advisers_) adviser(sender, peer, greeted);
  if (machine_.fragment() == nullptr || barriers.holds(sender)) return;
  if (greeted) known.anchors = 0;
  tell_anchors(known, peer);
  std::uint8_t profile[256];
  const std::size_t size =
      links_.advice_for != nullptr ? links_.advice_for(machine_.fragment(), sender, 0, profile, sizeof profile) : 0;
  if (size > 0) send_advice(peer, Advice::codec, ByteView{profile, static_cast<std::uint32_t>(size)});
}

void Senders::tell_anchors(Known& known, Peer& peer) {
  if (known.anchors == links_.anchor_count) return;
  Bytes advice{static_cast<std::uint8_t>(Advice::anchors)};
  std::uint32_t count = 0;
  for (std::uint32_t n = 0; n < links_.anchor_count; ++n) {
    const core::Time anchor = links_.anchor(machine_.fragment(), n);
    Encoder{advice}(anchor);
    count += anchor != core::kNever ? 1 : 0;
  }
  if (std::exchange(known.anchors, count) < count)
    peer.send({core::delivery::Kind::advice, 0, 0, 0, 0, 0, bytes_of(advice)});
}

core::Time Senders::work(core::Time now) {
  if (!barriers.lanes().empty() && !machine_.is_frozen() && station_.is_open() && resume_lanes()) return now;
  if (machine_.fragment() == nullptr) return early_.empty() ? core::kNever : start_clock(now);
  if (!live_ || links_.wall_clock == nullptr) return core::kNever;
  if (!station_.is_open()) open_since_ = now;
  if (now < tick_at_) return tick_at_;
  if (now - open_since_ >= kGraceMs) station_.ledger.step(*this, SendersStep::wall_clock, wall_now());
  return tick_at_ = now + kTickMs;
}

void Senders::apply(Decoder& step) {
  const auto kind = step.number<SendersStep>();
  if (kind == SendersStep::resume) {
    const auto sender = step.number<std::uint32_t>();
    const Bytes frames = barriers.release(sender);
    for (ByteView rest = bytes_of(frames), frame; core::delivery::take_frame(rest, frame);) take(sender, frame);
    return;
  }
  const auto time = step.number<core::Time>();
  if (kind == SendersStep::start) return machine_.start(time);
  machine_.call([&](void* fragment) { return links_.wall_clock(fragment, time); });
}

void Senders::save(Encoder& state) {
  state(refused_);
  barriers.save(state);
}

void Senders::restore(Decoder& state) {
  state(refused_);
  if (!state.at_end()) barriers.restore(state);
}

}  // namespace eplc::host

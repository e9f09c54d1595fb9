#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/link/roster.h"

namespace eplc::core::link {

/// How far beyond the wall clock and its link's patience a record's time may be before it is set aside.
inline constexpr Time kMostSkew = 60'000;

/// Runs the steps of all senders in the order that one machine would have: by time, timers before events, timers by
/// the place of their channel in the graph, and events by their input order. A step costs the logarithm of the
/// number of senders.
///
/// A `Node` is the receiving fragment:
///   kSends                   whether it has an uplink
///   begin_step()             a record that is set aside is about to be decoded
///   advance(time)            runs its own timers up to then
///   open_step(head)          a step begins, at the present time
///   deliver(link, channel)   calls `take`
///   run_cascade()            the step has no more records
///   close_round(head)        no sender has more steps of that round
///   cover(silent)            the number of silent devices is about to change
///   place_of(link, channel)
///   start_draining()
///   end_input()
///
/// One that `Stops` can be held at a time, at which another fragment takes over.
template <std::uint32_t Links, std::uint32_t Capacity, bool Stops = false>
class Inbox {
 public:
  Roster<Links, Capacity>& senders() { return roster_; }
  eplc_coverage& coverage() { return coverage_; }
  bool ended() const { return roster_.ended(); }
  /// Some sender may yet bring steps of the timers that have begun to run, so the node cannot report that progress.
  bool is_amid_round() const { return Capacity != 1 && in_round_; }

  /// Takes a frame, and runs every step before which nothing else can arrive. A refusal becomes `env.status`.
  template <class Node>
  void receive(Node& node, std::uint32_t sender, const std::uint8_t* frame, std::size_t size) {
    if (!accept(node.env, sender, frame, size)) return;
    run(node);
    Receiver& receiver = roster_[roster_.find(sender)].receiver;
    receiver.count_missed(node.env);
    if (receiver.failed()) refuse(node.env, EPLC_CORRUPT);
  }

  /// Only keeps the frame, for the next `run`.
  bool accept(Env& env, std::uint32_t sender, const std::uint8_t* frame, std::size_t size) {
    const Slot slot = roster_.open(env, sender);
    const eplc_status status = slot == kNoSlot ? EPLC_NO_ROOM : roster_[slot].receiver.accept(env, frame, size);
    if (status != EPLC_OK) return refuse(env, status);
    Lane& lane = roster_[slot];
    if (lane.state == Lane::State::merging) return true;
    if (!roster_.queue().push(env, sender, slot)) return refuse(env, EPLC_NO_ROOM);
    roster_.set_state(lane, Lane::State::merging);
    return true;
  }

  /// Whatever is older than a link's patience has come by now, or is late.
  template <class Node>
  void set_wall_clock(Node& node, Time now) {
    wall_ = now;
    run(node, true);
  }

  template <class Node>
  void run(Node& node, bool wall_is_fresh = false) {
    LaneQueue<Capacity>& queue = roster_.queue();
    while (!queue.empty()) {
      Lane& lane = roster_[lane_ = queue.front().lane];
      if (is_ahead(lane) && !wall_is_fresh) return;
      while (is_ahead(lane)) set_aside(node, lane);
      if (!queue.correct_front(locate(node, lane))) continue;
      if (!serve_front(node, lane)) break;
    }
    if constexpr (kOpenEnded) follow_wall_clock(node);
  }

  bool awaits(std::uint32_t sender) {
    const Slot slot = roster_.find(sender);
    return slot == kNoSlot || (!roster_[slot].receiver.has_record() && !roster_[slot].receiver.finished());
  }

  bool is_drained(std::uint32_t sender) {
    const Slot slot = roster_.find(sender);
    return slot == kNoSlot || !roster_[slot].receiver.has_record();
  }

  /// It is not saved.
  void stop_at(Time time, bool after_events) {
    last_ = {time, after_events ? Phase::event : Phase::timers, UINT32_MAX};
  }

  /// True once no sender can bring anything before the stop. The clock is then there.
  template <class Node>
  bool run_to_stop(Node& node) {
    run(node);
    const LaneQueue<Capacity>& queue = roster_.queue();
    if (last_.time == kNever || limit() < last_.time || !(queue.empty() || last_ < queue.front().position))
      return false;
    close_round(node);
    move_to(node, last_.time);
    return true;
  }

  /// What it keeps for one link, as a part of saved state.
  struct LinkPart {
    Inbox& inbox;
    std::uint32_t link;

    void archive(Archive& a) {
      inbox.roster_.archive_link(a, link);
      a(inbox.round_, inbox.coverage_.ahead, inbox.coverage_.forged, inbox.in_round_, inbox.draining_);
    }
  };
  LinkPart part_of(std::uint32_t link) { return {*this, link}; }

  void expect(std::uint32_t link, std::uint32_t senders) {
    const Port& port = roster_.port(link);
    if (port.devices_each == 1) coverage_.devices += senders - earliest(port.expected, coverage_.devices);
    roster_.expect(link, senders);
  }

  bool identify(Env& env, std::uint32_t sender, Text key) {
    const Slot slot = roster_.open(env, sender);
    if (slot != kNoSlot) assign(env, roster_[slot].identity, Nullable<Text>(key));
    return slot != kNoSlot && roster_[slot].identity.present;
  }

  // These are for `Node::deliver`.

  /// Decodes the record, and passes it on unless it is to be dropped. A channel that is `timeless` leads to no state,
  /// so its rows are of use however late they are.
  template <class Row, class Coders, class OnRow, class OnEnd>
  void take(Env& env, Coders& decoders, bool timeless, OnRow&& on_row, OnEnd&& on_end) {
    Lane& lane = roster_[lane_];
    const bool wanted = fate_ == Fate::timely || (fate_ == Fate::late && timeless);
    const auto row = [&](Change change, const Row& decoded) {
      if (wanted) return on_row(change, decoded);
      fate_ == Fate::late ? env.lose(EPLC_LOSS_LATE) : void(++coverage_.ahead);
    };
    auto* decoder = decoders.of(env, lane);
    if (decoder == nullptr) return lane.receiver.fail();
    lane.receiver.template take<Row>(env, *decoder, row, [&](End end) { wanted ? on_end(end) : void(); });
  }

  /// Whether the sender may send a row with this device key. If not, the row is counted.
  template <class Key>
  bool vouches(Key key) {
    const bool own = roster_[lane_].may_send(key);
    coverage_.forged += own ? 0 : 1;
    return own;
  }

  /// Takes a sender's account of the silent devices behind it.
  template <class Coders>
  void take_silence(Env& env, Coders& decoders) {
    Lane& lane = roster_[lane_];
    const auto note = [&](Change /*change*/, const Single<Int>& devices) {
      roster_.update(lane, [&] { lane.silent_behind = devices.value.value; });
    };
    take<Single<Int>>(env, decoders, true, note, [](End /*end*/) {});
  }

  bool is_in_round() const { return fate_ == Fate::timely && in_round_; }

  void clear(Env& env) { roster_.clear(env); }

  void archive(Archive& a) {
    a(roster_, round_, wall_, coverage_.devices, coverage_.silent, coverage_.ahead, coverage_.forged, in_round_,
      draining_);
  }

 private:
  /// Only a node with many senders, or with a deadline, ever stops waiting for one.
  static constexpr bool kOpenEnded = Capacity == kGrowing;
  static constexpr Time kUnknown = INT64_MIN;

  enum class Fate : std::uint8_t { timely, late, ahead };

  static constexpr auto no_stop() {
    if constexpr (Stops) return Position{kNever, Phase::event, UINT32_MAX};
    if constexpr (!Stops) return Unit{};
  }

  static bool refuse(Env& env, eplc_status why) {
    env.lose(why == EPLC_NO_ROOM ? EPLC_LOSS_LINK_FULL : EPLC_LOSS_BAD_FRAME);
    env.status = why;
    return false;
  }

  bool has_deadline(std::uint32_t link) const {
    return kOpenEnded && wall_ != kUnknown && roster_.port(link).patience > 0;
  }
  /// Up to then, all that the link's senders have to say has come.
  Time horizon(std::uint32_t link) const { return has_deadline(link) ? wall_ - roster_.port(link).patience : kUnknown; }

  /// The latest time that may run without the senders that are not merging.
  Time limit() const {
    Time least = kNever;
    for (std::uint32_t link = 0; kOpenEnded && link < Links; ++link) {
      if (roster_.has_absentees(link)) least = earliest(least, horizon(link));
    }
    return least;
  }

  bool is_absurd(const Lane& lane) const {
    return has_deadline(lane.link) && !lane.drains &&
           lane.receiver.head().time > Env::after(wall_, roster_.port(lane.link).patience + kMostSkew);
  }
  bool is_ahead(Lane& lane) const { return lane.receiver.has_record() && is_absurd(lane); }

  template <class Node>
  void set_aside(Node& node, Lane& lane) {
    fate_ = Fate::ahead;
    node.begin_step();
    is_of_channel(lane.receiver.head().kind) ? node.deliver(lane.link, lane.receiver.head().channel)
                                             : lane.receiver.take();
  }

  /// Of its first record. A lane that is waiting for a frame counts with the earliest record that it may yet bring.
  template <class Node>
  Position locate(Node& node, Lane& lane) {
    if (!lane.receiver.has_record()) return lane.reached;
    const Head& head = lane.receiver.head();
    const std::uint32_t of_mark = head.kind == Kind::drain ? UINT32_MAX : 0;
    const std::uint32_t order = is_of_channel(head.kind) ? head.order : of_mark;
    lane.reached = {head.time, head.phase, head.phase == Phase::event ? order : 0};
    return {head.time, head.phase, head.phase == Phase::event ? order : node.place_of(lane.link, head.channel)};
  }

  /// False if nothing can run until more frames come.
  template <class Node>
  bool serve_front(Node& node, Lane& lane) {
    const Position position = roster_.queue().front().position;
    if constexpr (Stops) {
      if (last_ < position) return false;
    }
    const bool ready = lane.receiver.has_record();
    const bool late = (kOpenEnded || lane.receiver.has_own_clock()) && position.time < node.env.now;
    if (!ready && (lane.receiver.finished() || (has_deadline(lane.link) && position.time <= horizon(lane.link)))) {
      retire_front(node, lane);
      return true;
    }
    if (!late && !position.shares_round(round_)) close_round(node);
    if (!ready || (!late && position.time > limit())) return false;
    if (!late) move_to(node, position.time);
    fate_ = late ? Fate::late : Fate::timely;
    is_of_channel(lane.receiver.head().kind) ? run_step(node, lane, position) : run_mark(node, lane);
    return true;
  }

  template <class Node>
  void retire_front(Node& node, Lane& lane) {
    roster_.queue().pop(node.env);
    roster_.set_state(lane, lane.receiver.finished() ? Lane::State::over : Lane::State::silent);
    lane.receiver.count_missed(node.env);
    if (lane.state == Lane::State::over) consider_ending(node);
  }

  /// Time passes for the node even when every sender is silent.
  template <class Node>
  void follow_wall_clock(Node& node) {
    Time until = limit();
    if (until == kNever) return;
    if constexpr (Stops) until = earliest(until, last_.time);
    if (until < node.env.now) return;
    if (!roster_.queue().empty() && roster_.queue().front().position.time <= until) return;
    close_round(node);
    move_to(node, until);
  }

  template <class Node>
  void move_to(Node& node, Time time) {
    if constexpr (kOpenEnded) {
      const std::uint32_t counted = roster_.silent_devices();
      const std::uint32_t silent = counted < coverage_.devices ? counted : coverage_.devices;
      if (silent != coverage_.silent) node.cover(silent);
      coverage_.silent = silent;
    }
    node.advance(time);
  }

  template <class Node>
  void close_round(Node& node) {
    if (!in_round_) return;
    in_round_ = false;
    node.close_round(Head{round_.time, round_.rank, 0, Kind::insert, round_.phase});
  }

  /// A block holds whole steps, so all of this one is there.
  template <class Node>
  void run_step(Node& node, Lane& lane, const Position& position) {
    if (fate_ == Fate::timely && position.is_of_round()) {
      round_ = position;
      in_round_ = true;
    }
    const Head& head = lane.receiver.head();
    const Time now = node.env.now;
    // Results keep the time of a late row; a link cannot go back.
    if (!Node::kSends) node.env.now = head.time;
    node.open_step(head);
    do {
      node.deliver(lane.link, head.channel);
    } while (lane.receiver.has_record() && is_of_channel(head.kind) && !head.opens_step);
    node.run_cascade();
    node.env.now = now;
  }

  template <class Node>
  void run_mark(Node& node, Lane& lane) {
    const bool drains = lane.receiver.head().kind == Kind::drain;
    lane.receiver.take();
    if (!drains) return;
    roster_.update(lane, [&] { lane.drains = true; });
    consider_ending(node);
  }

  template <class Node>
  void consider_ending(Node& node) {
    if (!draining_ && roster_.drains()) {
      draining_ = true;
      node.start_draining();
    }
    if (!ended()) return;
    close_round(node);
    node.end_input();
  }

  Roster<Links, Capacity> roster_;
  /// The lane whose record is being taken, and what becomes of that.
  Slot lane_ = 0;
  Fate fate_ = Fate::timely;
  Position round_;
  Time wall_ = kUnknown;
  eplc_coverage coverage_{};
  bool in_round_ = false;
  bool draining_ = false;
  /// The last step that may run.
  std::conditional_t<Stops, Position, Unit> last_ = no_stop();
};

}  // namespace eplc::core::link

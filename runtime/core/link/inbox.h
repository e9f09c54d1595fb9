#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/link/receiver.h"

namespace eplc::core::link {

/// Replays the steps of all incoming links in the order that one machine would have run them: by time, timers before
/// events, timers by their operator's place in the graph, and events by their input order.
///
/// A `Node` is the receiving fragment:
///   advance_to(time)          runs every round of timers up to then
///   open_round(time)          moves the clock there, and fires nothing that is due at that time
///   fire_timers(from, to)     fires those that are due of the operators at these places
///   close_round()             the round's timers have all fired
///   open_event(order)         an event begins, at the present time
///   drain()                   hands on what was inserted into streams
///   place_of(lane, channel)   the place of a channel's receiving end
///   deliver(lane, channel)    takes the lane's first record
///   end_input(drain)
template <std::uint32_t Lanes>
class Inbox {
 public:
  Receiver& operator[](std::uint32_t lane) { return lanes_[lane]; }

  /// Whether the step that ran last may have more records.
  bool within_step() const { return open_; }

  /// Takes a frame, and runs every record before which nothing else can arrive.
  template <class Node>
  eplc_status receive(Env& env, Node& node, std::uint32_t lane, const std::uint8_t* frame, std::size_t size) {
    eplc_status status = accept(env, lane, frame, size);
    if (status == EPLC_OK) run(node);
    if (status == EPLC_OK && lanes_[lane].failed()) status = EPLC_CORRUPT;
    if (status != EPLC_OK) env.lose(status == EPLC_NO_ROOM ? EPLC_LOSS_LINK_FULL : EPLC_LOSS_BAD_FRAME);
    return status;
  }

  /// Only keeps the frame, for the next `run`.
  eplc_status accept(const Env& env, std::uint32_t lane, const std::uint8_t* frame, std::size_t size) {
    return lane < Lanes ? lanes_[lane].accept(env, frame, size) : EPLC_CORRUPT;
  }

  template <class Node>
  void run(Node& node) {
    while (!ended()) {
      const bool goes_on = step_goes_on();
      const std::uint32_t lane = goes_on ? lane_ : earliest(node);
      const bool ready = lanes_[lane].has_record();
      if (lanes_[lane].failed()) return;
      const Head& head = lanes_[lane].head();
      if (!goes_on && !joins_round(lane, head)) close_step(node);
      if (!ready) return;
      if (is_of_channel(head.kind)) {
        run_record(node, lane, head);
      } else {
        run_progress(node, lane, head);
      }
    }
  }

  bool awaits(std::uint32_t lane) { return lane < Lanes && !lanes_[lane].has_record() && !lanes_[lane].finished(); }

  /// Every sender has ended its input, and all their records have run.
  bool ended() const { return ended_lanes_ == Lanes; }

  void clear(Env& env) {
    for (Receiver& lane : lanes_) lane.clear(env);
  }

  template <class A>
  void archive(A& a) {
    a(lanes_, time_, lane_, fired_, ended_lanes_, phase_, open_, drain_);
    a.require(lane_ < Lanes, EPLC_CORRUPT);
  }

 private:
  static constexpr std::uint32_t kLastPlace = UINT32_MAX;

  bool step_goes_on() {
    if (!open_) return false;
    const bool ready = lanes_[lane_].has_record();
    const Head& head = lanes_[lane_].head();
    return !ready || (is_of_channel(head.kind) && !head.opens_step && head.phase == phase_);
  }

  /// The timers of one millisecond are one round, on whichever nodes they are.
  bool joins_round(std::uint32_t lane, const Head& head) const {
    return phase_ != Phase::event && head.phase != Phase::event && head.time == time_ &&
           !(lane == lane_ && head.opens_step);
  }

  /// A lane that is waiting for a frame counts with the earliest record that it may yet bring.
  template <class Node>
  std::uint32_t earliest(Node& node) {
    std::uint32_t best = Lanes;
    for (std::uint32_t lane = 0; lane < Lanes; ++lane) {
      if (!lanes_[lane].has_record() && lanes_[lane].finished()) continue;
      if (best == Lanes || precedes(node, lane, best)) best = lane;
    }
    return best;
  }

  template <class Node>
  bool precedes(Node& node, std::uint32_t first, std::uint32_t second) {
    const Head& a = lanes_[first].head();
    const Head& b = lanes_[second].head();
    if (a.time != b.time) return a.time < b.time;
    return a.phase != b.phase ? a.phase < b.phase : rank(node, first) < rank(node, second);
  }

  template <class Node>
  std::uint32_t rank(Node& node, std::uint32_t lane) {
    const Head& head = lanes_[lane].head();
    if (head.phase == Phase::event) return head.order;
    return lanes_[lane].has_record() ? node.place_of(lane, head.channel) : 0;
  }

  template <class Node>
  void run_record(Node& node, std::uint32_t lane, const Head& head) {
    if (!open_) open_step(node, head);
    lane_ = lane;
    if (phase_ == Phase::timers)
      fire_timers(node, head.phase == Phase::timers ? node.place_of(lane, head.channel) : kLastPlace);
    node.deliver(lane, head.channel);
  }

  template <class Node>
  void run_progress(Node& node, std::uint32_t lane, const Head& head) {
    lanes_[lane].take();
    node.advance_to(head.time);
    if (head.kind == Kind::progress) return;
    drain_ |= head.kind == Kind::drain;
    if (++ended_lanes_ == Lanes) node.end_input(drain_);
  }

  template <class Node>
  void open_step(Node& node, const Head& head) {
    open_ = true;
    time_ = head.time;
    fired_ = 0;
    phase_ = head.phase == Phase::event ? Phase::event : Phase::timers;
    if (phase_ == Phase::timers) return node.open_round(time_);
    node.advance_to(time_);
    node.open_event(head.order);
  }

  template <class Node>
  void fire_timers(Node& node, std::uint32_t before) {
    if (before <= fired_) return;
    node.fire_timers(fired_, before);
    fired_ = before;
    if (before != kLastPlace) return;
    node.close_round();
    phase_ = Phase::cascade;
  }

  template <class Node>
  void close_step(Node& node) {
    if (!open_) return;
    if (phase_ == Phase::timers) fire_timers(node, kLastPlace);
    node.drain();
    open_ = false;
  }

  Receiver lanes_[Lanes];
  /// The open step: its time, the lane of its latest record, and the place up to which timers have fired.
  Time time_ = 0;
  std::uint32_t lane_ = 0;
  std::uint32_t fired_ = 0;
  std::uint32_t ended_lanes_ = 0;
  Phase phase_ = Phase::event;
  bool open_ = false;
  bool drain_ = false;
};

}  // namespace eplc::core::link

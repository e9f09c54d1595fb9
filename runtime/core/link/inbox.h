#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/link/receiver.h"

namespace eplc::core::link {

/// Runs the steps of all incoming links in the order that one machine would have: by time, timers before events,
/// timers by the place of their channel in the graph, and events by their input order.
///
/// A `Node` is the receiving fragment:
///   advance(time)            runs its own timers up to then
///   open_step(head)          a step begins, at the present time
///   deliver(lane, channel)   takes the lane's first record
///   run_cascade()            the step has no more records
///   place_of(lane, channel)
///   begin_draining()
///   end_input()
template <std::uint32_t Lanes>
class Inbox {
 public:
  Receiver& operator[](std::uint32_t lane) { return lanes_[lane]; }

  /// Takes a frame, and runs every step before which nothing else can arrive. A refusal becomes `env.status`.
  template <class Node>
  void receive(Env& env, Node& node, std::uint32_t lane, const std::uint8_t* frame, std::size_t size) {
    if (!accept(env, lane, frame, size)) return;
    run(node);
    for (Receiver& any : lanes_) {
      any.count_missed(env);
      if (any.failed()) return refuse(env, EPLC_CORRUPT);
    }
  }

  /// Only keeps the frame, for the next `run`.
  bool accept(Env& env, std::uint32_t lane, const std::uint8_t* frame, std::size_t size) {
    const eplc_status status = lanes_[lane].accept(env, frame, size);
    if (status != EPLC_OK) refuse(env, status);
    return status == EPLC_OK;
  }

  template <class Node>
  void run(Node& node) {
    while (!ended()) {
      const std::uint32_t lane = earliest(node);
      if (!lanes_[lane].has_record()) return;
      node.advance(lanes_[lane].head().time);
      if (is_of_channel(lanes_[lane].head().kind)) {
        run_step(node, lane);
      } else {
        run_mark(node, lane);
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
    a(lanes_, drains_, draining_, ended_lanes_);
  }

 private:
  static void refuse(Env& env, eplc_status why) {
    env.lose(why == EPLC_NO_ROOM ? EPLC_LOSS_LINK_FULL : EPLC_LOSS_BAD_FRAME);
    env.status = why;
  }

  /// A lane that is waiting for a frame counts with the earliest record that it may yet bring.
  template <class Node>
  std::uint32_t earliest(Node& node) {
    std::uint32_t best = Lanes;
    for (std::uint32_t lane = 0; lane < Lanes; ++lane) {
      if (is_over(lane)) continue;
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
    if (head.phase == Phase::event) return head.kind == Kind::drain ? UINT32_MAX : head.order;
    return lanes_[lane].has_record() ? node.place_of(lane, head.channel) : 0;
  }

  /// A block holds whole steps, so all of this one is there.
  template <class Node>
  void run_step(Node& node, std::uint32_t lane) {
    const Head& head = lanes_[lane].head();
    node.open_step(head);
    do {
      node.deliver(lane, head.channel);
    } while (lanes_[lane].has_record() && is_of_channel(head.kind) && !head.opens_step);
    node.run_cascade();
  }

  template <class Node>
  void run_mark(Node& node, std::uint32_t lane) {
    const Kind kind = lanes_[lane].head().kind;
    lanes_[lane].take();
    if (kind == Kind::progress) return;
    drains_[lane] |= kind == Kind::drain;
    ended_lanes_ += kind == Kind::finish ? 1 : 0;
    if (!draining_ && should_drain()) {
      draining_ = true;
      node.begin_draining();
    }
    if (ended()) node.end_input();
  }

  /// Some sender drains, and no other has input left.
  bool should_drain() {
    bool any = false;
    for (std::uint32_t lane = 0; lane < Lanes; ++lane) {
      if (!drains_[lane] && !is_over(lane)) return false;
      any |= drains_[lane];
    }
    return any;
  }

  bool is_over(std::uint32_t lane) { return !lanes_[lane].has_record() && lanes_[lane].finished(); }

  Receiver lanes_[Lanes];
  bool drains_[Lanes] = {};
  bool draining_ = false;
  std::uint32_t ended_lanes_ = 0;
};

}  // namespace eplc::core::link

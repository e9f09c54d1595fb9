#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/link/lanes.h"

namespace eplc::core::link {

/// A node's senders, and the counts that say whom it still waits for. With a fixed `Capacity` each link has one
/// sender; otherwise a lane opens when its sender is first heard of.
template <std::uint32_t Links, std::uint32_t Capacity>
class Roster {
 public:
  void connect(Env& env, std::uint32_t link, const Port& port) {
    ports_[link] = port;
    start_ = env.now;
    if (!kOpenEnded) open(env, port.first_sender);
  }

  /// Where the one lane of a microcontroller keeps its frames.
  void use(std::uint8_t* buffer, std::uint32_t bytes) {
    buffer_ = buffer;
    buffer_bytes_ = bytes;
    lanes_[0].receiver.use(buffer, bytes);
  }

  Lane& operator[](Slot slot) { return lanes_[slot]; }
  const Port& port(std::uint32_t link) const { return ports_[link]; }
  LaneQueue<Capacity>& queue() { return queue_; }
  void expect(std::uint32_t link, std::uint32_t senders) { ports_[link].expected = senders; }

  Slot find(std::uint32_t sender) const {
    if constexpr (kOpenEnded) return directory_.find({Long(sender)});
    return sender < lanes_.size() ? sender : kNoSlot;
  }

  /// `kNoSlot` if there is no room.
  Slot open(Env& env, std::uint32_t sender) {
    if (const Slot known = find(sender); known != kNoSlot) return known;
    const Slot slot = lanes_.size();
    if (!lanes_.extend(env, slot + 1)) return kNoSlot;
    Lane& lane = lanes_[slot];
    lane.sender = sender;
    while (sender - ports_[lane.link].first_sender >= ports_[lane.link].senders) ++lane.link;
    lane.reached.time = start_;
    start_receiver(lane);
    return enrol(env, slot) ? slot : kNoSlot;
  }

  /// Changes a lane by `edit`, and the counts with it.
  template <class Edit>
  void update(Lane& lane, Edit&& edit) {
    count(lane, -1);
    edit();
    count(lane, 1);
  }

  void set_state(Lane& lane, Lane::State state) {
    update(lane, [&] { lane.state = state; });
  }

  /// Whether some sender of the link is not merging, and yet may send.
  bool has_absentees(std::uint32_t link) const { return tallies_[link].silent + unheard(link) > 0; }
  /// Every sender has ended its input, and all their records have run.
  bool ended() const { return unfinished_ == 0 && all_heard(); }
  /// Some sender drains, and no other has input left.
  bool drains() const { return draining_ > 0 && feeding_ == 0 && all_heard(); }

  std::uint32_t silent_devices() const {
    std::uint32_t devices = silent_devices_;
    for (std::uint32_t link = 0; link < Links; ++link) devices += unheard(link) * ports_[link].devices_each;
    return devices;
  }

  void clear(Env& env) {
    lanes_.clear(env);
    queue_.clear(env);
    if constexpr (kOpenEnded) reset(env, directory_);
    for (Tally& tally : tallies_) tally = {};
    unfinished_ = feeding_ = draining_ = silent_devices_ = 0;
  }

  void archive(Archive& a) {
    for (Port& port : ports_) a(port.expected);
    const std::uint32_t size = a.count(lanes_.size());
    if (a.loading()) clear(a.env());
    for (Slot slot = 0; slot < size && a.require(lanes_.extend(a.env(), slot + 1), EPLC_NO_ROOM); ++slot) {
      Lane& lane = lanes_[slot];
      a(lane.sender, lane.link, lane.reached, lane.identity, lane.silent_behind, lane.state, lane.drains);
      if (!a.require(lane.link < Links, EPLC_CORRUPT)) return;
      if (a.loading()) start_receiver(lane);
      a(lane.receiver);
      if (a.loading()) a.require(enrol(a.env(), slot), EPLC_NO_ROOM);
    }
  }

  /// The lanes of one link, for a roster whose other links may differ. They load as merging, and retire again.
  void archive_link(Archive& a, std::uint32_t link) {
    const Port& port = ports_[link];
    Slot next = 0;
    for (std::uint32_t left = a.count(tallies_[link].lanes); left > 0 && a.ok(); --left, ++next) {
      while (!a.loading() && lanes_[next].link != link) ++next;
      const std::uint32_t device = a.count(a.loading() ? 0 : lanes_[next].sender - port.first_sender);
      if (!a.require(device < port.senders, EPLC_CORRUPT)) return;
      const Slot slot = open(a.env(), port.first_sender + device);
      if (!a.require(slot != kNoSlot, EPLC_NO_ROOM)) return;
      Lane& lane = lanes_[slot];
      update(lane, [&] { a(lane.reached, lane.identity, lane.silent_behind, lane.drains, lane.receiver); });
    }
  }

 private:
  static constexpr bool kOpenEnded = Capacity == kGrowing;

  struct Tally {
    std::uint32_t lanes = 0;
    std::uint32_t silent = 0;
  };

  void start_receiver(Lane& lane) {
    lane.receiver.start(ports_[lane.link].terms, start_);
    if (buffer_ != nullptr) lane.receiver.use(buffer_, buffer_bytes_);
  }

  bool enrol(Env& env, Slot slot) {
    Lane& lane = lanes_[slot];
    if constexpr (kOpenEnded) {
      if (directory_.find_or_add(env, {Long(lane.sender)}) != slot) return false;
    }
    lane.ordinal = tallies_[lane.link].lanes++;
    count(lane, 1);
    return lane.state != Lane::State::merging || queue_.push(env, lane.sender, slot);
  }

  void count(const Lane& lane, int sign) {
    const bool over = lane.state == Lane::State::over;
    const bool silent = lane.state == Lane::State::silent;
    unfinished_ += over ? 0 : sign;
    feeding_ += over || lane.drains ? 0 : sign;
    draining_ += lane.drains ? sign : 0;
    tallies_[lane.link].silent += silent ? sign : 0;
    const std::uint32_t whole = silent ? ports_[lane.link].devices_each : 0;
    silent_devices_ += sign * (whole > lane.silent_behind ? whole : lane.silent_behind);
  }

  std::uint32_t unheard(std::uint32_t link) const {
    return ports_[link].expected > tallies_[link].lanes ? ports_[link].expected - tallies_[link].lanes : 0;
  }

  bool all_heard() const {
    for (std::uint32_t link = 0; link < Links; ++link) {
      if (unheard(link) > 0) return false;
    }
    return !lanes_.empty();
  }

  Port ports_[Links];
  Tally tallies_[Links];
  Vec<Lane, Capacity> lanes_;
  /// No key is ever removed, so its slots are those of `lanes_`.
  std::conditional_t<kOpenEnded, Map<Single<Long>, bool, kGrowing>, Unit> directory_;
  LaneQueue<Capacity> queue_;
  Time start_ = 0;
  std::uint8_t* buffer_ = nullptr;
  std::uint32_t buffer_bytes_ = 0;
  /// Lanes that are not over; those of them that do not drain; lanes that do; devices that are silent.
  std::uint32_t unfinished_ = 0;
  std::uint32_t feeding_ = 0;
  std::uint32_t draining_ = 0;
  std::uint32_t silent_devices_ = 0;
};

}  // namespace eplc::core::link

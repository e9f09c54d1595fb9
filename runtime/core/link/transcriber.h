#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/link/roster.h"
#include "runtime/core/link/steps.h"

namespace eplc::core::link {

/// Turns the frames of firmware into steps, and runs none of them.
template <std::uint32_t Links>
class Transcriber {
 public:
  Roster<Links, kGrowing>& senders() { return roster_; }
  bool is_at_work() const { return tap_ != nullptr; }

  template <class Node>
  eplc_status transcribe(Node& node, std::uint32_t sender, View<std::uint8_t> frame, StepTap& tap) {
    lane_ = roster_.open(node.env, sender);
    if (lane_ == kNoSlot) return EPLC_NO_ROOM;
    Lane& lane = roster_[lane_];
    if (const eplc_status status = lane.receiver.accept(node.env, frame.data, frame.size); status != EPLC_OK)
      return status;
    for (tap_ = &tap; lane.receiver.has_record();) {
      const Head head = lane.receiver.head();
      if (head.opens_step || !is_of_channel(head.kind)) tap.begin(head);
      node.begin_step();
      is_of_channel(head.kind) ? node.deliver(lane.link, head.channel) : lane.receiver.take();
    }
    tap_ = nullptr;
    lane.receiver.count_missed(node.env);
    return lane.receiver.failed() ? EPLC_CORRUPT : EPLC_OK;
  }

  /// For `Node::deliver`.
  template <class Row, class Coders>
  void take(Env& env, Coders& decoders) {
    Lane& lane = roster_[lane_];
    auto* decoder = decoders.of(env, lane);
    if (decoder == nullptr) return lane.receiver.fail();
    RecordWriter record(*tap_, lane.receiver.head().channel, lane.receiver.head().kind);
    lane.receiver.template take<Row>(
        env, *decoder, [&](Change /*change*/, const Row& row) { record.row(row); },
        [&](End /*end*/) { record.flush(); });
  }

  void clear(Env& env) { roster_.clear(env); }
  void archive(Archive& a) { a(roster_); }

 private:
  Roster<Links, kGrowing> roster_;
  Slot lane_ = 0;
  StepTap* tap_ = nullptr;
};

}  // namespace eplc::core::link

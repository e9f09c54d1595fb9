#include "runtime/host/change/barriers.h"

#include <algorithm>

#include "runtime/host/node/machine.h"

namespace eplc::host {

bool Barriers::holds(std::uint32_t sender) const {
  const auto lane = lanes_.find(sender);
  return lane != lanes_.end() && lane->second.holds();
}

/// A sender waits for its parcel after its barrier, so what it says about that does not queue.
bool Barriers::sort(std::uint32_t sender, ByteView frame, bool is_frozen) {
  const bool must_wait = is_frozen || holds(sender);
  if (is_change_note(frame)) {
    Decoder note(core::delivery::drop_front(frame, 1));
    const auto kind = note.number<Note>();
    if (!must_wait || kind == Note::want || kind == Note::got) {
      take_note(sender, kind, note);
      return true;
    }
  }
  if (must_wait) Encoder{lanes_[sender].waiting}(frame);
  return must_wait;
}

void Barriers::take_note(std::uint32_t sender, Note kind, Decoder note) {
  switch (kind) {
    case Note::parcel:
      return append(lanes_[sender].parcel, note.bytes());
    case Note::barrier: {
      Barrier barrier;
      note(barrier.change, barrier.start, barrier.time, barrier.is_agreed);
      lanes_[sender].barrier = barrier;
      return;
    }
    case Note::want:
      return note(wants_[sender].change, wants_[sender].offset);
    case Note::got:
      offers_.erase(sender);
      return void(wants_.erase(sender));
  }
  throw Error("unknown note");
}

void Barriers::lift() {
  for (auto at = lanes_.begin(); at != lanes_.end();) {
    if (at->second.barrier) at->second = {std::nullopt, {}, std::move(at->second.waiting)};
    at = at->second.holds() || !at->second.parcel.empty() ? std::next(at) : lanes_.erase(at);
  }
}

Bytes Barriers::release(std::uint32_t sender) {
  Bytes frames = std::exchange(lanes_[sender].waiting, {});
  if (lanes_[sender].parcel.empty()) lanes_.erase(sender);
  return frames;
}

void Barriers::answer(std::uint32_t sender, Peer& peer) {
  const auto want = wants_.find(sender);
  const auto offer = offers_.find(sender);
  if (want == wants_.end() || offer == offers_.end() || offer->second.change != want->second.change) return;
  const Bytes& parcel = offer->second.parcel;
  ByteView piece = core::delivery::drop_front(bytes_of(parcel), std::min(want->second.offset, parcel.size()));
  piece.size = std::min(piece.size, kParcelPiece);
  send_advice(peer, Advice::change, want->second.change, parcel.size(), want->second.offset, piece);
  wants_.erase(want);
}

void Barriers::save(Encoder& state) const {
  state(lanes_.size(), offers_.size());
  for (const auto& [sender, lane] : lanes_) {
    const Barrier barrier = lane.barrier.value_or(Barrier{});
    state(sender, lane.barrier.has_value(), barrier.change, barrier.start, barrier.time, barrier.is_agreed, lane.parcel,
          lane.waiting);
  }
  for (const auto& [sender, offer] : offers_) state(sender, offer.change, offer.parcel);
}

void Barriers::restore(Decoder& state) {
  std::size_t lanes = 0;
  std::size_t offers = 0;
  for (state(lanes, offers); lanes > 0; --lanes) {
    Lane& lane = lanes_[state.number<std::uint32_t>()];
    bool has_barrier = false;
    Barrier barrier;
    state(has_barrier, barrier.change, barrier.start, barrier.time, barrier.is_agreed);
    if (has_barrier) lane.barrier = barrier;
    append(lane.parcel, state.bytes());
    append(lane.waiting, state.bytes());
  }
  for (; offers > 0; --offers) {
    Offer& offer = offers_[state.number<std::uint32_t>()];
    state(offer.change);
    append(offer.parcel, state.bytes());
  }
}

}  // namespace eplc::host

#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime/host/change/notes.h"
#include "runtime/host/link/carrier.h"

namespace eplc::host {

/// The receiving end of a change: the barriers that senders have put into their links, and the frames that wait behind
/// them for the new fragment. What changes it is called from within steps, or before a checkpoint.
class Barriers {
 public:
  struct Lane {
    std::optional<Barrier> barrier;
    /// The state that came before the barrier.
    Bytes parcel;
    /// Frames, each after its length.
    Bytes waiting;

    bool holds() const { return barrier || !waiting.empty(); }
  };

  /// False if the frame is for the fragment, and now. One that `is_frozen` takes none. Throws `Error` for a note that
  /// makes no sense.
  bool keep(std::uint32_t sender, ByteView frame, bool is_frozen) {
    return (is_frozen || !lanes_.empty() || is_change_note(frame)) && sort(sender, frame, is_frozen);
  }

  const std::map<std::uint32_t, Lane>& lanes() const { return lanes_; }
  bool holds(std::uint32_t sender) const;
  /// Forgets the barriers and their parcels.
  void lift();
  /// The frames that waited, which have to be given to `keep` again.
  Bytes release(std::uint32_t sender);

  /// Keeps the state that moves upstream until that sender has it.
  void offer(std::uint32_t sender, std::uint64_t change, Bytes parcel) {
    offers_[sender] = {change, std::move(parcel)};
  }
  /// Sends the piece that the sender has asked for, if it is there.
  void answer(std::uint32_t sender, Peer& peer);

  void save(Encoder& state) const;
  void restore(Decoder& state);

 private:
  struct Offer {
    std::uint64_t change = 0;
    Bytes parcel;
  };
  struct Want {
    std::uint64_t change = 0;
    std::uint64_t offset = 0;
  };

  bool sort(std::uint32_t sender, ByteView frame, bool is_frozen);
  void take_note(std::uint32_t sender, Note kind, Decoder note);

  std::map<std::uint32_t, Lane> lanes_;
  std::map<std::uint32_t, Offer> offers_;
  /// Not saved: a sender asks again.
  std::map<std::uint32_t, Want> wants_;
};

}  // namespace eplc::host

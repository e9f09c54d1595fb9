#pragma once

#include <cstdint>
#include <map>

#include "runtime/core/descriptor.h"
#include "runtime/host/link/file.h"

// State on its way from a fragment to the one that replaces it.
namespace eplc::host {

/// The saved state of statements, by fingerprint.
using StateBlocks = std::map<std::uint64_t, Bytes>;

Bytes encode(const StateBlocks& parcel);
/// Throws `Error` if the bytes are no parcel.
StateBlocks decode_parcel(ByteView bytes);

/// All that a fragment holds, between two calls.
class Estate {
 public:
  Estate(const core::Descriptor& descriptor, void* fragment);

  /// By the fingerprint of each statement and the id of each link. Those of another node's fragment may be added.
  StateBlocks blocks;

  /// Gives a fragment that has just been initialised what it knows of these. Its other statements start at the old
  /// one's clock, and its other links afresh. Throws `Error` if the state does not fit.
  void bequeath(const core::Descriptor& descriptor, void* fragment) const;

 private:
  /// The format's mark, the clock and the counters.
  Bytes head_;
  std::vector<core::Time> anchors_;
};

}  // namespace eplc::host

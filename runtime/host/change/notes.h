#pragma once

#include <cstdint>

#include "runtime/core/link/frame.h"
#include "runtime/host/store/coding.h"

// What a change tells the next node, among the frames of a link; docs/changes.md has the format.
namespace eplc::host {

/// A restart point never continues a block, so no frame begins with this.
inline constexpr std::uint8_t kChangeNote = core::link::kRestartPoint | core::link::kContinuesBlock | 6;

enum class Note : std::uint8_t {
  /// A piece of the state that moves to the receiver, or past it.
  parcel,
  /// The frames after it are of the new fragment.
  barrier,
  /// The sender asks for the state that moves to it, from an offset on; and says that it has all.
  want,
  got,
};

inline constexpr std::uint32_t kParcelPiece = 256 << 10;

/// Where a sender has cut its link.
struct Barrier {
  std::uint64_t change = 0;
  /// When the sender's clock started, and where it stood; `kNever` if it had not started.
  core::Time start = core::kNever;
  core::Time time = core::kNever;
  /// All nodes cut at this same time, before its events.
  bool is_agreed = false;
};

inline bool is_change_note(ByteView frame) { return frame.size > 0 && frame[0] == kChangeNote; }

template <class... Fields>
Bytes make_note(Note kind, const Fields&... fields) {
  Bytes note;
  Encoder{note}(kChangeNote, kind, fields...);
  return note;
}

}  // namespace eplc::host

#pragma once

#include <map>

#include "runtime/core/delivery/receiving.h"
#include "runtime/host/link/framing.h"

namespace eplc::host {

/// The most that a Linux node leaves unacknowledged. A frame is acknowledged whole, so this holds the largest.
inline constexpr core::delivery::Offset kWideWindow = kLargestFrame + 16;

/// One sender's stream, put together from packets that come in any order.
class Inlet {
 public:
  core::delivery::Receiving position;

  void open(core::delivery::Receiving start);
  /// Takes a `narrow` or `wide` packet.
  void hear(const Packet& packet);

  /// Bytes past `position.kept`: those without a gap, and all.
  std::size_t contiguous() const { return held_.size() - passed_; }
  std::size_t held() const { return contiguous() + ahead_bytes_; }

  /// The frames that have come whole, as a piece of the stream of about `most` bytes at most.
  ByteView whole_frames(std::size_t most) const;
  /// So many bytes of them have been handed over.
  void pass(std::size_t bytes);

 private:
  Bytes held_;
  std::size_t passed_ = 0;
  /// What came after a gap, by offset.
  std::map<core::delivery::Offset, Bytes> ahead_;
  std::size_t ahead_bytes_ = 0;
};

}  // namespace eplc::host

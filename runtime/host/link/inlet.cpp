#include "runtime/host/link/inlet.h"

#include <algorithm>

namespace eplc::host {

void Inlet::open(core::delivery::Receiving start) {
  *this = {};
  position = start;
}

void Inlet::hear(const Packet& packet) {
  const std::int64_t distance = position.distance_of(packet);
  if (position.session == 0 || distance > static_cast<std::int64_t>(kWideWindow)) return;
  if (distance > static_cast<std::int64_t>(contiguous())) {
    const bool is_new =
        ahead_bytes_ < kWideWindow &&
        ahead_.try_emplace(position.kept + distance, packet.payload.begin(), packet.payload.end()).second;
    ahead_bytes_ += is_new ? packet.payload.size : 0;
    return;
  }
  append(held_, position.continuation(packet, contiguous()));
  for (auto next = ahead_.begin(); next != ahead_.end() && next->first <= position.kept + contiguous();
       next = ahead_.erase(next)) {
    const Packet early{core::delivery::Kind::wide, 0, next->first, 0, 0, 0, bytes_of(next->second)};
    append(held_, position.continuation(early, contiguous()));
    ahead_bytes_ -= next->second.size();
  }
}

ByteView Inlet::whole_frames(std::size_t most) const {
  return core::delivery::whole_frames(core::delivery::drop_front(bytes_of(held_), passed_), most);
}

/// When a journal is replayed, nothing is held.
void Inlet::pass(std::size_t bytes) {
  position.kept += bytes;
  passed_ += std::min(bytes, contiguous());
  if (passed_ < contiguous()) return;
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(std::exchange(passed_, 0)));
}

}  // namespace eplc::host

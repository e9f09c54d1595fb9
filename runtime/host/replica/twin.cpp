#include "runtime/host/replica/twin.h"

#include <algorithm>

namespace eplc::host {

void Twin::send(ByteView message) {
  constexpr std::uint32_t kPieceBytes = 1 << 16;
  const Bytes framed = encoded(message);
  for (ByteView rest = bytes_of(framed); rest.size > 0;) {
    Packet packet{core::delivery::Kind::relayed};
    packet.payload = {rest.data, std::min(rest.size, kPieceBytes)};
    peer.send(packet);
    rest = core::delivery::drop_front(rest, packet.payload.size);
  }
  peer.flush();
}

}  // namespace eplc::host

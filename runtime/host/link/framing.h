#pragma once

#include "runtime/core/delivery/packet.h"
#include "runtime/core/link/slip.h"
#include "runtime/host/link/file.h"

// Packets and bare frames on a stream of bytes. Both are SLIP-encoded, and a packet ends in its CRC-32C.
namespace eplc::host {

using core::delivery::Packet;

inline constexpr std::size_t kLargestFrame = 32 << 20;

void put_bare_frame(Bytes& stream, ByteView frame);
void put_packet(Bytes& stream, const Packet& packet);

/// A packet as it goes on a link that keeps packets apart.
Bytes packet_bytes(const Packet& packet);

class Deframer {
 public:
  struct Listener {
    virtual ~Listener() = default;
    virtual void hear_packet(const Packet& packet) = 0;
    virtual void hear_bare_frame(ByteView frame) = 0;
  };

  /// Once a packet has come, whatever is not one counts as damaged. False if a frame has grown past any limit.
  bool hear(ByteView bytes, Listener& listener);

  void expect_packets() { has_packets_ = true; }

 private:
  void finish(Listener& listener);

  Bytes partial_;
  core::link::slip::Decoder slip_;
  bool has_packets_ = false;
};

}  // namespace eplc::host

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/host/link/faults.h"
#include "runtime/host/link/framing.h"
#include "runtime/host/net/port.h"

namespace eplc::host {

/// Takes a peer's packets elsewhere.
class Detour {
 public:
  virtual ~Detour() = default;
  virtual void carry(const Packet& packet) = 0;
};

/// The other end of a link, for as long as one connection to it lasts.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Its name, if the link vouches for one.
  virtual const std::string& identity() const = 0;
  virtual bool is_two_way() const { return true; }

  /// Both go with the next `flush`. Either may be lost.
  virtual void send(const Packet& packet) = 0;
  virtual void send_bare(ByteView frame) = 0;
  virtual void flush() {}
  /// Bytes that wait to be written.
  virtual std::size_t backlog() const = 0;

  virtual void pause(bool /*paused*/) {}
  /// Logs why, and hears no more of it if the link can do that.
  virtual void refuse(const std::string& reason) = 0;

  /// Which sender it has turned out to be.
  std::optional<std::uint32_t> sender;
  std::unique_ptr<Detour> detour;
};

class PeerListener {
 public:
  virtual ~PeerListener() = default;
  virtual void on_open(Peer& /*peer*/) {}
  virtual void on_packet(Peer& peer, const Packet& packet) = 0;
  virtual void on_bare_frame(Peer& /*peer*/, ByteView /*frame*/) {}
  virtual void on_close(Peer& peer) = 0;
};

struct CarrierOptions {
  Endpoint endpoint;
  Keys keys;
  /// The node at the other end, whose certificate a dialled connection must show.
  std::string peer;
  Direction direction = Direction::in;
  /// The other end is known to speak in packets, so the remains of one are never taken for a bare frame.
  bool packets_only = false;
  Faults faults;
  /// Otherwise frames go bare, and count as delivered once written. On a stream, a receiver finds that out by itself.
  bool acknowledged = true;
  /// The other end is one of a node's two programs, which need not both be there.
  bool may_be_away = false;
};

/// Moves the packets of a link: over a stream of bytes, or through a broker.
class Carrier {
 public:
  virtual ~Carrier() = default;

  /// Keeps it connected, and returns when to call it next.
  virtual core::Time tend(core::Time now) = 0;
  /// While it rests, it makes no new connection.
  virtual void rest(bool /*rests*/) {}
  /// No peer will come any more.
  virtual bool is_exhausted() const { return false; }
};

/// `listener` may be called before this returns.
std::unique_ptr<Carrier> open_carrier(Loop& loop, const CarrierOptions& options, PeerListener& listener);

/// Sends an `advice` packet at once, unless the peer has long stopped reading.
void tell_peer(Peer& peer, ByteView advice);

}  // namespace eplc::host

#pragma once

#include <cstdint>

#include "runtime/host/link/carrier.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {

/// What a node's two programs say to each other. Each message begins with one of these.
enum class TwinSays : std::uint8_t {
  hello,
  /// It has given up its state, and waits for a copy.
  follow,
  /// How many changes it has made safe. Each of the two repeats it to show that it lives.
  count,
  // Changes to the leader's state folder.
  store,
  remove,
  journal,
  block,
  /// The copy is whole, and from here on the leader waits for it.
  in_step,
  /// The node's work is done.
  done,
};

/// One connection to the other program: messages of any size, cut into packets.
class Twin {
 public:
  Twin(Peer& connection, core::Time now) : peer(connection), heard_at(now) {}

  void send(ByteView message);
  template <class... Fields>
  void say(TwinSays kind, const Fields&... fields) {
    send(bytes_of(encoded(kind, fields...)));
  }

  /// Calls `use(Decoder&)` with each message that the piece completes.
  template <class Use>
  void hear(ByteView piece, Use use) {
    append(received_, piece);
    ByteView rest = bytes_of(received_);
    for (ByteView message; core::delivery::take_frame(rest, message);) {
      Decoder in(message);
      use(in);
    }
    received_.erase(received_.begin(), received_.end() - rest.size);
  }

  Peer& peer;
  core::Time heard_at;

 private:
  Bytes received_;
};

}  // namespace eplc::host

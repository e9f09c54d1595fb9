#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/host/link/file.h"

namespace eplc::host {

/// Where one end of a link is.
struct Endpoint {
  enum class Kind : std::uint8_t { listen, tcp, serial, file, fd };
  Kind kind = Kind::listen;
  /// A host or a path.
  std::string place;
  /// A port, a baud rate or a file descriptor.
  std::uint32_t number = 0;
};

/// `listen:[ADDRESS:]PORT`, `tcp:HOST:PORT`, `serial:DEVICE[:BAUD]`, `file:PATH` or `fd:N`. A listener without an
/// address binds loopback. Throws `UsageError`.
Endpoint parse_endpoint(std::string_view text);

enum class Direction : std::uint8_t { in, out };

/// Waits until the link is up: for a listener's one peer, or up to a minute for a peer to listen.
File open_endpoint(const Endpoint& endpoint, Direction direction);

/// The two ends of a new TCP connection on loopback.
std::pair<File, File> loopback_connection(const std::string& name);

/// The end to read and the end to write.
std::pair<File, File> open_pipe(const std::string& name);

}  // namespace eplc::host

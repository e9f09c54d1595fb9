#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "runtime/host/link/file.h"
#include "runtime/host/net/endpoint.h"

// Opening descriptors. They all block, and failures throw `Error`.
namespace eplc::host {

/// How long a peer may leave bytes unanswered, or a blocking call may wait, before the connection counts as lost.
inline constexpr int kSocketPatienceS = 30;

/// Of a `listen` or `local_listen` endpoint.
File listen_on(const Endpoint& endpoint);

/// Closed if nobody is waiting at a listener that does not block.
File accept_from(const File& listener);

/// One attempt, to a `local` endpoint or to any with a host and a port.
File connect_to(const Endpoint& endpoint);

File open_serial(const Endpoint& endpoint);

/// How long a call on the socket may block.
void limit_waiting(const File& socket, int seconds = kSocketPatienceS);

/// Whether the other end of a local socket runs as this process's user, or as root.
bool is_of_own_user(const File& socket);

void set_nonblocking(const File& file);

std::uint32_t port_of(const File& socket);

/// The two ends of a new TCP connection on loopback.
std::pair<File, File> loopback_connection(const std::string& name);

/// The two ends of a connection that never leaves the kernel.
std::pair<File, File> local_connection(const std::string& name);

/// The end to read and the end to write.
std::pair<File, File> open_pipe(const std::string& name);

}  // namespace eplc::host

#include "driver/catalogue/identity.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include "driver/exit.h"
#include "runtime/host/control/protocol.h"
#include "runtime/host/net/tls.h"

namespace eplc::driver {
namespace {

/// A handshake with oneself makes every check that a node would make: the chain, the dates and the private key.
std::string certified_name(const host::Keys& keys) {
  using host::TlsSession;
  const host::TlsContext context(keys);
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends);
  const host::File near(ends[0], "a socket");
  const host::File far(ends[1], "a socket");
  TlsSession client(context, near, TlsSession::Role::client);
  TlsSession server(context, far, TlsSession::Role::server);
  constexpr int kMostFlights = 16;
  for (int flight = 0; flight < kMostFlights; ++flight) {
    client.shake_hands();
    if (server.shake_hands().then == host::Transfer::Then::go_on) return server.peer();
  }
  throw host::Disconnected("TLS failed");
}

}  // namespace

std::string prove_identity(const std::string& keys, const std::string& user) {
  const host::Keys folder{keys, host::operator_identity(user)};
  try {
    if (const std::string name = certified_name(folder); name != folder.name)
      throw Failure(Exit::fault, fmt::format("{} is the certificate of '{}'", folder.certificate(), name));
  } catch (const host::Disconnected& error) {
    throw Failure(Exit::fault, fmt::format("{} is not accepted: {}", folder.certificate(), error.what()));
  }
  const host::Bytes authority =
      host::File(open(folder.authority().c_str(), O_RDONLY | O_CLOEXEC), folder.authority()).read_all();
  return {authority.begin(), authority.end()};
}

}  // namespace eplc::driver

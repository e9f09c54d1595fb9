#include "runtime/host/net/socket.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>

namespace eplc::host {
namespace {

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Addresses resolve(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(endpoint.place.c_str(), std::to_string(endpoint.number).c_str(), &hints, &found))
    throw Error("cannot find '" + endpoint.place + "': " + gai_strerror(error));
  return {found, freeaddrinfo};
}

template <class T>
void set_option(const File& socket, int level, int option, T value) {
  if (setsockopt(socket.descriptor(), level, option, &value, sizeof value) != 0) throw_system_error(socket.name());
}

/// Accepted sockets inherit these options. The fragment has done the batching, so the kernel need not.
File new_socket(int family, const std::string& name) {
  File socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0), name);
  if (family == AF_UNIX) return socket;
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 600);
  return socket;
}

/// Binds or connects. An address holds only 107 bytes, so it goes through a descriptor of the socket's folder.
File reach_local(const std::string& path, decltype(&connect) reach) {
  const std::size_t name = path.rfind('/') + 1;
  const File folder(open((name == 0 ? "." : path.substr(0, name)).c_str(), O_PATH | O_CLOEXEC), path);
  sockaddr_un address{AF_UNIX, {}};
  std::snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder.descriptor(), &path[name]);
  File socket = new_socket(AF_UNIX, path);
  if (reach(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw_system_error("cannot reach " + path);
  return socket;
}

File bind_to(const Endpoint& endpoint) {
  if (endpoint.kind == Endpoint::Kind::local_listen) {
    unlink(endpoint.place.c_str());
    File listener = reach_local(endpoint.place, bind);
    // Nobody can connect before it listens.
    if (chmod(endpoint.place.c_str(), 0600) != 0) throw_system_error("cannot protect " + endpoint.place);
    return listener;
  }
  const Addresses address = resolve(endpoint);
  File listener = new_socket(address->ai_family, endpoint.place + ":" + std::to_string(endpoint.number));
  set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(listener.descriptor(), address->ai_addr, address->ai_addrlen) != 0)
    throw_system_error("cannot listen on " + listener.name());
  return listener;
}

File connect_by_tcp(const Endpoint& endpoint) {
  const std::string name = endpoint.place + ":" + std::to_string(endpoint.number);
  const Addresses addresses = resolve(endpoint);
  for (const addrinfo* address = addresses.get();; address = address->ai_next) {
    File socket = new_socket(address->ai_family, name);
    limit_waiting(socket);
    if (connect(socket.descriptor(), address->ai_addr, address->ai_addrlen) == 0) return socket;
    if (address->ai_next == nullptr) throw_system_error("cannot connect to " + name);
  }
}

/// With `getsockname` its own port, and with `getpeername` its peer's.
std::uint32_t port_by(const File& socket, decltype(&getsockname) get_name) {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  if (get_name(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw_system_error(socket.name());
  static_assert(offsetof(sockaddr_in6, sin6_port) == offsetof(sockaddr_in, sin_port));
  return ntohs(address.sin6_port);
}

speed_t speed_of(std::uint32_t baud) {
  static constexpr std::pair<std::uint32_t, speed_t> kSpeeds[] = {
      {9600, B9600},     {19200, B19200},   {38400, B38400},   {57600, B57600},    {115200, B115200},
      {230400, B230400}, {460800, B460800}, {921600, B921600}, {1000000, B1000000}};
  std::string known;
  for (const auto& [rate, speed] : kSpeeds) {
    if (rate == baud) return speed;
    known += " " + std::to_string(rate);
  }
  throw UsageError("a serial line runs at one of" + known + " baud");
}

}  // namespace

File listen_on(const Endpoint& endpoint) {
  File listener = bind_to(endpoint);
  if (listen(listener.descriptor(), SOMAXCONN) != 0) throw_system_error("cannot listen on " + listener.name());
  return listener;
}

File accept_from(const File& listener) {
  const int accepted = accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
  if (accepted < 0 && (errno == EAGAIN || errno == ECONNABORTED || errno == EINTR)) return {};
  File socket(accepted, "a connection to " + listener.name());
  limit_waiting(socket);
  return socket;
}

File connect_to(const Endpoint& endpoint) {
  if (endpoint.kind != Endpoint::Kind::local) return connect_by_tcp(endpoint);
  File socket = reach_local(endpoint.place, connect);
  limit_waiting(socket);
  return socket;
}

/// Eight data bits, no parity, one stop bit, and no meaning to any byte.
File open_serial(const Endpoint& endpoint) {
  const std::string& device = endpoint.place;
  const speed_t speed = speed_of(endpoint.number);
  // Until CLOCAL is set, a blocking open would wait for a modem's carrier.
  File line(open(device.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK), device);
  termios mode{};
  if (tcgetattr(line.descriptor(), &mode) != 0) throw_system_error(device + " is not a serial line");
  cfmakeraw(&mode);
  cfsetspeed(&mode, speed);
  mode.c_iflag &= ~IXOFF;
  mode.c_cflag = (mode.c_cflag | CLOCAL | CREAD) & ~(CSTOPB | CRTSCTS);
  if (tcsetattr(line.descriptor(), TCSANOW, &mode) != 0 || fcntl(line.descriptor(), F_SETFL, 0) != 0)
    throw_system_error("cannot set up " + device);
  return line;
}

void limit_waiting(const File& socket, int seconds) {
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) set_option(socket, SOL_SOCKET, option, timeval{seconds, 0});
}

bool is_of_own_user(const File& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0);
}

void set_nonblocking(const File& file) {
  if (fcntl(file.descriptor(), F_SETFL, fcntl(file.descriptor(), F_GETFL) | O_NONBLOCK) != 0)
    throw_system_error("cannot use " + file.name());
}

std::uint32_t port_of(const File& socket) { return port_by(socket, getsockname); }

std::pair<File, File> loopback_connection(const std::string& name) {
  Endpoint endpoint = parse_endpoint("listen:0");
  const File listener = listen_on(endpoint);
  endpoint.number = port_of(listener);
  File near = new_socket(AF_INET, name);
  const Addresses address = resolve(endpoint);
  if (connect(near.descriptor(), address->ai_addr, address->ai_addrlen) != 0) throw_system_error("cannot open " + name);
  // Another process of this machine may have connected first.
  for (;;) {
    File far(accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), name);
    if (port_by(far, getpeername) == port_of(near)) return {std::move(near), std::move(far)};
  }
}

std::pair<File, File> local_connection(const std::string& name) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_system_error("cannot open " + name);
  return {File(ends[0], name), File(ends[1], name)};
}

std::pair<File, File> open_pipe(const std::string& name) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("cannot open " + name);
  return {File(ends[0], name), File(ends[1], name)};
}

}  // namespace eplc::host

#include "runtime/host/link/transport.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <memory>
#include <optional>

namespace eplc::host {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::uint32_t kLargestPort = 65535;

std::optional<std::uint32_t> parse_number(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// `PLACE:NUMBER`, or one of them alone. An IPv6 address may stand in brackets.
std::pair<std::string, std::optional<std::uint32_t>> split_number(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::optional<std::uint32_t> number = parse_number(text.substr(colon + 1));
  if (number) text = text.substr(0, colon == std::string_view::npos ? 0 : colon);
  if (text.size() > 2 && text.front() == '[' && text.back() == ']') text = text.substr(1, text.size() - 2);
  return {std::string(text), number};
}

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Addresses resolve(const std::string& host, std::uint32_t port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    throw Error("cannot find '" + host + "': " + gai_strerror(error));
  }
  return {found, freeaddrinfo};
}

void enable(const File& socket, int level, int option) {
  const int on = 1;
  if (setsockopt(socket.descriptor(), level, option, &on, sizeof on) != 0) throw_system_error(socket.name());
}

/// The fragment has done the batching, so the kernel need not.
File new_socket(const addrinfo& address, const std::string& name) {
  File socket(::socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), name);
  enable(socket, IPPROTO_TCP, TCP_NODELAY);
  enable(socket, SOL_SOCKET, SO_KEEPALIVE);
  return socket;
}

File listen_on(const std::string& host, std::uint32_t port, const std::string& name) {
  const Addresses address = resolve(host, port);
  File listener = new_socket(*address, name);
  enable(listener, SOL_SOCKET, SO_REUSEADDR);
  if (bind(listener.descriptor(), address->ai_addr, address->ai_addrlen) != 0 ||
      listen(listener.descriptor(), 4) != 0) {
    throw_system_error("cannot listen on " + name);
  }
  return listener;
}

File accept_from(const File& listener) {
  return {accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), listener.name()};
}

/// With `getsockname` its own port, and with `getpeername` its peer's.
std::uint32_t port_of(const File& socket, decltype(&getsockname) get_name) {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  if (get_name(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw_system_error(socket.name());
  static_assert(offsetof(sockaddr_in6, sin6_port) == offsetof(sockaddr_in, sin_port));
  return ntohs(address.sin6_port);
}

File wait_for_peer(const std::string& host, std::uint32_t port, const std::string& name) {
  const File listener = listen_on(host, port, name);
  std::fprintf(stderr, "listening on %s:%u\n", host.c_str(), port_of(listener, getsockname));
  return accept_from(listener);
}

File connect_to(const std::string& host, std::uint32_t port, const std::string& name) {
  constexpr int kAttempts = 600;
  constexpr useconds_t kPause = 100'000;
  const Addresses addresses = resolve(host, port);
  for (int attempt = 1;; ++attempt) {
    bool refused = false;
    for (const addrinfo* address = addresses.get(); address != nullptr; address = address->ai_next) {
      File socket = new_socket(*address, name);
      if (connect(socket.descriptor(), address->ai_addr, address->ai_addrlen) == 0) return socket;
      refused |= errno == ECONNREFUSED;
    }
    if (!refused || attempt == kAttempts) throw_system_error("cannot connect to " + name);
    usleep(kPause);
  }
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

/// Eight data bits, no parity, one stop bit, and no meaning to any byte.
File open_serial(const std::string& device, std::uint32_t baud) {
  const speed_t speed = speed_of(baud);
  // Until CLOCAL is set, a blocking open would wait for a modem's carrier.
  File line(open(device.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK), device);
  termios mode{};
  if (tcgetattr(line.descriptor(), &mode) != 0) throw_system_error(device + " is not a serial line");
  cfmakeraw(&mode);
  cfsetspeed(&mode, speed);
  mode.c_iflag &= ~IXOFF;
  mode.c_cflag = (mode.c_cflag | CLOCAL | CREAD) & ~(CSTOPB | CRTSCTS);
  if (tcsetattr(line.descriptor(), TCSANOW, &mode) != 0 || fcntl(line.descriptor(), F_SETFL, 0) != 0) {
    throw_system_error("cannot set up " + device);
  }
  return line;
}

}  // namespace

Endpoint parse_endpoint(std::string_view text) {
  using Kind = Endpoint::Kind;
  const std::string_view scheme = text.substr(0, text.find(':') + 1);
  const std::string_view rest = text.substr(scheme.size());
  const auto [place, number] = split_number(rest);
  const bool has_port = number && *number <= kLargestPort;
  if (scheme == "listen:" && has_port) return {Kind::listen, place.empty() ? kLoopback : place, *number};
  if (scheme == "tcp:" && has_port && !place.empty()) return {Kind::tcp, place, *number};
  if (scheme == "serial:" && !place.empty()) return {Kind::serial, place, number.value_or(115200)};
  if (scheme == "file:" && !rest.empty()) return {Kind::file, std::string(rest)};
  if (scheme == "fd:" && number && place.empty()) return {Kind::fd, "", *number};
  throw UsageError("'" + std::string(text) +
                   "' is not listen:[ADDRESS:]PORT, tcp:HOST:PORT, serial:DEVICE[:BAUD], file:PATH or fd:N");
}

File open_endpoint(const Endpoint& endpoint, Direction direction) {
  const auto& [kind, place, number] = endpoint;
  const int access = direction == Direction::in ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
  switch (kind) {
    case Endpoint::Kind::listen:
      return wait_for_peer(place, number, place + ":" + std::to_string(number));
    case Endpoint::Kind::tcp:
      return connect_to(place, number, place + ":" + std::to_string(number));
    case Endpoint::Kind::serial:
      return open_serial(place, number);
    case Endpoint::Kind::file:
      return {open(place.c_str(), access | O_CLOEXEC, 0666), place};
    case Endpoint::Kind::fd:
      return {static_cast<int>(number), "fd:" + std::to_string(number)};
  }
  __builtin_unreachable();
}

std::pair<File, File> loopback_connection(const std::string& name) {
  const File listener = listen_on(kLoopback, 0, name);
  File near = connect_to(kLoopback, port_of(listener, getsockname), name);
  // Another process of this machine may have connected first.
  for (;;) {
    File far = accept_from(listener);
    if (port_of(far, getpeername) == port_of(near, getsockname)) return {std::move(near), std::move(far)};
  }
}

std::pair<File, File> open_pipe(const std::string& name) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("cannot open " + name);
  return {File(ends[0], name), File(ends[1], name)};
}

}  // namespace eplc::host

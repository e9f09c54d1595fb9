#include "runtime/host/net/endpoint.h"

#include <arpa/inet.h>

#include <optional>

#include "runtime/host/error.h"
#include "runtime/host/text/number_in.h"

namespace eplc::host {
namespace {

constexpr std::uint32_t kLargestPort = 65535;

/// `PLACE:NUMBER`, or one of them alone. An IPv6 address may stand in brackets.
std::pair<std::string, std::optional<std::uint32_t>> split_number(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::optional<std::uint32_t> number = number_in<std::uint32_t>(text.substr(colon + 1));
  if (number) text = text.substr(0, colon == std::string_view::npos ? 0 : colon);
  if (text.size() > 2 && text.front() == '[' && text.back() == ']') text = text.substr(1, text.size() - 2);
  return {std::string(text), number};
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "::1";
}

/// `//HOST[:PORT]/PATH`. Without a port, the number is 0.
std::optional<Endpoint> parse_server(Endpoint::Kind kind, std::string_view rest) {
  const std::size_t slash = rest.find('/', 2);
  if (rest.substr(0, 2) != "//" || slash == std::string_view::npos || slash + 1 == rest.size()) return std::nullopt;
  const auto [host, port] = split_number(rest.substr(2, slash - 2));
  if (host.find('@') != std::string::npos)
    throw UsageError("an address takes no user or password, since it is shown in logs; put them in the keys folder");
  if (host.empty() || port > kLargestPort) return std::nullopt;
  return Endpoint{kind, host, port.value_or(0), std::string(rest.substr(slash + 1))};
}

std::optional<Endpoint> parse_scheme(std::string_view scheme, std::string_view rest) {
  using Kind = Endpoint::Kind;
  if (scheme == "mqtt:") return parse_server(Kind::mqtt, rest);
  if (scheme == "influx:") return parse_server(Kind::influx, rest);
  if (rest.empty()) return std::nullopt;
  if (scheme == "file:") return Endpoint{Kind::file, std::string(rest)};
  if (scheme == "history:") return Endpoint{Kind::history, std::string(rest)};
  if (scheme == "sqlite:") return Endpoint{Kind::sqlite, std::string(rest)};
  if (scheme == "spool:") return Endpoint{Kind::spool, std::string(rest)};
  const auto [place, number] = split_number(rest.substr(scheme == "tcp:" && rest.substr(0, 2) == "//" ? 2 : 0));
  const bool has_port = number && *number <= kLargestPort;
  if (scheme == "listen:" && has_port) return Endpoint{Kind::listen, place.empty() ? "127.0.0.1" : place, *number};
  if (scheme == "tcp:" && has_port && !place.empty()) return Endpoint{Kind::tcp, place, *number};
  if (scheme == "serial:" && !place.empty()) return Endpoint{Kind::serial, place, number.value_or(115200)};
  if (scheme == "fd:" && number && place.empty()) return Endpoint{Kind::fd, "", *number};
  return std::nullopt;
}

}  // namespace

bool Endpoint::uses_tls() const {
  return is_ip() && (security == Security::tls || (security == Security::automatic && !is_loopback(place)));
}

Endpoint parse_endpoint(std::string_view text) {
  const std::string_view scheme = text.substr(0, text.find(':') + 1);
  std::optional<Endpoint> endpoint =
      text == "stdin" || text == "stdout" ? Endpoint{} : parse_scheme(scheme, text.substr(scheme.size()));
  if (!endpoint) {
    throw UsageError("'" + std::string(text) +
                     "' is not listen:[ADDRESS:]PORT, tcp:HOST:PORT, serial:DEVICE[:BAUD], mqtt://HOST[:PORT]/TOPIC, "
                     "influx://HOST[:PORT]/DATABASE, sqlite:PATH, history:PATH, file:PATH, fd:N, stdin or stdout");
  }
  endpoint->text = text;
  return *endpoint;
}

Endpoint::Security parse_security(std::string_view text) {
  if (text == "tls") return Endpoint::Security::tls;
  if (text == "unencrypted") return Endpoint::Security::unencrypted;
  throw UsageError("security is 'tls' or 'unencrypted'");
}

}  // namespace eplc::host

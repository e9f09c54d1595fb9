#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace eplc::host {

/// Where a link, a source or a sink is.
struct Endpoint {
  enum class Kind : std::uint8_t {
    listen,
    tcp,
    local_listen,
    local,
    serial,
    file,
    fd,
    standard,
    mqtt,
    influx,
    sqlite,
    history,
    spool
  };
  /// `automatic` is TLS unless the address is of loopback.
  enum class Security : std::uint8_t { automatic, tls, unencrypted };

  Kind kind = Kind::standard;
  /// A host or a path.
  std::string place;
  /// A port, a baud rate or a file descriptor.
  std::uint32_t number = 0;
  /// A topic or a database.
  std::string path;
  Security security = Security::automatic;
  /// As it was written.
  std::string text;

  bool is_ip() const { return kind == Kind::listen || kind == Kind::tcp || kind == Kind::mqtt || kind == Kind::influx; }
  bool is_store() const { return kind == Kind::sqlite || kind == Kind::history; }
  bool uses_tls() const;
};

/// The spellings are those of `kEndpointHelp`. A listener without an address binds loopback. Throws `UsageError`.
Endpoint parse_endpoint(std::string_view text);

/// `tls` or `unencrypted`. Throws `UsageError`.
Endpoint::Security parse_security(std::string_view text);

inline constexpr const char* kEndpointHelp = R"(An ENDPOINT is one of
  listen:[ADDRESS:]PORT         take TCP connections, on loopback unless there is an address
  tcp:HOST:PORT                 connect, and connect again whenever that fails
  serial:DEVICE[:BAUD]          a serial line, 8N1, by default at 115200 baud
  mqtt://HOST[:PORT]/TOPIC      an MQTT broker
  influx://HOST[:PORT]/DATABASE an InfluxDB server, for results
  sqlite:PATH                   an SQLite database, for results or for a table with @Load
  history:PATH                  a history, likewise
  spool:FOLDER                  the files that a Flink job reads, for the parcels of its ingress
  file:PATH, fd:N, stdin, stdout
)";

}  // namespace eplc::host

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/host/net/endpoint.h"
#include "runtime/host/net/tls.h"

namespace eplc::host {

/// A descriptor, with TLS on it or without. Failures throw `Error`. The process must ignore SIGPIPE.
class Stream {
 public:
  explicit Stream(File file) : file_(std::move(file)) {}
  Stream(File socket, const TlsContext& context, TlsSession::Role role, const std::string& host = "");

  const File& file() const { return file_; }
  /// The other end's authenticated name once `shake_hands` is through; empty without TLS, or if a `host` was named.
  const std::string& peer() const { return peer_; }

  Transfer shake_hands();
  Transfer read(std::uint8_t* bytes, std::size_t capacity);
  Transfer write(const std::uint8_t* bytes, std::size_t size);

  // For a descriptor that blocks. These throw `Disconnected` if the other end goes, or keeps them waiting too long.

  void await_handshake();
  void write_all(std::string_view text);
  /// Appends at least one byte; false at the end.
  bool read_some(std::string& text);

 private:
  File file_;
  std::optional<TlsSession> tls_;
  /// A server that is checked by its host need have no common name.
  bool is_checked_by_host_ = false;
  std::string peer_;
};

/// As a `server`: whoever has a certificate of the authority.
inline constexpr const char* kAnyNode = "*";

/// Connects, with TLS if the endpoint asks for it. The server's certificate must be for the node `server` or one of its
/// devices or, if that is empty, for the endpoint's host.
Stream dial(const Endpoint& endpoint, const Keys& keys, const std::string& server);

/// Whether `identity` is `NODE` or `NODE/DEVICE`.
bool is_of_node(std::string_view identity, std::string_view node);

}  // namespace eplc::host

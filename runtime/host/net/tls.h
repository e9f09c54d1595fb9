#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "runtime/host/link/file.h"

struct ssl_st;
struct ssl_ctx_st;

namespace eplc::host {

/// Who a program is, and the folder that proves it: `ca.pem`, `NAME.pem` and `NAME.key`.
struct Keys {
  std::string folder;
  /// `NODE`, or `NODE/DEVICE` in a fleet. It is the common name of the certificate.
  std::string name;

  std::string authority() const { return folder + "/ca.pem"; }
  std::string certificate() const { return folder + "/" + name + ".pem"; }
  std::string private_key() const { return folder + "/" + name + ".key"; }
  /// Throws `Error` if there is no folder, for the sake of `what`.
  void require(const std::string& what) const;
  /// The first line of a file in the folder, such as a password; empty if there is no such file.
  std::string secret(const std::string& file) const;
};

/// TLS 1.2 or later, in which both ends show a certificate of the folder's authority.
class TlsContext {
 public:
  /// A client of others' servers, such as InfluxDB, shows a certificate only if it has one.
  enum class Certificate : std::uint8_t { required, optional };

  /// Throws `Error` if a file is missing or unfit.
  explicit TlsContext(const Keys& keys, Certificate own = Certificate::required);

 private:
  friend class TlsSession;
  std::shared_ptr<ssl_ctx_st> context_;
};

/// What a read or write came to.
struct Transfer {
  enum class Then : std::uint8_t { go_on, await_input, await_room, ended };
  std::size_t bytes = 0;
  Then then = Then::go_on;
};

class TlsSession {
 public:
  enum class Role : std::uint8_t { server, client };

  /// A client that names a `host` accepts only a certificate for that host.
  TlsSession(const TlsContext& context, const File& socket, Role role, const std::string& host = "");

  /// Each throws `Disconnected` with the reason if TLS fails.
  Transfer shake_hands();
  Transfer read(std::uint8_t* bytes, std::size_t capacity);
  Transfer write(const std::uint8_t* bytes, std::size_t size);

  /// The common name in the other end's certificate, after the handshake.
  std::string peer() const;

 private:
  Transfer outcome(int result) const;

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
};

}  // namespace eplc::host

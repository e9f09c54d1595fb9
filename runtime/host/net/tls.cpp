#include "runtime/host/net/tls.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <utility>

#include "runtime/host/net/openssl.h"

namespace eplc::host {
namespace {

const OpenSsl& ssl() {
  static const OpenSsl library;
  return library;
}

/// Empty if OpenSSL has none, as when the other end has simply gone.
std::string take_reason() {
  const unsigned long code = ssl().ERR_get_error();
  const char* reason = ssl().ERR_reason_error_string(code);
  ssl().ERR_clear_error();
  if (code == 0) return "";
  // The highest bit marks an `errno`.
  return reason != nullptr ? reason : std::strerror(static_cast<int>(code & INT_MAX));
}

void require_loaded(int result, const std::string& path) {
  if (result != 1) throw Error("cannot use " + path + ": " + take_reason());
}

int at_most_int(std::size_t size) { return static_cast<int>(std::min<std::size_t>(size, INT_MAX)); }

}  // namespace

void Keys::require(const std::string& what) const {
  if (!folder.empty()) return;
  throw Error(what +
              " needs TLS: give --keys FOLDER, which `eplc ca` can make, or set its security to \"unencrypted\"");
}

std::string Keys::secret(const std::string& file) const {
  std::FILE* stream = folder.empty() ? nullptr : std::fopen((folder + "/" + file).c_str(), "re");
  if (stream == nullptr) return "";
  char line[4096];
  const bool has_line = std::fgets(line, sizeof line, stream) != nullptr;
  std::fclose(stream);
  return has_line ? std::string(line, std::strcspn(line, "\r\n")) : "";
}

TlsContext::TlsContext(const Keys& keys, Certificate own)
    : context_(ssl().SSL_CTX_new(ssl().TLS_method()), ssl().SSL_CTX_free) {
  ssl_ctx_st* context = context_.get();
  if (context == nullptr) throw Error("cannot set up TLS: " + take_reason());
  ssl().SSL_CTX_ctrl(context, OpenSsl::kSetLowestVersion, OpenSsl::kTls12, nullptr);
  ssl().SSL_CTX_ctrl(context, OpenSsl::kSetMode, OpenSsl::kModes, nullptr);
  ssl().SSL_CTX_set_num_tickets(context, 0);
  ssl().SSL_CTX_set_verify(context, OpenSsl::kRequirePeer, nullptr);
  require_loaded(ssl().SSL_CTX_load_verify_file(context, keys.authority().c_str()), keys.authority());
  if (own == Certificate::optional && access(keys.certificate().c_str(), F_OK) != 0) return;
  require_loaded(ssl().SSL_CTX_use_certificate_chain_file(context, keys.certificate().c_str()), keys.certificate());
  require_loaded(ssl().SSL_CTX_use_PrivateKey_file(context, keys.private_key().c_str(), OpenSsl::kPem),
                 keys.private_key());
}

TlsSession::TlsSession(const TlsContext& context, const File& socket, Role role, const std::string& host)
    : session_(ssl().SSL_new(context.context_.get()), ssl().SSL_free) {
  if (!session_ || ssl().SSL_set_fd(session_.get(), socket.descriptor()) != 1 ||
      (!host.empty() && ssl().SSL_set1_host(session_.get(), host.c_str()) != 1)) {
    throw Error("cannot set up TLS: " + take_reason());
  }
  if (!host.empty()) ssl().SSL_ctrl(session_.get(), OpenSsl::kSetHostName, 0, const_cast<char*>(host.c_str()));
  (role == Role::server ? ssl().SSL_set_accept_state : ssl().SSL_set_connect_state)(session_.get());
}

Transfer TlsSession::shake_hands() { return outcome(ssl().SSL_do_handshake(session_.get())); }

Transfer TlsSession::read(std::uint8_t* bytes, std::size_t capacity) {
  return outcome(ssl().SSL_read(session_.get(), bytes, at_most_int(capacity)));
}

Transfer TlsSession::write(const std::uint8_t* bytes, std::size_t size) {
  return outcome(ssl().SSL_write(session_.get(), bytes, at_most_int(size)));
}

std::string TlsSession::peer() const {
  char name[256];
  const X509_name_st* subject = ssl().X509_get_subject_name(ssl().SSL_get0_peer_certificate(session_.get()));
  const int size = ssl().X509_NAME_get_text_by_NID(subject, OpenSsl::kCommonName, name, sizeof name);
  if (size <= 0) throw Disconnected("TLS failed: the certificate has no common name");
  return {name, static_cast<std::size_t>(size)};
}

Transfer TlsSession::outcome(int result) const {
  if (result > 0) return {static_cast<std::size_t>(result)};
  const int error = ssl().SSL_get_error(session_.get(), result);
  if (error == OpenSsl::kWantsToRead) return {0, Transfer::Then::await_input};
  if (error == OpenSsl::kWantsToWrite) return {0, Transfer::Then::await_room};
  // Our protocols mark their own ends, so a missing close_notify cuts nothing unseen.
  const std::string reason = take_reason();
  if (reason.empty() || reason == "unexpected eof while reading") return {0, Transfer::Then::ended};
  throw Disconnected("TLS failed: " + reason);
}

}  // namespace eplc::host

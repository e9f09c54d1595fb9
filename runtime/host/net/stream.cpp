#include "runtime/host/net/stream.h"

#include <unistd.h>

#include <cerrno>

#include "runtime/host/net/socket.h"

namespace eplc::host {
namespace {

using Then = Transfer::Then;

/// A pseudo-terminal whose other end has closed gives EIO.
Transfer transfer_of(ssize_t result, Then if_blocked, const File& file) {
  if (result > 0) return {static_cast<std::size_t>(result)};
  if (result == 0 || errno == EPIPE || errno == ECONNRESET || errno == EIO) return {0, Then::ended};
  if (errno == EINTR) return {};
  if (errno == EAGAIN) return {0, if_blocked};
  throw_system_error("cannot use " + file.name());
}

std::size_t moved_by(Transfer transfer, const File& file) {
  if (transfer.then == Then::go_on) return transfer.bytes;
  throw Disconnected(file.name() +
                     (transfer.then == Then::ended ? " was closed by its other end" : " does not answer"));
}

}  // namespace

Stream::Stream(File socket, const TlsContext& context, TlsSession::Role role, const std::string& host)
    : file_(std::move(socket)), tls_(std::in_place, context, file_, role, host), is_checked_by_host_(!host.empty()) {}

Transfer Stream::shake_hands() {
  if (!tls_) return {};
  const Transfer transfer = tls_->shake_hands();
  if (transfer.then == Then::go_on && !is_checked_by_host_) peer_ = tls_->peer();
  return transfer;
}

Transfer Stream::read(std::uint8_t* bytes, std::size_t capacity) {
  if (tls_) return tls_->read(bytes, capacity);
  return transfer_of(::read(file_.descriptor(), bytes, capacity), Then::await_input, file_);
}

Transfer Stream::write(const std::uint8_t* bytes, std::size_t size) {
  if (tls_) return tls_->write(bytes, size);
  return transfer_of(::write(file_.descriptor(), bytes, size), Then::await_room, file_);
}

void Stream::await_handshake() { moved_by(shake_hands(), file_); }

void Stream::write_all(std::string_view text) {
  while (!text.empty()) text.remove_prefix(moved_by(write(bytes_of(text).data, text.size()), file_));
}

bool Stream::read_some(std::string& text) {
  std::uint8_t bytes[1 << 14];
  for (;;) {
    const Transfer transfer = read(bytes, sizeof bytes);
    if (transfer.then == Then::ended) return false;
    text.append(reinterpret_cast<const char*>(bytes), moved_by(transfer, file_));
    if (transfer.bytes > 0) return true;
  }
}

Stream dial(const Endpoint& endpoint, const Keys& keys, const std::string& server) {
  if (!endpoint.uses_tls()) return Stream(connect_to(endpoint));
  keys.require(endpoint.text);
  File socket = connect_to(endpoint);
  const TlsContext context(keys,
                           server.empty() ? TlsContext::Certificate::optional : TlsContext::Certificate::required);
  Stream stream(std::move(socket), context, TlsSession::Role::client, server.empty() ? endpoint.place : "");
  stream.await_handshake();
  if (!server.empty() && server != kAnyNode && !is_of_node(stream.peer(), server))
    throw Disconnected(endpoint.text + " has the certificate of '" + stream.peer() + "', not of " + server);
  return stream;
}

bool is_of_node(std::string_view identity, std::string_view node) {
  return identity.substr(0, identity.find('/')) == node;
}

}  // namespace eplc::host

#include "runtime/host/net/port.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "runtime/host/net/socket.h"

namespace eplc::host {
namespace {

constexpr std::size_t kReadBytes = 1 << 17;
constexpr core::Time kHandshakeMs = 10'000;

File open_once(const Endpoint& endpoint, Direction direction) {
  const bool in = direction == Direction::in;
  if (endpoint.kind == Endpoint::Kind::fd) return {static_cast<int>(endpoint.number), endpoint.text};
  if (endpoint.kind == Endpoint::Kind::standard) return {dup(in ? STDIN_FILENO : STDOUT_FILENO), endpoint.text};
  return {open(endpoint.place.c_str(), O_CLOEXEC | (in ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC), 0666),
          endpoint.place};
}

}  // namespace

Connection::Connection(Port& port, Stream stream)
    : port_(port), stream_(std::move(stream)), watch_(port.loop_, stream_.file().descriptor(), [this] { serve(); }) {
  const int access = fcntl(stream_.file().descriptor(), F_GETFL) & O_ACCMODE;
  reads_ = access != O_WRONLY;
  writes_ = access != O_RDONLY;
  // The flag would stay on a terminal or pipe that others share; one read after each wake-up does not block anyway.
  if (port.endpoint_.kind != Endpoint::Kind::standard) set_nonblocking(stream_.file());
}

template <class Io>
Transfer Connection::attempt(Io io) {
  try {
    const Transfer transfer = io();
    wants_room_ = transfer.then == Transfer::Then::await_room;
    return transfer;
  } catch (const Error& error) {
    close(error.what());
    return {0, Transfer::Then::ended};
  }
}

void Connection::serve() {
  if (!conversation_) return begin();
  if (reads_ && !paused_ && !port_.paused_) read();
  flush();
}

void Connection::begin() {
  const Transfer::Then then = attempt([&] { return stream_.shake_hands(); }).then;
  if (then == Transfer::Then::ended) return close();
  if (then == Transfer::Then::go_on) conversation_ = port_.greet_(*this);
  watch();
}

/// The buffer holds more than a TLS record, so nothing stays hidden from epoll.
void Connection::read() {
  std::uint8_t bytes[kReadBytes];
  const Transfer transfer = attempt([&] { return stream_.read(bytes, sizeof bytes); });
  if (transfer.bytes > 0) {
    port_.backoff_.succeed();
    conversation_->hear({bytes, static_cast<std::uint32_t>(transfer.bytes)});
  }
  if (transfer.then != Transfer::Then::ended || closed_) return;
  conversation_->hear_end();
  close();
}

void Connection::flush() {
  while (!closed_ && writes_ && backlog() > 0) {
    const Transfer transfer = attempt([&] { return stream_.write(out_.data() + written_, backlog()); });
    written_ += transfer.bytes;
    if (transfer.then == Transfer::Then::ended) close();
    if (transfer.then != Transfer::Then::go_on) break;
  }
  if (2 * written_ >= out_.size() || !writes_) {
    out_.erase(out_.begin(), writes_ ? out_.begin() + written_ : out_.end());
    written_ = 0;
  }
  if (closing_ && backlog() == 0) close();
  watch();
}

void Connection::watch() {
  const bool listens = !conversation_ || (reads_ && !paused_ && !port_.paused_);
  watch_.want(!closed_ && listens, !closed_ && (wants_room_ || backlog() > 0));
}

void Connection::pause_reading(bool paused) {
  paused_ = paused;
  watch();
}

void Connection::close(const std::string& reason) {
  if (std::exchange(closed_, true)) return;
  if (!reason.empty()) port_.complaint_.make(port_.endpoint_.text + ": " + reason);
  port_.closed_.push_back(place_);
  watch();
  Loop::ring(port_.loop_.bell()->descriptor());
}

void Connection::close_when_written() {
  closing_ = true;
  flush();
}

Port::Port(Loop& loop, Endpoint endpoint, Keys keys, std::string server, Direction direction, Greet greet)
    : loop_(loop),
      endpoint_(std::move(endpoint)),
      keys_(std::move(keys)),
      server_(std::move(server)),
      greet_(std::move(greet)) {
  if (endpoint_.uses_tls()) {
    keys_.require(endpoint_.text);
    tls_.emplace(keys_);
  }
  if (endpoint_.kind == Endpoint::Kind::listen || endpoint_.kind == Endpoint::Kind::local_listen) listen();
  if (opens_once()) add(Stream(open_once(endpoint_, direction)));
}

bool Port::opens_once() const {
  using Kind = Endpoint::Kind;
  return endpoint_.kind == Kind::file || endpoint_.kind == Kind::fd || endpoint_.kind == Kind::standard;
}

void Port::listen() {
  listener_ = listen_on(endpoint_);
  set_nonblocking(listener_);
  listener_watch_.emplace(loop_, listener_.descriptor(), [this] { accept(); });
  if (endpoint_.is_ip()) std::fprintf(stderr, "listening on %s:%u\n", endpoint_.place.c_str(), port_of(listener_));
}

/// Out of descriptors, it rests until the next sweep.
void Port::accept() {
  try {
    for (File socket; (socket = accept_from(listener_)).is_open();)
      add(tls_ ? Stream(std::move(socket), *tls_, TlsSession::Role::server) : Stream(std::move(socket)));
    if (!tls_) return;
  } catch (const Error& error) {
    complaint_.make(error.what());
    listener_watch_->want(false, false);
  }
  sweep_at_ = core::earliest(sweep_at_, steady_now() + 1000);
}

void Port::add(Stream stream) {
  Connection& connection = connections_.emplace_back(*this, std::move(stream));
  connection.place_ = std::prev(connections_.end());
  connection.begin();
}

core::Time Port::tend(core::Time now) {
  if (!closed_.empty()) backoff_.fail(now);
  for (const auto place : std::exchange(closed_, {})) connections_.erase(place);
  if (listener_.is_open()) return watch_listener(now);
  return opens_once() || !connections_.empty() ? core::kNever : redial(now);
}

void Port::expect_absence() {
  expects_absence_ = true;
  backoff_ = {2, 50};
}

core::Time Port::redial(core::Time now) {
  if (rests_ && !dialling_.valid()) {
    backoff_.succeed();
    return core::kNever;
  }
  if (!dialling_.valid() && now >= backoff_.due()) {
    dialling_ = loop_.errand([endpoint = endpoint_, keys = keys_, server = server_] {
      return endpoint.kind == Endpoint::Kind::serial ? Stream(open_serial(endpoint)) : dial(endpoint, keys, server);
    });
  }
  if (!is_ready(dialling_)) return dialling_.valid() ? core::kNever : backoff_.due();
  try {
    add(dialling_.get());
    complaint_.withdraw("connected to " + endpoint_.text);
    return now;
  } catch (const Error& error) {
    const bool has_answered = dynamic_cast<const Disconnected*>(&error) != nullptr;
    if (has_answered || !expects_absence_) complaint_.make(error.what() + std::string("; trying again"));
    backoff_.fail(now);
    return backoff_.due();
  }
}

core::Time Port::watch_listener(core::Time now) {
  if (now < sweep_at_) return sweep_at_;
  sweep_at_ = core::kNever;
  listener_watch_->want(true, false);
  for (Connection& connection : connections_) {
    if (connection.conversation_) continue;
    if (now - connection.opened_at_ > kHandshakeMs) connection.close("a peer did not finish its TLS handshake");
    sweep_at_ = now + 1000;
  }
  return sweep_at_;
}

void Port::pause_reading(bool paused) {
  if (std::exchange(paused_, paused) == paused) return;
  for (Connection& connection : connections_) connection.watch();
}

}  // namespace eplc::host

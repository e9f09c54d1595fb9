#pragma once

#include <functional>
#include <future>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "runtime/host/net/log.h"
#include "runtime/host/net/loop.h"
#include "runtime/host/net/stream.h"

namespace eplc::host {

/// What is said on one connection. It is destroyed when that ends.
class Conversation {
 public:
  virtual ~Conversation() = default;
  virtual void hear(ByteView bytes) = 0;
  /// The other end has said all.
  virtual void hear_end() {}
};

class Port;

/// A stream on the loop, with what waits to be written to it.
class Connection {
 public:
  Connection(Port& port, Stream stream);

  /// Empty unless it is authenticated.
  const std::string& peer() const { return stream_.peer(); }
  const File& file() const { return stream_.file(); }
  bool is_two_way() const { return reads_ && writes_; }

  /// Bytes that are appended go with the next `flush`.
  Bytes& out() { return out_; }
  std::size_t backlog() const { return out_.size() - written_; }
  void flush();

  void pause_reading(bool paused);
  /// The conversation ends after the current call. A `reason` is logged.
  void close(const std::string& reason = "");
  void close_when_written();

 private:
  friend class Port;
  void serve();
  void begin();
  void read();
  void watch();
  template <class Io>
  Transfer attempt(Io io);

  Port& port_;
  Stream stream_;
  Loop::Watch watch_;
  std::list<Connection>::iterator place_;
  Bytes out_;
  std::size_t written_ = 0;
  core::Time opened_at_ = steady_now();
  bool reads_ = false;
  bool writes_ = false;
  bool wants_room_ = false;
  bool paused_ = false;
  bool closing_ = false;
  bool closed_ = false;
  /// Null during the handshake. Last, since its destructor may use the rest.
  std::unique_ptr<Conversation> conversation_;
};

enum class Direction : std::uint8_t { in, out };

/// The connections of an endpoint: those that a listener takes, or the one that is dialled or opened, again and again.
class Port {
 public:
  using Greet = std::function<std::unique_ptr<Conversation>(Connection&)>;

  /// `server` is as for `dial`. `direction` says how a file is opened. Throws `Error` if the endpoint can never work.
  Port(Loop& loop, Endpoint endpoint, Keys keys, std::string server, Direction direction, Greet greet);
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;

  /// Clears away closed connections and opens new ones. Returns when to call it next.
  core::Time tend(core::Time now);

  /// Input can come: it listens, or is connected.
  bool is_up() const { return listener_.is_open() || !connections_.empty(); }
  /// A file or descriptor has ended, and no other will come.
  bool is_exhausted() const { return opens_once() && connections_.empty(); }

  void pause_reading(bool paused);
  /// It is usual that nobody listens at the other end: that is not logged, and it tries again soon.
  void expect_absence();
  /// It keeps the connection that it has, and makes no other.
  void rest(bool rests) { rests_ = rests; }

 private:
  friend class Connection;
  bool opens_once() const;
  void listen();
  void accept();
  void add(Stream stream);
  core::Time redial(core::Time now);
  core::Time watch_listener(core::Time now);

  Loop& loop_;
  const Endpoint endpoint_;
  const Keys keys_;
  const std::string server_;
  const Greet greet_;
  std::optional<TlsContext> tls_;
  File listener_;
  std::optional<Loop::Watch> listener_watch_;
  std::future<Stream> dialling_;
  Backoff backoff_;
  Complaint complaint_;
  bool paused_ = false;
  bool expects_absence_ = false;
  bool rests_ = false;
  /// When handshakes are next checked for their age.
  core::Time sweep_at_ = core::kNever;
  std::vector<std::list<Connection>::iterator> closed_;
  std::list<Connection> connections_;
};

}  // namespace eplc::host

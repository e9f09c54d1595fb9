#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/host/live/message_map.h"
#include "runtime/host/net/loop.h"
#include "runtime/host/net/tls.h"

namespace eplc::host {

/// Takes the messages of one connection, or of one subscription.
using MessageTaker = std::function<void(const Message&)>;

/// Brings messages from outside.
class Feed {
 public:
  virtual ~Feed() = default;

  virtual core::Time tend(core::Time now, bool paused) = 0;
  /// All that it has brought is safe.
  virtual void acknowledge() {}
  /// Rows may be waiting elsewhere, so that silence says nothing about the time.
  virtual bool is_cut_off() const { return false; }
  virtual bool is_exhausted() const { return false; }
};

/// Lines from a stream. Each connection gets a taker of its own.
std::unique_ptr<Feed> open_line_feed(Loop& loop, const Endpoint& endpoint, const Keys& keys,
                                     std::function<MessageTaker()> make_taker);

struct Subscription {
  std::string filter;
  MessageTaker take;
};

/// What tells a broker's message from one that it sends again because our acknowledgement was lost.
class Redeliveries {
 public:
  virtual ~Redeliveries() = default;
  /// Remembers it. False if it was among the latest.
  virtual bool is_new(std::uint64_t fingerprint) = 0;
  /// The broker has lost its session, and numbers its messages afresh.
  virtual void forget() = 0;
};

/// The topics of one broker, on one connection, so that their messages keep their order.
std::unique_ptr<Feed> open_mqtt_feed(Loop& loop, const Endpoint& broker, const Keys& keys,
                                     std::vector<Subscription> subscriptions, Redeliveries& redeliveries);

}  // namespace eplc::host

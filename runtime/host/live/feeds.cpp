#include "runtime/host/live/feeds.h"

#include <unistd.h>

#include "runtime/host/checksum.h"
#include "runtime/host/live/mqtt_session.h"
#include "runtime/host/net/port.h"

namespace eplc::host {
namespace {

constexpr std::size_t kLongestLine = 1 << 20;

std::uint32_t checksum_of(std::uint32_t before, std::string_view text) {
  return crc32c(before, bytes_of(text).data, text.size());
}

class Lines final : public Conversation {
 public:
  Lines(const std::string& peer, bool is_whole_at_end, MessageTaker take)
      : device_(peer.substr(std::min(peer.find('/'), peer.size() - 1) + 1)),
        is_whole_at_end_(is_whole_at_end),
        take_(std::move(take)) {}

  void hear(ByteView bytes) override {
    for (std::string_view rest = text_in(bytes); !rest.empty();) {
      const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
      if (line_.size() <= kLongestLine) line_.append(rest.substr(0, end));
      if (end == rest.size()) return;
      pass_on();
      rest.remove_prefix(end + 1);
    }
  }

  /// A connection may break in the middle of a number, but not after an object's last brace.
  void hear_end() override {
    if (is_whole_at_end_ || (!line_.empty() && line_.back() == '}')) return pass_on();
    if (!line_.empty()) take_({"", "", device_, "the connection ended within a line"});
  }

 private:
  void pass_on() {
    take_({line_, "", device_, line_.size() > kLongestLine ? "a line is longer than 1 MiB" : nullptr});
    line_.clear();
  }

  const std::string device_;
  const bool is_whole_at_end_;
  const MessageTaker take_;
  std::string line_;
};

class LineFeed final : public Feed {
 public:
  LineFeed(Loop& loop, const Endpoint& endpoint, const Keys& keys, std::function<MessageTaker()> make_taker)
      : port_(loop, endpoint, keys, "", Direction::in,
              [is_whole = !endpoint.is_ip() && endpoint.kind != Endpoint::Kind::serial,
               make_taker = std::move(make_taker)](Connection& connection) {
                return std::make_unique<Lines>(connection.peer(), is_whole, make_taker());
              }) {}

  core::Time tend(core::Time now, bool paused) override {
    port_.pause_reading(paused);
    return port_.tend(now);
  }
  bool is_exhausted() const override { return port_.is_exhausted(); }

 private:
  Port port_;
};

/// The same on each start, so that the broker keeps its messages meanwhile; and another for another job or machine.
std::string client_id(const Keys& keys, const std::vector<Subscription>& subscriptions) {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  std::uint32_t checksum = checksum_of(checksum_of(0, host), keys.name);
  for (const Subscription& subscription : subscriptions) checksum = checksum_of(checksum, subscription.filter);
  return "eplc" + std::to_string(checksum);
}

class MqttFeed final : public Feed, MqttSession::Listener {
 public:
  MqttFeed(Loop& loop, const Endpoint& broker, const Keys& keys, std::vector<Subscription> subscriptions,
           Redeliveries& redeliveries)
      : subscriptions_(std::move(subscriptions)),
        redeliveries_(redeliveries),
        session_(loop, broker, keys, client_id(keys, subscriptions_), *this) {}

  core::Time tend(core::Time now, bool paused) override {
    session_.pause_reading(paused);
    return session_.tend(now);
  }
  void acknowledge() override { session_.flush(); }
  bool is_cut_off() const override { return !session_.is_up(); }

 private:
  void on_connect(MqttClient& client) override {
    if (!client.is_resumed()) redeliveries_.forget();
    for (const Subscription& subscription : subscriptions_) client.subscribe(subscription.filter, 1);
  }

  void on_message(const MqttMessage& message) override {
    const std::uint64_t fingerprint =
        std::uint64_t{checksum_of(checksum_of(0, message.topic), message.payload)} << 16 | message.id;
    if (message.id != 0 && !redeliveries_.is_new(fingerprint)) return;
    for (const Subscription& subscription : subscriptions_) {
      if (topic_matches(subscription.filter, message.topic)) subscription.take({message.payload, message.topic, ""});
    }
  }

  const std::vector<Subscription> subscriptions_;
  Redeliveries& redeliveries_;
  MqttSession session_;
};

}  // namespace

std::unique_ptr<Feed> open_line_feed(Loop& loop, const Endpoint& endpoint, const Keys& keys,
                                     std::function<MessageTaker()> make_taker) {
  return std::make_unique<LineFeed>(loop, endpoint, keys, std::move(make_taker));
}

std::unique_ptr<Feed> open_mqtt_feed(Loop& loop, const Endpoint& broker, const Keys& keys,
                                     std::vector<Subscription> subscriptions, Redeliveries& redeliveries) {
  return std::make_unique<MqttFeed>(loop, broker, keys, std::move(subscriptions), redeliveries);
}

}  // namespace eplc::host

#include "runtime/host/live/mqtt_client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "runtime/host/event.h"
#include "runtime/host/live/mosquitto.h"
#include "runtime/host/net/socket.h"

namespace eplc::host {
namespace {

constexpr int kKeepAliveS = 60;
constexpr std::size_t kMessagesAtOnce = 1024;

const Mosquitto& mqtt() {
  static const Mosquitto library;
  return library;
}

}  // namespace

void require_mqtt(const Endpoint& broker, const Keys& keys) {
  mqtt();
  if (!broker.uses_tls()) return;
  keys.require(broker.text);
  const TlsContext usable(keys);
}

bool topic_matches(const std::string& filter, const std::string& topic) {
  bool matches = false;
  mqtt().mosquitto_topic_matches_sub(filter.c_str(), topic.c_str(), &matches);
  return matches;
}

MqttClient::MqttClient(const Endpoint& broker, const Keys& keys, const std::string& id)
    : name_(broker.text),
      client_(mqtt().mosquitto_new(id.empty() ? nullptr : id.c_str(), id.empty(), this), mqtt().mosquitto_destroy) {
  if (!client_) throw_system_error("cannot set up " + name_);
  set_up(broker, keys);
  const int port = broker.number != 0 ? static_cast<int>(broker.number) : broker.uses_tls() ? 8883 : 1883;
  check(mqtt().mosquitto_connect(client_.get(), broker.place.c_str(), port, kKeepAliveS));
  const int on = 1;
  setsockopt(descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  while (!connack_) exchange();
}

/// Told that it is threaded, the library only queues what it has to send.
void MqttClient::set_up(const Endpoint& broker, const Keys& keys) {
  mosquitto* client = client_.get();
  mqtt().mosquitto_threaded_set(client, true);
  if (broker.uses_tls())
    check(mqtt().mosquitto_tls_set(client, keys.authority().c_str(), nullptr, keys.certificate().c_str(),
                                   keys.private_key().c_str(), nullptr));
  if (const std::string login = keys.secret("mqtt.auth"); !login.empty()) {
    const std::size_t colon = login.find(':');
    check(mqtt().mosquitto_username_pw_set(client, login.substr(0, colon).c_str(),
                                           colon == std::string::npos ? nullptr : &login[colon + 1]));
  }
  mqtt().mosquitto_connect_with_flags_callback_set(client,
                                                   [](mosquitto* /*client*/, void* self, int result, int flags) {
                                                     static_cast<MqttClient*>(self)->connack_ = result;
                                                     static_cast<MqttClient*>(self)->is_resumed_ = (flags & 1) != 0;
                                                   });
  mqtt().mosquitto_publish_callback_set(
      client, [](mosquitto* /*client*/, void* self, int /*id*/) { --static_cast<MqttClient*>(self)->unconfirmed_; });
  mqtt().mosquitto_message_callback_set(client, [](mosquitto* /*client*/, void* self, const mosquitto_message* theirs) {
    const auto message = load<Mosquitto::Message>(theirs);
    if (message.retained) return;
    const std::string_view payload(static_cast<const char*>(message.payload), static_cast<std::size_t>(message.size));
    static_cast<MqttClient*>(self)->inbox_.push_back(
        {message.topic, std::string(payload), message.qos > 0 ? message.id : 0});
  });
}

void MqttClient::check(int result) const {
  if (connack_.value_or(0) != 0) throw Disconnected(name_ + ": " + mqtt().mosquitto_connack_string(*connack_));
  if (result != 0) throw Disconnected(name_ + ": " + mqtt().mosquitto_strerror(result));
}

int MqttClient::descriptor() const { return mqtt().mosquitto_socket(client_.get()); }

void MqttClient::subscribe(const std::string& filter, int qos) {
  check(mqtt().mosquitto_subscribe(client_.get(), nullptr, filter.c_str(), qos));
}

void MqttClient::publish(const std::string& topic, ByteView payload, int qos) {
  ++unconfirmed_;
  check(mqtt().mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(payload.size), payload.data,
                                 qos, false));
}

bool MqttClient::await(bool room, int milliseconds) const {
  pollfd socket{descriptor(), static_cast<short>(POLLIN | (room ? POLLOUT : 0)), 0};
  return poll(&socket, 1, milliseconds) != 0;
}

void MqttClient::exchange() {
  if (!await(!write(), 1000 * kSocketPatienceS)) throw Disconnected(name_ + " does not answer");
  check(mqtt().mosquitto_loop_read(client_.get(), 1));
}

void MqttClient::await_confirmation() {
  while (unconfirmed_ > 0) exchange();
}

/// What came before a failure was not acknowledged, so the broker sends it again.
std::vector<MqttMessage> MqttClient::read() {
  for (std::size_t i = 0; i < kMessagesAtOnce && await(false, 0); ++i)
    check(mqtt().mosquitto_loop_read(client_.get(), 1));
  return std::exchange(inbox_, {});
}

bool MqttClient::write() {
  check(mqtt().mosquitto_loop_misc(client_.get()));
  check(mqtt().mosquitto_loop_write(client_.get(), 1));
  return !mqtt().mosquitto_want_write(client_.get());
}

}  // namespace eplc::host

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/net/endpoint.h"
#include "runtime/host/net/tls.h"

struct mosquitto;

namespace eplc::host {

struct MqttMessage {
  std::string topic;
  std::string payload;
  /// The broker's number for a message that it will send again unless it is acknowledged; otherwise 0.
  int id = 0;
};

/// Throws `Error` now for what would make every connection fail.
void require_mqtt(const Endpoint& broker, const Keys& keys);

bool topic_matches(const std::string& filter, const std::string& topic);

/// One connection to a broker. Nothing is sent, not even an acknowledgement, until `write`. Failures throw
/// `Disconnected`.
class MqttClient {
 public:
  /// Waits until the broker has accepted it. With an `id`, the broker keeps its messages while it is away.
  MqttClient(const Endpoint& broker, const Keys& keys, const std::string& id);
  MqttClient(const MqttClient&) = delete;
  MqttClient& operator=(const MqttClient&) = delete;

  /// The broker had kept its session.
  bool is_resumed() const { return is_resumed_; }
  int descriptor() const;

  void subscribe(const std::string& filter, int qos);
  void publish(const std::string& topic, ByteView payload, int qos);
  /// Waits until the broker has all that was published.
  void await_confirmation();

  /// Takes what has come, without waiting. Retained messages are old, and are left out.
  std::vector<MqttMessage> read();
  bool has_read_ahead() const { return !inbox_.empty(); }
  /// Also keeps the connection alive. False if some is left for when there is room.
  bool write();

 private:
  void check(int result) const;
  bool await(bool room, int milliseconds) const;
  void exchange();
  void set_up(const Endpoint& broker, const Keys& keys);

  const std::string name_;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
  std::optional<int> connack_;
  bool is_resumed_ = false;
  std::size_t unconfirmed_ = 0;
  std::vector<MqttMessage> inbox_;
};

}  // namespace eplc::host

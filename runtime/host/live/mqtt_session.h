#pragma once

#include <future>
#include <memory>
#include <optional>

#include "runtime/host/live/mqtt_client.h"
#include "runtime/host/net/log.h"
#include "runtime/host/net/loop.h"

namespace eplc::host {

/// A broker on the loop: it connects, and connects again.
class MqttSession {
 public:
  struct Listener {
    virtual ~Listener() = default;
    /// This is the time to subscribe.
    virtual void on_connect(MqttClient& client) = 0;
    virtual void on_message(const MqttMessage& message) = 0;
    virtual void on_disconnect() {}
  };

  MqttSession(Loop& loop, Endpoint broker, Keys keys, std::string id, Listener& listener);

  bool is_up() const { return client_ != nullptr; }
  core::Time tend(core::Time now);

  /// At most once; it is lost if the session is down.
  void publish(const std::string& topic, ByteView payload);
  /// Bytes that were published since all was last written.
  std::size_t backlog() const { return backlog_; }
  /// Sends what was published, and acknowledges what was heard.
  void flush();
  void pause_reading(bool paused);

 private:
  void serve();
  void watch();
  template <class Use>
  void attempt(Use use);

  Loop& loop_;
  const Endpoint broker_;
  const Keys keys_;
  const std::string id_;
  Listener& listener_;
  std::future<std::unique_ptr<MqttClient>> dialling_;
  std::unique_ptr<MqttClient> client_;
  std::optional<Loop::Watch> watch_;
  Backoff backoff_;
  Complaint complaint_;
  std::size_t backlog_ = 0;
  bool wants_room_ = false;
  bool paused_ = false;
  bool failed_ = false;
};

}  // namespace eplc::host

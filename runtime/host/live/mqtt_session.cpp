#include "runtime/host/live/mqtt_session.h"

namespace eplc::host {
namespace {

/// The library pings when it is written to.
constexpr core::Time kPingMs = 5000;

}  // namespace

MqttSession::MqttSession(Loop& loop, Endpoint broker, Keys keys, std::string id, Listener& listener)
    : loop_(loop), broker_(std::move(broker)), keys_(std::move(keys)), id_(std::move(id)), listener_(listener) {
  require_mqtt(broker_, keys_);
}

/// The library closes its socket when it fails, so the watch goes at once, before the number is used again.
template <class Use>
void MqttSession::attempt(Use use) {
  if (failed_) return;
  try {
    use();
  } catch (const Disconnected& error) {
    complaint_.make(error.what() + std::string("; trying again"));
    watch_.reset();
    failed_ = true;
    Loop::ring(loop_.bell()->descriptor());
  }
}

core::Time MqttSession::tend(core::Time now) {
  if (std::exchange(failed_, false)) {
    if (std::exchange(client_, nullptr)) listener_.on_disconnect();
    backoff_.fail(now);
  }
  if (client_) return now + kPingMs;
  if (!dialling_.valid() && now >= backoff_.due())
    dialling_ = loop_.errand(
        [broker = broker_, keys = keys_, id = id_] { return std::make_unique<MqttClient>(broker, keys, id); });
  if (!is_ready(dialling_)) return dialling_.valid() ? core::kNever : backoff_.due();
  attempt([&] {
    client_ = dialling_.get();
    complaint_.withdraw("connected to " + broker_.text);
    backlog_ = 0;
    watch_.emplace(loop_, client_->descriptor(), [this] { serve(); });
    listener_.on_connect(*client_);
  });
  serve();
  return now;
}

/// Room to write only ends the loop's wait, since the owner says when acknowledgements may go.
void MqttSession::serve() {
  std::vector<MqttMessage> messages;
  if (!paused_ || (client_ && client_->has_read_ahead())) attempt([&] { messages = client_->read(); });
  if (!messages.empty()) backoff_.succeed();
  wants_room_ = false;
  watch();
  for (const MqttMessage& message : messages) listener_.on_message(message);
}

void MqttSession::publish(const std::string& topic, ByteView payload) {
  if (client_) attempt([&] { client_->publish(topic, payload, 0); });
  backlog_ += payload.size;
}

void MqttSession::flush() {
  if (client_) attempt([&] { wants_room_ = !client_->write(); });
  if (!wants_room_) backlog_ = 0;
  watch();
}

void MqttSession::pause_reading(bool paused) {
  paused_ = paused;
  watch();
}

void MqttSession::watch() {
  if (watch_) watch_->want(!paused_, wants_room_);
}

}  // namespace eplc::host

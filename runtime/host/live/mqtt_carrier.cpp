#include "runtime/host/live/mqtt_carrier.h"

#include <map>

#include "runtime/host/live/mqtt_session.h"

namespace eplc::host {
namespace {

class MqttPeer final : public Peer {
 public:
  MqttPeer(MqttSession& session, std::string topic, std::string identity, Complaint& complaint)
      : session_(session), topic_(std::move(topic)), identity_(std::move(identity)), complaint_(complaint) {}

  const std::string& identity() const override { return identity_; }
  void send(const Packet& packet) override { send_bare(bytes_of(packet_bytes(packet))); }
  void send_bare(ByteView frame) override { session_.publish(topic_, frame); }
  void flush() override { session_.flush(); }
  std::size_t backlog() const override { return session_.backlog(); }
  void refuse(const std::string& reason) override { complaint_.make(reason); }

 private:
  MqttSession& session_;
  const std::string topic_;
  const std::string identity_;
  Complaint& complaint_;
};

/// Its messages go at most once: a broker's acknowledgement is not delivery, and the link has its own.
class MqttCarrier final : public Carrier, MqttSession::Listener {
 public:
  MqttCarrier(Loop& loop, const CarrierOptions& options, PeerListener& listener)
      : options_(options),
        sends_(options.direction == Direction::out),
        listener_(listener),
        session_(loop, options.endpoint, options.keys, "", *this) {}

  core::Time tend(core::Time now) override {
    const core::Time deadline = session_.tend(now);
    session_.flush();
    return deadline;
  }

 private:
  std::string topic(bool up, const std::string& sender) const {
    return options_.endpoint.path + (up ? "/up/" : "/down/") + sender;
  }

  Peer& peer_of(const std::string& sender) {
    const auto [known, is_new] =
        peers_.try_emplace(sender, session_, topic(sends_, sender), sends_ ? "" : sender, complaint_);
    if (is_new) listener_.on_open(known->second);
    return known->second;
  }

  void on_connect(MqttClient& client) override {
    client.subscribe(topic(!sends_, sends_ ? options_.keys.name : "#"), 0);
    if (sends_) peer_of(options_.keys.name);
  }

  void on_message(const MqttMessage& message) override {
    const std::string sender = message.topic.substr(std::min(topic(!sends_, "").size(), message.topic.size()));
    if (sender.empty()) return;
    Peer& peer = peer_of(sender);
    const ByteView bytes = bytes_of(message.payload);
    options_.acknowledged ? listener_.on_packet(peer, core::delivery::read_packet(bytes))
                          : listener_.on_bare_frame(peer, bytes);
    if (sends_ || peer.sender) return;
    listener_.on_close(peer);
    peers_.erase(sender);
  }

  void on_disconnect() override {
    for (auto& [sender, peer] : peers_) listener_.on_close(peer);
    peers_.clear();
  }

  const CarrierOptions options_;
  const bool sends_;
  PeerListener& listener_;
  Complaint complaint_;
  MqttSession session_;
  std::map<std::string, MqttPeer> peers_;
};

}  // namespace

std::unique_ptr<Carrier> open_mqtt_carrier(Loop& loop, const CarrierOptions& options, PeerListener& listener) {
  return std::make_unique<MqttCarrier>(loop, options, listener);
}

}  // namespace eplc::host

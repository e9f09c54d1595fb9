#include "runtime/host/link/carrier.h"

#include "runtime/host/live/mqtt_carrier.h"

namespace eplc::host {
namespace {

class StreamPeer final : public Peer, public Conversation, Deframer::Listener {
 public:
  StreamPeer(Connection& connection, const CarrierOptions& options, PeerListener& listener)
      : connection_(connection), listener_(listener) {
    if (options.faults.spoils_packets()) lossy_ = std::make_unique<LossyPath>(options.faults);
    if (options.packets_only) deframer_.expect_packets();
    // As RFC 1055 advises, a stream begins with an end, which closes whatever an earlier writer left unfinished.
    if (options.direction == Direction::out || options.packets_only) connection.out().push_back(core::link::slip::kEnd);
    listener_.on_open(*this);
  }
  ~StreamPeer() override { listener_.on_close(*this); }

  const std::string& identity() const override { return connection_.peer(); }
  bool is_two_way() const override { return connection_.is_two_way(); }

  void send(const Packet& packet) override {
    if (!lossy_) return put_packet(connection_.out(), packet);
    Bytes framed;
    put_packet(framed, packet);
    lossy_->carry(std::move(framed), [&](const Bytes& bytes) { append(connection_.out(), bytes_of(bytes)); });
  }
  void send_bare(ByteView frame) override { put_bare_frame(connection_.out(), frame); }
  void flush() override { connection_.flush(); }
  std::size_t backlog() const override { return connection_.backlog(); }

  void pause(bool paused) override { connection_.pause_reading(paused); }
  void refuse(const std::string& reason) override {
    refused_ = true;
    connection_.close(reason);
  }

 private:
  void hear(ByteView bytes) override {
    if (!deframer_.hear(bytes, *this)) refuse("it carries something other than frames");
  }
  void hear_packet(const Packet& packet) override {
    if (!refused_) listener_.on_packet(*this, packet);
  }
  void hear_bare_frame(ByteView frame) override {
    if (!refused_) listener_.on_bare_frame(*this, frame);
  }

  Connection& connection_;
  PeerListener& listener_;
  Deframer deframer_;
  std::unique_ptr<LossyPath> lossy_;
  bool refused_ = false;
};

class StreamCarrier final : public Carrier {
 public:
  StreamCarrier(Loop& loop, const CarrierOptions& options, PeerListener& listener)
      : port_(loop, options.endpoint, options.keys, options.peer, options.direction,
              [options, &listener](Connection& connection) {
                return std::make_unique<StreamPeer>(connection, options, listener);
              }) {
    if (options.may_be_away) port_.expect_absence();
  }

  core::Time tend(core::Time now) override { return port_.tend(now); }
  void rest(bool rests) override { port_.rest(rests); }
  bool is_exhausted() const override { return port_.is_exhausted(); }

 private:
  Port port_;
};

}  // namespace

std::unique_ptr<Carrier> open_carrier(Loop& loop, const CarrierOptions& options, PeerListener& listener) {
  if (options.endpoint.kind == Endpoint::Kind::mqtt) return open_mqtt_carrier(loop, options, listener);
  return std::make_unique<StreamCarrier>(loop, options, listener);
}

void tell_peer(Peer& peer, ByteView advice) {
  constexpr std::size_t kMostUnread = 1 << 20;
  if (peer.backlog() > kMostUnread) return;
  Packet packet{core::delivery::Kind::advice};
  packet.payload = advice;
  peer.send(packet);
  peer.flush();
}

}  // namespace eplc::host

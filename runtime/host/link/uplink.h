#pragma once

#include <functional>
#include <map>
#include <memory>

#include "runtime/core/delivery/sending.h"
#include "runtime/host/link/carrier.h"
#include "runtime/host/link/outlet.h"

namespace eplc::host {

struct UplinkOptions {
  CarrierOptions carrier;
  SpoolOptions spool;
  /// The most bytes a second; 0 for no limit.
  double pace = 0;
  /// The low half of the link's id.
  std::uint32_t id = 0;
  /// Where the receiver's second program listens. Only the one that leads does.
  std::optional<Endpoint> replica{};
};

/// Sends frames to the next node until it has acknowledged them.
class Uplink final : public Outlet, PeerListener {
 public:
  Uplink(Station& station, UplinkOptions options);

  /// Gets the payload of each `advice` packet. It may take steps.
  std::function<void(ByteView)> on_advice;
  /// A program of an earlier plan sends for this node too.
  bool overlaps = false;
  /// It says hello even with nothing to send, since orders may wait for it.
  bool introduces_itself = false;

  /// Advice whose first byte is `kind` goes to `hear`, whole, and not to `on_advice`; also while the station is closed.
  void listen(std::uint8_t kind, std::function<void(ByteView)> hear) { listeners_[kind] = std::move(hear); }
  /// Sends advice to the receiver now, ahead of any frames that wait. It is lost if nobody is there to read it.
  void tell(ByteView advice);
  bool is_connected() const { return peer_ != nullptr; }
  /// From now on it greets as a link of that id.
  void rename(std::uint32_t id) { options_.id = id; }

  void begin() override;
  core::Time release(core::Time now, bool durable) override;
  bool has_backlog() const override {
    return Outlet::has_backlog() || (peer_ != nullptr && is_bare() && peer_->backlog() > 0);
  }
  void take_leave() override;
  void measure(Metrics& metrics) const override;

 private:
  void on_open(Peer& peer) override;
  void on_packet(Peer& peer, const Packet& packet) override;
  void on_close(Peer& peer) override;

  bool is_bare() const { return !options_.carrier.acknowledged || !peer_->is_two_way(); }
  void start_sending();
  core::Time tend_carriers(core::Time now);
  core::Time hello_due() const;
  void take_advice(ByteView advice);
  core::Time send(core::Time now);
  bool send_piece(core::Time now);
  bool send_bare_frame();
  void greet(core::Time now);

  UplinkOptions options_;
  /// The most bytes of the stream in one packet.
  const std::uint32_t piece_;
  core::delivery::Sending sending_;
  Peer* peer_ = nullptr;
  /// A connection to the receiver's other program, which takes the place of that one if it answers a hello.
  Peer* spare_ = nullptr;
  bool awaits_answer_ = false;
  /// The bytes that the pace allows now, and when that was worked out.
  double allowance_ = 0;
  core::Time allowed_at_ = 0;
  std::vector<std::unique_ptr<Carrier>> carriers_;
  std::map<std::uint8_t, std::function<void(ByteView)>> listeners_;
};

}  // namespace eplc::host

#include "driver/simulation/lossy.h"

#include <algorithm>

#include "runtime/core/delivery/intake.h"
#include "runtime/core/delivery/outbox.h"
#include "runtime/host/batch.h"

namespace eplc::driver::simulation {

namespace delivery = core::delivery;

class Lossy::Ends {
 public:
  Ends(const host::Faults& forth, const host::Faults& back, std::uint32_t payload_bytes)
      : forth_(forth), back_(back), spool_(payload_bytes + delivery::kLongestHead), held_(spool_.size()) {
    outbox_.start({.memory = spool_.data(), .size = static_cast<std::uint32_t>(spool_.size())}, {});
    intake_.start(held_.data(), static_cast<std::uint32_t>(held_.size()), {});
  }

  /// Returns when the frame has been acknowledged.
  template <class Arrive>
  void deliver(Frame frame, const Arrive& arrive) {
    outbox_.put(frame, false, true);
    while (outbox_.depth() > 0) {
      now_ = std::max(now_, outbox_.deadline());
      host::Bytes packet(spool_.size());
      packet.resize(outbox_.take(now_, packet.data(), packet.size()));
      forth_.carry(std::move(packet), [&](const host::Bytes& bytes) { intake_.hear(host::view_of(bytes), arrive); });
      host::Bytes reply(delivery::kLongestHead);
      reply.resize(intake_.reply(reply.data()));
      if (reply.empty()) continue;
      back_.carry(std::move(reply), [&](const host::Bytes& bytes) { outbox_.hear(now_, host::view_of(bytes)); });
    }
  }

 private:
  host::LossyPath forth_;
  host::LossyPath back_;
  host::Bytes spool_;
  host::Bytes held_;
  delivery::Outbox outbox_;
  delivery::Intake intake_;
  core::Time now_ = 0;
};

Lossy::Lossy(const host::Faults& faults, const placement::Plan& plan)
    : faults_(faults), plan_(plan), dice_(faults.seed) {}

Lossy::~Lossy() = default;

void Lossy::carry(Network& network, const Route& route, Frame frame) {
  if (faults_.kills > 0 && ++frames_ == next_kill_) {
    --faults_.kills;
    next_kill_ += 1 + (dice_() % (2 * frames_));
    network.reboot(dice_() % 2 == 0 ? *route.from : *route.to);
  }
  if (!faults_.spoils_packets()) return network.arrive(route, frame);
  const auto seeded = [&] {
    host::Faults own = faults_;
    own.seed = dice_();
    return own;
  };
  std::unique_ptr<Ends>& ends = ends_[&route];
  if (!ends) {
    const host::Faults forth = seeded();
    ends = std::make_unique<Ends>(forth, seeded(), plan_.links[route.link].payload_bytes);
  }
  ends->deliver(frame, [&](Frame whole) { network.arrive(route, whole); });
}

}  // namespace eplc::driver::simulation

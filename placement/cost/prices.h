#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/workload.h"
#include "placement/cost/instructions.h"
#include "placement/cost/transport.h"
#include "placement/system/system.h"

// What an operator, a link and a codec cost one device. Nothing here knows a graph or a placement, and no price falls
// when a demand rises.
namespace eplc::placement {

inline constexpr double kSecondsPerMonth = 2629800;

/// What running operators takes. It is linear in their rates.
struct Effort {
  /// Each second, as all counts here.
  double instructions = 0;
  /// Taken from sources.
  double events = 0;
  double compute_mw = 0;
  double sensing_mw = 0;

  Effort& operator+=(const Effort& more);
  friend Effort operator*(const Effort& effort, double times);
  double power_mw() const { return compute_mw + sensing_mw; }
};

Effort effort_of(const Operation& operation, double per_s, const SystemNode& node, ir::Outlook outlook);
Effort effort_of(const ir::Estimate& estimate, const SystemNode& node, ir::Outlook outlook);
double idle_mw(const SystemNode& node, ir::Outlook outlook);
/// The share of the processor time that it has.
double cpu_load(const SystemNode& node, double instructions_per_s);
double money_per_month(const SystemNode& node, double instructions_per_s);

/// Those that a plan may choose for the link; at least one.
std::vector<Codec> codecs_of(const Transport& transport, const SystemNode& sender, const SystemNode& receiver);

/// What a plan chooses for a link.
struct LinkSetting {
  /// 0 relays the frames that the sender receives.
  std::int64_t batch_ms = 0;
  Codec codec = Codec::light;
};

/// What some edges put on a link each second, without the frames around it.
struct Traffic {
  double bytes = 0;
  double deliveries = 0;
  double values = 0;
  /// The bursts that each would need by itself.
  double bursts = 0;
  /// The deliveries that do not wait for a batch.
  double urgent = 0;

  Traffic& operator+=(const Traffic& more);
  /// That of `times` devices, through one link.
  friend Traffic operator*(const Traffic& traffic, double times);
  /// Whether it costs at least what `other` does, whatever is added to both.
  bool covers(const Traffic& other) const;
};

/// Of the edge that leaves the operator.
Traffic traffic_of(const ir::Estimate& estimate, const Transport& transport, LinkSetting setting, bool urgent = false);

struct LinkUse {
  LinkSetting setting;
  /// A frame goes for each batch even without rows.
  bool progress = false;
  /// Those that reach the sender, which set the pace of a relay.
  double relayed_bursts_per_s = 0;
  /// Frames are the greater of those that fall due and those that fill; all else in a price is concave in the traffic.
  /// With this, they are this share of the second and the rest of the first: a concave price that is never too high.
  std::optional<double> full_share;
};

/// What a link costs the device at one of its ends.
struct EndPrice {
  double instructions = 0;
  double codec_mw = 0;
  /// Waking the radio, and whatever else each frame costs.
  double wake_mw = 0;
  double bytes_mw = 0;
  double tail_mw = 0;
  double ack_mw = 0;
  double retry_mw = 0;

  EndPrice& operator+=(const EndPrice& more);
  friend EndPrice operator*(const EndPrice& price, double times);
  double radio_mw() const { return wake_mw + bytes_mw + tail_mw + ack_mw + retry_mw; }
  double power_mw() const { return codec_mw + radio_mw(); }
};

/// What goes over a link, without retries and acknowledgements.
struct Frames {
  /// With headers.
  double bytes_per_s = 0;
  double frames_per_s = 0;
  /// How often the radio wakes.
  double bursts_per_s = 0;
  double values_per_s = 0;
};

struct LinkPrice : Frames {
  EndPrice sender;
  EndPrice receiver;
  /// The share that it takes of what the link allows: its `bandwidth`, or its `duty cycle`. Above 1 it does not fit.
  double load = 0;
  std::string_view load_limit = "bandwidth";
  /// The share of time that a LoRaWAN device is on air.
  double airtime = 0;
  /// For one sending device.
  double money_per_month = 0;
};

LinkPrice price_link(const Traffic& traffic, const LinkUse& use, const Transport& transport, const SystemNode& sender,
                     const SystemNode& receiver, ir::Outlook outlook);

/// The same for frames that were counted.
LinkPrice price_frames(const Frames& frames, LinkSetting setting, const Transport& transport, const SystemNode& sender,
                       const SystemNode& receiver, ir::Outlook outlook);

/// All that one device spends.
struct DevicePrice {
  double idle_mw = 0;
  Effort operators;
  EndPrice links;

  double power_mw() const { return idle_mw + operators.power_mw() + links.power_mw(); }
  double instructions_per_s() const { return operators.instructions + links.instructions; }
  /// The terms of `power_mw`, named as reports name them.
  std::array<std::pair<const char*, double>, 9> parts_mw() const;
};

}  // namespace eplc::placement

#include <algorithm>
#include <cmath>

#include "ir/diagnostics.h"
#include "placement/cost/prices.h"
#include "placement/system/spellings.h"

namespace eplc::placement {
namespace {

/// Of the progress mark that ends a burst, and of an acknowledgement.
constexpr double kBurstBytes = 5;
constexpr double kAckBytes = 5;
/// The strong codec keeps large tables for each sender.
constexpr std::uint32_t kMostStrongSenders = 16;

double waits_per_s(LinkSetting setting) { return 1000 / static_cast<double>(setting.batch_ms); }

/// A batch begins with a delivery, and takes those that come before it is due, or just then.
double bursts_of(double deliveries_per_s, bool regular, LinkSetting setting) {
  if (setting.batch_ms == 0) return 0;
  const double joining = deliveries_per_s / waits_per_s(setting);
  return deliveries_per_s / (1 + (regular ? std::floor(joining + 1e-9) : joining));
}

/// The bursts that are sent because their time is up.
double due_per_s(const Traffic& traffic, const LinkUse& use) {
  if (use.setting.batch_ms == 0) {
    return use.progress ? use.relayed_bursts_per_s : std::min(use.relayed_bursts_per_s, traffic.deliveries);
  }
  const double most = waits_per_s(use.setting);
  return traffic.urgent + (use.progress ? most : std::min(traffic.bursts, most));
}

Frames frames_of(const Traffic& traffic, const LinkUse& use, const Transport& transport, double correction) {
  const bool ours = !transport.value_bytes;
  const double header = ours ? 1 + transport.usual_check_bytes() : 0;
  const double due = due_per_s(traffic, use);
  const double bytes = (traffic.bytes * correction) +
                       (ours && (use.progress || use.setting.codec != Codec::plain) ? due * kBurstBytes : 0);
  // A full frame goes at once and begins a new batch, unless the port holds it back.
  const double full = bytes / (transport.payload_bytes - header);
  const double frames = use.full_share ? std::lerp(due, full, *use.full_share) : std::max(due, full);
  const double occasions = traffic.deliveries + traffic.urgent + (use.progress ? due : 0);
  const double bursts = transport.bursts ? due : std::min(frames, occasions);
  return {bytes + (frames * header), frames, bursts, traffic.values};
}

/// The share of time on air. It is exact for full frames, and between them and empty ones it follows a line.
double airtime(const Frames& frames, const Transport& transport) {
  const double empty_s = transport.lora->airtime_s(0);
  const double byte_s = (transport.lora->airtime_s(transport.payload_bytes) - empty_s) / transport.payload_bytes;
  return (frames.frames_per_s * empty_s) + (frames.bytes_per_s * byte_s);
}

double acks_per_s(const Frames& frames, const Transport& transport) {
  if (!transport.acknowledged) return 0;
  return transport.lora ? std::min(frames.bursts_per_s, transport.lora->downlinks_per_s) : frames.bursts_per_s;
}

double attempts(const Transport& transport, ir::Outlook outlook) { return 1 / (1 - transport.loss.under(outlook)); }

/// What either end does to code the frames. The search asks often, so the operations are looked up once.
Effort coding_effort(const Frames& frames, Codec codec, const Transport& transport, const SystemNode& node,
                     ir::Outlook outlook) {
  static const Operation strong{"code_strong", "code_strong", {1500, 1500, 1500, 1500, 1500}};
  static const std::array per_value{&operation_named("code_plain"), &operation_named("code_light"), &strong};
  static const Operation& per_byte = operation_named("code_byte");
  static const Operation& per_frame = operation_named("code_frame");
  static const Operation& copy = operation_named("copy");
  if (transport.value_bytes) return effort_of(copy, frames.values_per_s, node, outlook);
  Effort effort = effort_of(*per_value.at(ir::index(codec)), frames.values_per_s, node, outlook);
  effort += effort_of(per_byte, frames.bytes_per_s, node, outlook);
  return effort += effort_of(per_frame, frames.frames_per_s, node, outlook);
}

/// One end of a link.
class EndPricer {
 public:
  EndPricer(const SystemNode& node, bool sends, const Transport& transport, ir::Outlook outlook)
      : node_(node),
        radio_(node.profile.radios.at(transport.type)),
        sends_(sends),
        transport_(transport),
        outlook_(outlook) {}

  EndPrice price(const Frames& frames, Codec codec) const {
    const Effort coding = coding_effort(frames, codec, transport_, node_, outlook_);
    // A radio that is still in its tail need not wake. A short tail is the cheap outlook, so it may not add wake-ups.
    const double wakes = std::min(frames.bursts_per_s, 1 / std::max(radio_.tail_s.value.mean, 1e-9));
    const double frames_mw = frames.frames_per_s * of(radio_.frame_mj);
    EndPrice price{.instructions = coding.instructions,
                   .codec_mw = coding.compute_mw,
                   .wake_mw = frames_mw + (radio_.wake_mj ? wakes * of(*radio_.wake_mj) : 0),
                   .bytes_mw = bytes_mw(frames, sends_),
                   .tail_mw = std::min(frames.bursts_per_s * of(radio_.tail_s), 1.0) * of(radio_.tail_mw),
                   .ack_mw = acks_per_s(frames, transport_) * ack_mj()};
    price.retry_mw = (frames_mw + price.bytes_mw + price.ack_mw) * (attempts(transport_, outlook_) - 1);
    return price;
  }

 private:
  double of(const Figure& figure) const { return figure.value.under(outlook_); }

  double bytes_mw(const Frames& frames, bool outgoing) const {
    const std::optional<Figure>& on_air = outgoing ? radio_.transmit_mw : radio_.receive_mw;
    if (transport_.lora && on_air) return airtime(frames, transport_) * of(*on_air);
    return frames.bytes_per_s * of(radio_.byte_mj);
  }

  double ack_mj() const {
    return radio_.ack_mj ? of(*radio_.ack_mj) : of(radio_.frame_mj) + bytes_mw({kAckBytes, 1}, !sends_);
  }

  const SystemNode& node_;
  const Radio& radio_;
  bool sends_;
  const Transport& transport_;
  ir::Outlook outlook_;
};

}  // namespace

double Lora::airtime_s(double payload_bytes) const {
  constexpr double kPreambleSymbols = 8;
  constexpr double kLorawanBytes = 13;
  constexpr double kSymbolsPerBlock = 5;
  const double sf = spreading_factor;
  const double low_rate = spreading_factor >= 11 && bandwidth_hz <= 125e3 ? 1 : 0;
  const double blocks =
      std::ceil(((8 * (payload_bytes + kLorawanBytes)) - (4 * sf) + 44) / (4 * (sf - (2 * low_rate))));
  return (kPreambleSymbols + 12.25 + std::max(0.0, blocks * kSymbolsPerBlock)) * (1 << spreading_factor) / bandwidth_hz;
}

const char* to_string(Codec codec) { return kCodecs.at(ir::index(codec)); }

std::vector<Codec> codecs_of(const Transport& transport, const SystemNode& sender, const SystemNode& receiver) {
  if (transport.codec) return {*transport.codec};
  if (transport.lora || transport.value_bytes) return {Codec::plain};
  const bool has_room = !is_microcontroller(sender.profile) && !is_microcontroller(receiver.profile) &&
                        sender.count <= kMostStrongSenders;
  // Only where a byte costs more than coding it harder.
  if (has_room && transport.type == LinkType::lte) return {Codec::light, Codec::strong};
  return {Codec::light};
}

Traffic& Traffic::operator+=(const Traffic& more) {
  *this = {bytes + more.bytes, deliveries + more.deliveries, values + more.values, bursts + more.bursts,
           urgent + more.urgent};
  return *this;
}

Traffic operator*(const Traffic& traffic, double times) {
  return {traffic.bytes * times, traffic.deliveries * times, traffic.values * times, traffic.bursts * times,
          traffic.urgent * times};
}

bool Traffic::covers(const Traffic& other) const {
  return bytes >= other.bytes && deliveries >= other.deliveries && values >= other.values && bursts >= other.bursts &&
         urgent >= other.urgent;
}

Traffic traffic_of(const ir::Estimate& estimate, const Transport& transport, LinkSetting setting, bool urgent) {
  const double rows = estimate.inserts + estimate.removes;
  Traffic traffic{.bytes = rows * estimate.row_bytes.at(ir::index(setting.codec)),
                  .values = rows * (estimate.row_values + 1)};
  if (transport.value_bytes) {
    traffic.values = rows * estimate.row_values;
    traffic.bytes = rows * std::min(estimate.row_values * *transport.value_bytes, transport.most_row_bytes);
  }
  if (urgent && setting.batch_ms > 0) {
    traffic.urgent = estimate.deliveries;
  } else {
    traffic.deliveries = estimate.deliveries;
    traffic.bursts = bursts_of(estimate.deliveries, estimate.regular, setting);
  }
  return traffic;
}

EndPrice& EndPrice::operator+=(const EndPrice& more) {
  *this = {instructions + more.instructions, codec_mw + more.codec_mw, wake_mw + more.wake_mw,
           bytes_mw + more.bytes_mw,         tail_mw + more.tail_mw,   ack_mw + more.ack_mw,
           retry_mw + more.retry_mw};
  return *this;
}

EndPrice operator*(const EndPrice& price, double times) {
  return {price.instructions * times, price.codec_mw * times, price.wake_mw * times, price.bytes_mw * times,
          price.tail_mw * times,      price.ack_mw * times,   price.retry_mw * times};
}

LinkPrice price_frames(const Frames& frames, LinkSetting setting, const Transport& transport, const SystemNode& sender,
                       const SystemNode& receiver, ir::Outlook outlook) {
  LinkPrice price{frames, EndPricer(sender, true, transport, outlook).price(frames, setting.codec),
                  EndPricer(receiver, false, transport, outlook).price(frames, setting.codec)};
  if (const auto held = transport.batch_mw.find(setting.batch_ms); held != transport.batch_mw.end()) {
    price.sender.codec_mw += held->second;
  }
  const double tries = attempts(transport, outlook);
  price.load = tries * frames.bytes_per_s / transport.bytes_per_s;
  if (transport.lora) {
    price.airtime = tries * airtime(frames, transport);
    if (const double used = price.airtime / transport.lora->duty_cycle; used > price.load) {
      price.load = used;
      price.load_limit = "duty cycle";
    }
  }
  const double acks = acks_per_s(frames, transport);
  const double billed =
      frames.bytes_per_s + (acks * kAckBytes) + ((frames.frames_per_s + acks) * transport.overhead_bytes);
  price.money_per_month = tries * kSecondsPerMonth *
                          ((billed * transport.money_per_byte) + (frames.frames_per_s * transport.money_per_frame));
  return price;
}

LinkPrice price_link(const Traffic& traffic, const LinkUse& use, const Transport& transport, const SystemNode& sender,
                     const SystemNode& receiver, ir::Outlook outlook) {
  const Frames frames = frames_of(traffic, use, transport, sender.correction.traffic);
  return price_frames(frames, use.setting, transport, sender, receiver, outlook);
}

}  // namespace eplc::placement

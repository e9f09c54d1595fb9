#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "placement/column_coding.h"
#include "placement/profile.h"

namespace eplc::placement {

/// As the runtime numbers them: frames that stand alone, models that fit a microcontroller, and context mixing.
enum class Codec : std::uint8_t { plain, light, strong };

const char* to_string(Codec codec);

/// How a LoRaWAN link modulates, and what its region and network allow.
struct Lora {
  std::string region;
  int spreading_factor = 10;
  double bandwidth_hz = 125e3;
  /// The share of time that a device may be on air.
  double duty_cycle = 1;
  /// Receiving is dear for the whole network, so a device is acknowledged this often at most.
  double downlinks_per_s = 0;

  /// Of a frame with this many bytes of ours.
  double airtime_s(double payload_bytes) const;
};

/// What a link is, whichever devices are at its ends.
struct Transport {
  LinkType type = LinkType::ethernet;
  /// The largest frame.
  std::uint32_t payload_bytes = 0;
  /// From when a frame is due until it has arrived.
  double delay_s = 0;
  double bytes_per_s = 0;
  /// The share of frames that have to be sent again.
  Interval loss;
  bool acknowledged = true;
  /// The sender's port queues full frames, and wakes the radio once a batch.
  bool bursts = false;
  /// If not empty, the only lengths of a batch to choose from.
  std::vector<double> batches_s;
  /// What holding a batch of so many milliseconds costs the sender, where the user has measured it.
  std::map<std::int64_t, double> batch_mw;
  /// Without it, the plan chooses.
  std::optional<Codec> codec;
  /// Without them, they follow from the payload and the codec.
  std::optional<std::uint32_t> check_bytes;
  std::optional<std::uint32_t> restart_frames;
  /// For pricing a protocol that is not ours: no codec and no headers, and this many bytes for each value.
  std::optional<double> value_bytes;
  double most_row_bytes = 1e15;
  /// In the user's currency. Bytes include those of the protocols below ours.
  double money_per_byte = 0;
  double money_per_frame = 0;
  double overhead_bytes = 0;
  std::optional<Lora> lora;
  ColumnWishes columns;

  /// With the control byte, a frame of up to 255 bytes has three of header, and a larger one five.
  std::uint32_t usual_check_bytes() const { return check_bytes.value_or(payload_bytes > 255 ? 4 : 2); }
};

}  // namespace eplc::placement

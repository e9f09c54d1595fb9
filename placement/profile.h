#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "ir/host.h"
#include "ir/workload.h"

namespace eplc::placement {

/// A `wearable` is a microcontroller: no heap and no operating system.
enum class Target : std::uint8_t { wearable, phone, edge, cloud };

/// `cortex_m4` has a single-precision FPU, and `cortex_m3` none.
enum class Processor : std::uint8_t { cortex_m3, cortex_m4, xtensa, aarch64, x86_64 };

enum class LinkType : std::uint8_t { ble, lorawan, wifi, lte, ethernet };

/// As files spell them.
const char* to_string(Target target);
const char* to_string(Processor processor);
const char* to_string(LinkType type);

/// An amount that is never negative, and the range in which it is believed to lie.
struct Interval {
  double mean = 0;
  double low = 0;
  double high = 0;

  double under(ir::Outlook outlook) const { return std::array{mean, low, high}.at(ir::index(outlook)); }
};

enum class Basis : std::uint8_t { measured, datasheet, assumed };

const char* to_string(Basis basis);

/// A number of a profile, and where it comes from.
struct Figure {
  Interval value;
  Basis basis = Basis::assumed;
  std::string source;
};

/// What either end of a link spends.
struct Radio {
  /// What does not depend on a frame's size.
  Figure frame_mj;
  Figure byte_mj;
  /// The radio stays on this long after a frame, unless the next comes first.
  Figure tail_mw;
  Figure tail_s;
  /// Leaving sleep, once for a burst of frames; without it `frame_mj` includes that.
  std::optional<Figure> wake_mj;
  /// Without it, an acknowledgement costs what a frame of its size does.
  std::optional<Figure> ack_mj;
  /// While a LoRa frame is on air. With them, airtime prices the bytes in place of `byte_mj`.
  std::optional<Figure> transmit_mw;
  std::optional<Figure> receive_mw;
};

struct Profile {
  std::string name;
  Target target = Target::cloud;
  Processor processor = Processor::x86_64;
  ir::Needs offers;
  Figure ram_bytes;
  Figure flash_bytes;
  /// Turns a battery's charge into energy.
  Figure volts;
  /// With the program doing nothing.
  Figure idle_mw;
  /// Taking one event from a source: the sensor, its bus and the wake-up.
  Figure event_mj;
  Figure instruction_mj;
  Figure instructions_per_s;
  /// Operations whose energy is known apart from their instructions: `multiply.double`, or `multiply` of any type.
  std::map<std::string, Figure> operation_mj;
  /// Of one busy processor, in the user's currency.
  double money_per_hour = 0;
  std::map<LinkType, Radio> radios;
};

/// What building or emulating a node's program has shown the estimates to lack.
struct Correction {
  std::uint64_t ram_bytes = 0;
  /// Factors: on its operators' flash, on its instructions, and on the bytes that it sends.
  double flash = 1;
  double instructions = 1;
  double traffic = 1;
};

inline bool is_microcontroller(const Profile& profile) { return profile.target == Target::wearable; }

}  // namespace eplc::placement

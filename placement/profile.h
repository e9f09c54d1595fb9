#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "ir/host.h"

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
  /// Waking up for a frame, and whatever else does not depend on its size.
  Figure frame_mj;
  Figure byte_mj;
  /// The radio stays on this long after a frame, unless the next comes first.
  Figure tail_mw;
  Figure tail_s;
};

struct Profile {
  std::string name;
  Target target = Target::cloud;
  Processor processor = Processor::x86_64;
  ir::Needs offers;
  Figure ram_bytes;
  /// Turns a battery's charge into energy.
  Figure volts;
  /// With the program doing nothing.
  Figure idle_mw;
  /// Taking one event from a source: the sensor, its bus and the wake-up.
  Figure event_mj;
  Figure instruction_mj;
  Figure instructions_per_s;
  std::map<LinkType, Radio> radios;
};

inline bool is_microcontroller(const Profile& profile) { return profile.target == Target::wearable; }

}  // namespace eplc::placement

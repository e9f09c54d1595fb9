#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "ir/diagnostics.h"
#include "placement/system/json.h"

namespace eplc::placement {

/// Values are held in seconds, hertz, bytes, bytes a second, millicoulombs, millijoules, milliwatts and volts.
enum class Dimension : std::uint8_t { duration, rate, size, bandwidth, charge, energy, power, voltage };

struct Quantity {
  double value = 0;
  Dimension dimension = Dimension::duration;
};

/// Reads `"12.5 Hz"`, which must not be negative and must have one of these dimensions.
std::optional<Quantity> read_quantity(const Json& json, std::initializer_list<Dimension> dimensions,
                                      ir::Diagnostics& diagnostics);

/// In the unit that suits it: `24 KiB`, `3.38 mW`, `120 s`.
std::string show(double value, Dimension dimension, int digits = 3);

}  // namespace eplc::placement

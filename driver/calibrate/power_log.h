#pragma once

#include <string>

#include "placement/calibration/calibration.h"

namespace eplc::driver {

/// Reads a CSV with a column of power or of current at `volts`, and columns such as `frames_per_s`. Warns of the
/// columns that it ignores. Throws `host::InputError`.
placement::PowerLog read_power_log(const std::string& path, double volts);

}  // namespace eplc::driver

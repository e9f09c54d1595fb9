#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "placement/profile.h"
#include "placement/system/quantity.h"

namespace eplc::placement {

/// A device's mean power under several loads. All vectors have an entry for each load.
struct PowerLog {
  std::string name;
  std::vector<double> power_mw;
  /// Each second, by one of `demand_names`. What is left out did not happen.
  std::map<std::string, std::vector<double>> demands;
};

/// `events`, `instructions`, `frames`, `bytes`, `bursts`, and the names of operations.
std::vector<std::string> demand_names();
bool uses_radio(const PowerLog& log);

/// What became of one figure of the profile.
struct Finding {
  /// Its key in a profile.
  std::string key;
  Dimension dimension = Dimension::energy;
  Interval value;
  /// If not empty, why the log cannot determine it, so that it stays as it was.
  std::string undetermined;
};

struct Calibration {
  Profile profile;
  std::vector<Finding> findings;
  /// For each load, the fitted model's power less the measured one, as a share of that.
  std::vector<double> errors;
};

/// Fits the figures of `base` to the log, with 95% confidence intervals, taking errors to be in proportion to power.
/// `link` says whose radio sent the frames. The log needs two loads at least.
Calibration calibrate(const Profile& base, std::optional<LinkType> link, const PowerLog& log);

}  // namespace eplc::placement

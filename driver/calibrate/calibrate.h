#pragma once

#include <string>

namespace eplc::driver {

struct CalibrateOptions {
  std::string measurements;
  /// The profile to start from.
  std::string profile;
  /// Whose radio was measured; it may be empty if the profile has one.
  std::string link;
  /// Where to write the fitted profile; empty for nowhere.
  std::string output;
};

void calibrate(const CalibrateOptions& options);

}  // namespace eplc::driver

#pragma once

#include <string>

#include "driver/commands.h"

namespace eplc::driver {

struct DecodeOptions {
  /// The bytes that went one way on a link.
  std::string capture;
  /// With these it prints rows, and without them packets and frames.
  QueryOptions query;
  SystemOptions system;
};

void decode(const DecodeOptions& options);

}  // namespace eplc::driver

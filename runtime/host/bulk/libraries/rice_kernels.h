#pragma once

#include <vector>

#include "runtime/host/bulk/codec.h"

namespace eplc::host::bulk {

/// The Rice codec's work on 16-bit values, for one instruction set. All write the same bytes.
struct RiceKernels {
  void (*encode)(const std::uint16_t* values, std::size_t count, Writer& out);
  void (*decode)(Reader& in, std::size_t count, std::uint16_t* values);
};

/// Those that this processor can run, the fastest first.
std::vector<RiceKernels> rice_kernels();

}  // namespace eplc::host::bulk

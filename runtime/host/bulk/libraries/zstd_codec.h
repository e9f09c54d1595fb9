#pragma once

#include "runtime/host/bulk/codec.h"

namespace eplc::host::bulk {

/// zstd at level 1, after the values' bytes have been sorted by significance.
const Codec& zstd_codec();

}  // namespace eplc::host::bulk

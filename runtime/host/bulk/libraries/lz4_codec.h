#pragma once

#include "runtime/host/bulk/codec.h"

namespace eplc::host::bulk {

/// LZ4, after the values' bytes have been sorted by significance.
const Codec& lz4_codec();

}  // namespace eplc::host::bulk

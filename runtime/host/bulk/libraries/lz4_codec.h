#pragma once

namespace eplc::host::bulk {

struct Codec;

/// LZ4, after the values' bytes have been sorted by significance.
const Codec& lz4_codec();

}  // namespace eplc::host::bulk

#pragma once

namespace eplc::host::bulk {

struct Codec;

/// zstd at level 1, after the values' bytes have been sorted by significance.
const Codec& zstd_codec();

}  // namespace eplc::host::bulk

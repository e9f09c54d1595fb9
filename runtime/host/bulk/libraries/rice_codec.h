#pragma once

namespace eplc::host::bulk {

struct Codec;

/// For signals: first or second differences in Rice codes, with Highway. It takes 16-bit values, and wider ones whose
/// differences fit 16 bits.
const Codec& rice_codec();

}  // namespace eplc::host::bulk

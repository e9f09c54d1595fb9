#pragma once

#include <memory>

#include "runtime/host/bulk/table_coders.h"

// Column batches as the frames of `pack --goal speed`.
namespace eplc::host::bulk {

/// Enough for several threads to share, and few enough to stay in their caches.
inline constexpr std::uint32_t kSpeedFrameRows = 1U << 18;

/// With those of Highway, LZ4 and zstd.
const Codecs& all_codecs();

/// `options.codecs` becomes `all_codecs`.
std::unique_ptr<pack::TableEncoder> make_speed_encoder(const pack::Types& types, Options options);
std::unique_ptr<pack::TableDecoder> make_speed_decoder(const pack::Types& types, unsigned threads);

}  // namespace eplc::host::bulk

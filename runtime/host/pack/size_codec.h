#pragma once

#include <memory>

#include "runtime/host/pack/layout.h"

// The frames of `pack --goal size`: the strong codec of links, with one arithmetic code for each frame.
namespace eplc::host::pack {

inline constexpr std::uint32_t kSizeFrameRows = 1U << 14;

std::unique_ptr<TableEncoder> make_size_encoder(const Columns& columns);
std::unique_ptr<TableDecoder> make_size_decoder(const Columns& columns);

}  // namespace eplc::host::pack

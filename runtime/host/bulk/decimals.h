#pragma once

#include <cstddef>

#include "runtime/core/descriptor.h"
#include "runtime/host/bulk/packed.h"

// Floats that were typed as decimals, as the integers that they are once the point is gone: 68.451 is 68451.
namespace eplc::host::bulk {

/// 0 for words that are as they were; else 1 more than the digits after the point.
using Scale = std::uint8_t;

/// Scales `words` into `integers` if they are of a floating type and each comes back with the very same bits.
Scale to_integers(core::FieldType type, Words words, Word* integers);

/// Undoes it in place.
void from_integers(core::FieldType type, Scale scale, Word* words, std::size_t count);

}  // namespace eplc::host::bulk

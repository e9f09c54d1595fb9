#pragma once

#include <cstddef>
#include <cstdint>

namespace eplc::host {

/// Continues a CRC-32C, which begins at 0, with the processor's instruction for it where there is one.
std::uint32_t crc32c(std::uint32_t crc, const std::uint8_t* bytes, std::size_t size);

}  // namespace eplc::host

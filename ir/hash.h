#pragma once

#include <cstdint>
#include <string_view>

namespace eplc::ir {

/// FNV-1a. Plan ids and the fingerprints of saved state are made with it, so it must never change.
inline std::uint64_t stable_hash(std::string_view text, std::uint64_t hash = 0xCBF29CE484222325) {
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

}  // namespace eplc::ir

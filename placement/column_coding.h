#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace eplc::placement {

/// `adaptive`, and the codecs of `runtime/host/bulk`. The last three need a library.
inline constexpr std::array kColumnCodecs{"adaptive",    "none",        "null-suppression", "variable-null-suppression",
                                          "elias-gamma", "elias-delta", "base-delta",       "delta",
                                          "run-length",  "bitmap",      "dictionary",       "rice",
                                          "lz4",         "zstd"};

/// As the runtime numbers them: what a sender may turn down while its load is light.
enum class Scaling : std::uint8_t { none, cores, frequency };
inline constexpr std::array kScalings{"none", "cores", "frequency"};

/// What a system file says of a link's columns.
struct ColumnWishes {
  std::optional<std::string> codec;
  /// It says nothing that only frames of rows can keep to, such as their size.
  bool allowed = true;
  /// It leaves the lengths of batches to the plan.
  bool any_batches = true;
  std::uint32_t threads = 1;
  Scaling scaling = Scaling::none;
};

/// How a link carries batches of columns; `runtime/host/bulk/link/column_uplink.h` explains each part.
struct ColumnCoding {
  std::string codec;
  double bytes_per_s = 0;
  double sender_slowness = 1;
  bool may_hurry = false;
  std::uint32_t threads = 1;
  Scaling scaling = Scaling::none;

  bool needs_library() const { return codec == "rice" || codec == "lz4" || codec == "zstd"; }
};

}  // namespace eplc::placement

#pragma once

#include <array>

// How files spell the enumerations of profile.h, in the order of their values.
namespace eplc::placement {

inline constexpr std::array kTargets{"wearable", "phone", "edge", "cloud"};
inline constexpr std::array kProcessors{"cortex_m3", "cortex_m4", "xtensa", "aarch64", "x86_64"};
inline constexpr std::array kLinkTypes{"ble", "lorawan", "wifi", "lte", "ethernet"};
inline constexpr std::array kCodecs{"plain", "light", "strong"};
inline constexpr std::array kBases{"measured", "datasheet", "assumed"};

}  // namespace eplc::placement

#pragma once

#include <string>

#include "runtime/core/eplc.h"
#include "runtime/core/link/frame.h"

namespace eplc::host {

/// What begins a `DropSetting` among the frames of a link. A restart point never continues a block, so no frame does.
inline constexpr std::uint8_t kShedNote = core::link::kRestartPoint | core::link::kContinuesBlock | 5;

/// The percentage of a result's input that was shed. The results of one run have the same.
inline int shed_percent(const eplc_result& result) { return result.mark <= 100 ? result.mark : 0; }

/// The same as a share: `0.09`.
inline std::string shed_share(const eplc_result& result) {
  const int percent = shed_percent(result);
  return percent == 100 ? "1"
                        : "0." + std::to_string(percent / 10) + (percent % 10 != 0 ? std::to_string(percent % 10) : "");
}

}  // namespace eplc::host

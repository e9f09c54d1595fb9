#pragma once

#include <cstdint>

namespace eplc::core::link {

enum class Codec : std::uint8_t {
  /// No state: each frame can be read by itself.
  plain,
  /// Prediction and Rice codes, in a few dozen bytes a column.
  light,
  /// Context mixing and arithmetic coding, where storage can grow.
  strong,
};

/// What both ends of a link are compiled with.
struct Terms {
  std::uint64_t plan = 0;
  std::uint32_t link = 0;
  std::uint32_t channels = 0;
  /// Events carry their order within a millisecond, because a later node merges them with others.
  bool ordered = false;
  Codec codec = Codec::light;
  /// 0, 1, 2 or 4. Only the plain codec can do with none.
  std::uint8_t check_bytes = 2;
  /// The receiver goes on after frames are lost. If rows are also removed it must not: they might never have come.
  bool resumes = true;
  /// The receiver also takes a sender whose start time is another, or that has begun afresh. Time may then go back.
  bool rejoins = false;
  /// A restart point follows this many frames; 0 for never.
  std::uint32_t restart_frames = 64;
  /// The usual time from one step to the next, or 0.
  std::uint32_t period = 0;
};

}  // namespace eplc::core::link

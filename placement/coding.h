#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/workload.h"
#include "placement/cost/transport.h"

namespace eplc::placement {

/// What the two ends of a link are told about a column.
struct ColumnHint {
  ir::ColumnId column{};
  /// The queries group or partition by it.
  bool key = false;
  /// Its values are multiples of this; 0 if that is not known.
  double scale = 0;
  /// How far a value may move: by this much, or by this share of itself. With neither, it arrives exactly.
  double max_error = 0;
  double max_share = 0;
  /// Nothing is known unless `least < most`.
  double least = 0;
  double most = 0;

  bool operator==(const ColumnHint&) const = default;
};

/// How a link's records and frames are coded; `runtime/core/link/terms.h` explains each part.
struct Coding {
  Codec codec = Codec::light;
  std::uint32_t check_bytes = 2;
  std::uint32_t restart_frames = 64;
  std::uint32_t period_ms = 0;
  bool resumes = false;
  std::vector<ColumnHint> hints;
  /// With it, the link carries batches of columns, and of the above only `resumes` counts.
  std::optional<ColumnCoding> columns;
};

/// For the link of this number, from the graph of all queries and the finished one of the device that sends on it.
Coding coding_of(const ir::Graph& whole, const ir::Declarations& declarations, const Transport& transport, Codec codec,
                 const ir::Graph& sender, std::uint32_t link);

/// All of it, for a plan's id.
std::string to_string(const Coding& coding);

}  // namespace eplc::placement

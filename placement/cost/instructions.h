#pragma once

#include <array>
#include <string>
#include <vector>

#include "placement/profile.h"

// The table `targets/instructions.json`, which `bench/count_instructions.py` fills from runs in QEMU.
namespace eplc::placement {

/// The counts of the table are those of its own programs; another's code is inlined and shared differently.
inline constexpr Interval kTableError{1, 0.5, 2};

struct Operation {
  /// `multiply.double`, of the family `multiply`.
  std::string name;
  std::string family;
  /// Indexed by `Processor`.
  std::array<double, 5> instructions{};
};

/// For a family, its operation on doubles.
const Operation& operation_named(const std::string& name);

/// The operations of the table, and their families.
std::vector<std::string> operation_names();

}  // namespace eplc::placement

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/pack/layout.h"

namespace eplc::host::pack {

/// One `--max-error`.
struct Bound {
  /// Empty for all measurements.
  std::string column;
  double amount = 0;
  /// `amount` is a share of each value.
  bool is_share = false;
};

/// `0.5`, `1%`, `temp=0.5` or `temp=1%`. Throws `UsageError`.
Bound parse_bound(std::string_view text);

/// Gives each column the grid of its bound. One without a name holds for the numbers that are not among `keys` and do
/// not look like times or keys in `first_rows`; the result names the numbers that it was kept from for their looks.
/// Throws `UsageError` for a name that is no column of numbers.
std::vector<std::string> apply_bounds(Columns& columns, const std::vector<Bound>& bounds,
                                      const std::vector<std::string>& keys, const Table& first_rows);

}  // namespace eplc::host::pack

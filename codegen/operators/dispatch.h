#pragma once

#include <string>

#include "codegen/site.h"

namespace eplc::codegen {

/// Hands `row` to the readers of a source or a stream of single rows. Where many in a row begin by comparing one value
/// with a constant, as in `from Trade(symbol = 'A')`, a `switch` calls only those that the row can concern.
std::string dispatch_row(const Site& site);

}  // namespace eplc::codegen

#pragma once

#include <memory>

#include "runtime/host/pack/layout.h"

// Error bounds for a codec that knows of none. It gets the cells of each bounded column and, after all columns, the
// values that have no cell.
namespace eplc::host::pack {

/// What the inner codec is made for.
Types quantised_types(const Columns& columns);

std::unique_ptr<TableEncoder> quantising(const Columns& columns, std::unique_ptr<TableEncoder> inner);
std::unique_ptr<TableDecoder> restoring(const Columns& columns, std::unique_ptr<TableDecoder> inner);

}  // namespace eplc::host::pack

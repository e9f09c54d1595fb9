#pragma once

#include <cstdint>
#include <memory>

#include "runtime/host/text/csv_header.h"
#include "runtime/host/text/row_parser.h"

namespace eplc::host {

/// Reads events of `inputs[input]`, one on each line under `header`.
std::unique_ptr<RowParser> make_csv_parser(Inputs inputs, std::uint32_t input, CsvHeader header,
                                           const InputOptions& options);

}  // namespace eplc::host

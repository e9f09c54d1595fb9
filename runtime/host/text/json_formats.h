#pragma once

#include <cstdint>
#include <memory>

#include "runtime/host/text/row_parser.h"

namespace eplc::host {

/// Reads events of `inputs[input]`, as lines like `{"ts":1000,"x":3}`.
std::unique_ptr<RowParser> make_flat_json_parser(Inputs inputs, std::uint32_t input, const InputOptions& options);

/// Reads lines like `{"stream":"Accel","time":1000,"event":{"x":3}}` and `{"time":5000}`.
std::unique_ptr<RowParser> make_log_parser(Inputs inputs, InputOptions options);

}  // namespace eplc::host

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/host/text/row_parser.h"
#include "runtime/host/text/text_file.h"

namespace eplc::host {

/// Each thread needs a parser of its own.
using MakeParser = std::function<std::unique_ptr<RowParser>()>;

/// The position of the input that CSV or flat JSON is of. `stream` may be empty if there is only one.
std::uint32_t input_for(Inputs inputs, const std::string& stream, const TextWindow& text);

/// Finds whether `text` is a log, flat JSON Lines or CSV, and consumes it up to its first row.
MakeParser choose_format(Inputs inputs, const std::string& stream, TextFile& text, const InputOptions& options);

}  // namespace eplc::host

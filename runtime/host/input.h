#pragma once

#include <memory>
#include <string>

#include "runtime/host/batch.h"
#include "runtime/host/options.h"
#include "runtime/host/text/text_file.h"

namespace eplc::host {

/// The events of all the files, in time order. Events of one time keep the order of the files and of their lines.
/// `inputs` is only read for names and layouts, and must outlive the result.
std::unique_ptr<BatchSource> open_inputs(Inputs inputs, const InputOptions& options);

/// The events of one text, in time order: a log if `stream` is empty, else CSV or flat JSON Lines.
std::unique_ptr<BatchSource> open_text(Inputs inputs, const std::string& stream, TextFile text,
                                       const InputOptions& options);

}  // namespace eplc::host

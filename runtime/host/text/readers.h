#pragma once

#include <cstdint>
#include <memory>

#include "runtime/host/event.h"
#include "runtime/host/options.h"
#include "runtime/host/text/text_file.h"

// One reader for each format. Events come in the order of the file, and go back in time by the lateness at most.
namespace eplc::host {

/// Events of `inputs[input]`, one on each line under a header.
std::unique_ptr<EventSource> read_csv(TextFile file, Inputs inputs, std::uint32_t input, const InputOptions& options);

/// Events of `inputs[input]`, as lines like `{"ts":1000,"x":3}`.
std::unique_ptr<EventSource> read_json_lines(TextFile file, Inputs inputs, std::uint32_t input,
                                             const InputOptions& options);

/// Lines like `{"stream":"Accel","time":1000,"event":{"x":3}}` and `{"time":5000}`.
std::unique_ptr<EventSource> read_log(TextFile file, Inputs inputs, const InputOptions& options);

}  // namespace eplc::host

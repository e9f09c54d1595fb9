#pragma once

#include "driver/cli/command.h"
#include "driver/options.h"

// The options that several commands have.
namespace eplc::driver {

/// The query files, which it returns, and `--host`, `-D`, `--no-optimize` and `--threads`.
Option& add_queries(Command& command, QueryOptions& query);

/// `--time` and `--lateness`.
void add_time(Command& command, host::InputOptions& input);

/// Those, and `--input`, `--start`, `--drain` and `--batch-size`.
void add_input(Command& command, host::InputOptions& input, host::ReplayOptions& replay);

/// `--format` and `--output`.
void add_printing(Command& command, host::PrintOptions& print);

/// `--system`, which it returns, and what bears on the choice of a plan.
Option& add_system(Command& command, SystemOptions& system);

}  // namespace eplc::driver

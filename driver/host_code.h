#pragma once

#include <string>

#include "codegen/project/files.h"
#include "driver/program.h"

namespace eplc::driver {

/// Generated text in which the host headers' macros reach no further than those headers.
std::string guard_against_macros(const Program& program, std::string source);

/// The host files that generated text includes, by their paths in a project's `host` folder; none if it calls no host
/// code. A microcontroller's copies keep only what it calls.
codegen::Files host_files_for(const Program& program, const std::string& source, bool microcontroller);

}  // namespace eplc::driver

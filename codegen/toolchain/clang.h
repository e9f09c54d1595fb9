#pragma once

#include <string>
#include <vector>

#include "codegen/toolchain/cache.h"
#include "codegen/toolchain/native.h"

namespace eplc::codegen {

/// Clang's version, its flags for this job, and the processor that it compiles for.
std::string describe_compiler(const NativeJob& job);

/// Compiles in this process, with the runtime's headers from memory. Returns the headers that it read from disk.
std::vector<Dependency> compile_object(const NativeJob& job, const std::string& object);

/// Links a shared library. The linker writes its complaints to the file `log`.
void link_library(const NativeJob& job, const std::string& object, const std::string& library, const std::string& log);

}  // namespace eplc::codegen

#pragma once

#include <string>

#include "codegen/toolchain/native.h"

namespace eplc::codegen {

/// Builds a shared library with the command in `job.compiler`, in a folder that it makes inside `parent`.
void build_with_other_compiler(const NativeJob& job, const std::string& parent, const std::string& library);

}  // namespace eplc::codegen

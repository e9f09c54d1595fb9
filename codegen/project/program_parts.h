#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "placement/plan.h"

namespace eplc::codegen {

/// Something that a Linux program has only if its plan uses it. Including the header brings in the sources that go
/// with it, and they bring in their libraries.
struct ProgramPart {
  /// `runtime/host/live/mqtt.h`
  std::string header;
  /// What `main` does first; may be empty.
  std::string statement;
};

std::vector<ProgramPart> program_parts(const placement::Plan& plan, std::size_t device);

}  // namespace eplc::codegen

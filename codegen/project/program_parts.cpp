#include "codegen/project/program_parts.h"

namespace eplc::codegen {

std::vector<ProgramPart> program_parts(const placement::Plan& /*plan*/, std::size_t /*device*/) {
  return {{"runtime/host/node/program.h"}, {"runtime/host/services.h"}};
}

}  // namespace eplc::codegen

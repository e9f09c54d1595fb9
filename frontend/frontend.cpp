#include "frontend/frontend.h"

namespace eplc::frontend {

void check_syntax(const ir::Sources&, const std::vector<ir::FileId>&, ir::Diagnostics&) {
  throw ir::Bug("there is no parser yet");
}

std::optional<ir::Graph> build_graph(const ir::Sources&, const std::vector<ir::FileId>&, const Options&,
                                     ir::Diagnostics&) {
  throw ir::Bug("there is no binder yet");
}

}  // namespace eplc::frontend

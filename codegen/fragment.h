#pragma once

#include <string>

#include "ir/graph.h"
#include "ir/source.h"

namespace eplc::codegen {

struct FragmentOptions {
  /// A C identifier: the prefix of every symbol, and the name of the files.
  std::string name;
};

/// The text of what one node runs, not yet formatted. Its includes are `NAME.h`, `runtime/core/...`, and each host
/// header by its file name.
struct Fragment {
  /// `NAME.h`: the C interface.
  std::string header;
  /// `NAME.cpp`. It also defines `extern "C" const eplc::core::Descriptor* NAME_descriptor()`.
  std::string source;
};

Fragment print_fragment(const ir::Graph& graph, const ir::Sources& sources, const FragmentOptions& options);

}  // namespace eplc::codegen

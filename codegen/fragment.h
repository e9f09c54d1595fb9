#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "ir/source.h"
#include "placement/plan.h"

namespace eplc::codegen {

/// One end of a link, as `placement::Link` describes it.
struct LinkEnd {
  /// The node at the other end.
  std::string peer;
  /// As in `ir::Send` and `ir::Receive`.
  std::uint32_t number = 0;
  std::uint32_t channels = 0;
  std::uint32_t frame_bytes = 0;
  std::int64_t batch_ms = 0;
  bool heartbeat = false;
  /// It leads to a node that merges it with other input.
  bool ordered = false;
  placement::Coding coding;
};

struct Links {
  std::uint64_t plan = 0;
  std::vector<LinkEnd> in;
  std::optional<LinkEnd> out;
};

struct FragmentOptions {
  /// A C identifier: the prefix of every symbol, and the name of the files.
  std::string name;
  Links links;
  /// An image links all that its descriptor names, so there it has no batches, `destroy`, `save` or `restore`.
  bool lean_descriptor = false;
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

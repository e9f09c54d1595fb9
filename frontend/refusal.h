#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/diagnostics.h"

namespace eplc::frontend {

/// Ends work on one statement. Without a message, it follows from an error that was already reported.
struct Refusal {
  ir::Span where;
  std::string message;
  std::string hint;
};

[[noreturn]] inline void refuse(ir::Span where, std::string message, std::string hint) {
  throw Refusal{where, std::move(message), std::move(hint)};
}

/// Refuses, by name, something that Esper has and eplc does not compile.
[[noreturn]] inline void unsupported(ir::Span where, std::string_view what, std::string hint) {
  refuse(where, fmt::format("eplc does not compile {}", what), std::move(hint));
}

/// The hint for an unknown name: the one of `known` that it misspells, or else the first few of them.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

/// Runs `work`, and reports its refusal if there is one. Returns whether it finished.
template <class Work>
bool attempt(ir::Diagnostics& diagnostics, const Work& work) {
  try {
    work();
    return true;
  } catch (const Refusal& refusal) {
    if (!refusal.message.empty()) diagnostics.error(refusal.where, refusal.message, refusal.hint);
    return false;
  }
}

}  // namespace eplc::frontend

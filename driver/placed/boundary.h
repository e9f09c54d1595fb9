#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "runtime/host/event.h"
#include "runtime/host/revision/envelope.h"

namespace eplc::driver {

/// The inputs and outputs of a graph as a descriptor would list them, without compiling it. The structs that they
/// describe are laid out for this process alone. The graph must outlive it.
class Boundary {
 public:
  /// With a history, the inputs are those of a fragment that takes revisions.
  explicit Boundary(const ir::Graph& graph, std::int64_t history_ms = 0);
  Boundary(const Boundary&) = delete;
  Boundary& operator=(const Boundary&) = delete;

  host::Inputs inputs() const { return {inputs_.data(), static_cast<std::uint32_t>(inputs_.size())}; }
  host::Outputs outputs() const { return {outputs_.data(), static_cast<std::uint32_t>(outputs_.size())}; }

 private:
  template <class Info>
  Info describe(const ir::Graph& graph, const std::string& name, const std::vector<ir::Field>& fields,
                const ir::Schema* used);

  std::deque<std::vector<core::FieldInfo>> fields_;
  std::optional<host::revision::EnvelopedInputs> enveloped_;
  std::vector<core::InputInfo> inputs_;
  std::vector<core::OutputInfo> outputs_;
};

/// The position of the input or output of that name.
template <class Info>
std::optional<std::uint16_t> position_of(core::View<Info> all, std::string_view name) {
  for (std::uint32_t i = 0; i < all.size; ++i) {
    if (all[i].name == name) return static_cast<std::uint16_t>(i);
  }
  return std::nullopt;
}

}  // namespace eplc::driver

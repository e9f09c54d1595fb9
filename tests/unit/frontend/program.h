#pragma once

#include <string>
#include <utility>

#include "frontend/frontend.h"
#include "ir/verifier.h"

namespace eplc::frontend::test {

inline constexpr const char* kSchemas =
    "create schema A(id int, k string, x int, d double, ts long, on boolean, xs int[]);"
    "create schema B(id int, k string, y int);";

inline HostOverload overload(std::string name, const std::vector<ir::Type>& parameters, std::optional<ir::Type> result,
                             ir::HostFunction::Role role = ir::HostFunction::Role::scalar) {
  ir::HostFunction function{.name = name, .role = role};
  for (const ir::Type type : parameters) function.parameters.push_back({type});
  if (result) function.result = ir::HostValue{*result};
  return {std::move(name), std::move(function), 0};
}

inline HostLibrary host_library() {
  using Role = ir::HostFunction::Role;
  return {
      .structs = {{"fleet.Fix", {{"east", ir::kDouble}, {"stops", ir::list_of(ir::kBoolean), {{"at", ir::kLong}}}}},
                  {"left.Twin", {{"n", ir::kInt}}},
                  {"right.Twin", {{"n", ir::kInt}}}},
      .overloads = {overload("scale", {ir::kInt}, ir::kInt), overload("scale", {ir::kDouble}, ir::kDouble),
                    overload("mixed", {ir::kInt, ir::kLong}, ir::kInt),
                    overload("mixed", {ir::kLong, ir::kInt}, ir::kInt),
                    overload("geo.rms", {ir::kDouble}, ir::kDouble, Role::aggregate),
                    overload("fixes", {ir::kShort}, {}, Role::source), overload("store", {ir::kLong}, {}, Role::sink)},
      .refusals = {{"poke", "it takes a pointer"}, {"Opaque", "it has no public fields"}}};
}

/// A text after the front end. Any graph that comes out is verified.
struct Program {
  explicit Program(const std::string& text, std::vector<Define> defines = {}) {
    const ir::FileId file = sources.add("q.epl", text);
    graph = build_graph(sources, {file}, {std::move(defines), host_library()}, diagnostics);
    if (graph) ir::verify(*graph);
  }

  std::string report() const {
    std::string text;
    for (const ir::Diagnostic& diagnostic : diagnostics.all()) text += ir::render(diagnostic, sources);
    return text;
  }

  template <class Op>
  std::vector<Op> all() const {
    std::vector<Op> found;
    for (const ir::Node& node : graph.value().nodes) {
      if (const auto* op = std::get_if<Op>(&node.op)) found.push_back(*op);
    }
    return found;
  }

  ir::Sources sources;
  ir::Diagnostics diagnostics;
  std::optional<ir::Graph> graph;
};

}  // namespace eplc::frontend::test

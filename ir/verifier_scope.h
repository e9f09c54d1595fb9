#pragma once

#include <fmt/format.h>

#include "ir/diagnostics.h"
#include "ir/printer.h"
#include "ir/verifier_types.h"
#include "ir/walk.h"

namespace eplc::ir {

/// The columns that an expression may read, and the rules on what it reads and gives.
struct Scope {
  const Graph& graph;
  ColumnSet columns;

  /// The properties of a context and of those around it.
  static Scope of(const Graph& graph, std::optional<ContextId> context) {
    if (!context) return {graph, {}};
    return of(graph, graph.contexts[*context].parent).with(graph.contexts[*context].properties);
  }

  Scope with(const Schema& more) const {
    Scope wider = *this;
    wider.columns.insert(more.begin(), more.end());
    return wider;
  }

  void has(ColumnId column) const {
    if (!columns.contains(column)) throw Bug(fmt::format("{}#{} is not in scope", graph[column].name, index(column)));
  }
  void has(const Schema& schema) const {
    for (const ColumnId column : schema) has(column);
  }
  void has_serial(std::optional<ColumnId> serial) const {
    if (!serial) return;
    has(*serial);
    require(graph[*serial].type == kLong, "a serial is not a long");
  }

  void reads(ExprId expr) const {
    for (const ColumnId column : columns_read(graph, expr)) has(column);
  }
  void reads(const SortKey& key) const { reads(key.value); }
  void reads(const Assignment& assignment) const { gives(graph[assignment.column].type, assignment.value); }
  void reads(const std::pair<VariableId, ExprId>& set) const { gives(graph.variables[set.first].type, set.second); }
  template <class T>
  void reads(const std::optional<T>& part) const {
    if (part) reads(*part);
  }
  template <class T>
  void reads(const std::vector<T>& parts) const {
    for (const T& part : parts) reads(part);
  }

  void gives(Type type, std::optional<ExprId> expr) const {
    if (!expr) return;
    reads(*expr);
    if (graph[*expr].type != type) throw Bug(fmt::format("{} is not of type {}", print(graph, *expr), to_string(type)));
  }

  /// Each assignment is to one of `targets`.
  void assigns(const Schema& targets, const std::vector<Assignment>& assignments) const {
    reads(assignments);
    const Scope allowed = of(graph, {}).with(targets);
    for (const Assignment& assignment : assignments) allowed.has(assignment.column);
  }
};

/// Checks what a node's operator asks of its inputs, its expressions and its output.
void verify_operator(const Graph& graph, const Node& node);

}  // namespace eplc::ir

#include "ir/verifier.h"

#include <fmt/format.h>

#include <utility>

#include "ir/analysis.h"
#include "ir/diagnostics.h"
#include "ir/verifier_scope.h"
#include "ir/walk.h"

namespace eplc::ir {
namespace {

bool is_within(const Graph& graph, std::optional<ContextId> inner, std::optional<ContextId> outer) {
  return inner == outer || (inner && is_within(graph, graph.contexts[*inner].parent, outer));
}

void verify_inputs(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  const bool is_stream = std::holds_alternative<Stream>(node.op);
  const bool enters = node.context && std::holds_alternative<Enter>(node.op);
  for (const NodeId input : node.inputs) {
    require(index(input) < graph.nodes.size(), "an input does not exist");
    require(input < id || is_stream || std::holds_alternative<Open>(node.op), "it comes before its input");
    const bool leaves =
        std::holds_alternative<Open>(node.op) && is_within(graph, output_context(graph, input), node.context);
    require(is_stream || leaves ||
                output_context(graph, input) == (enters ? graph.contexts[*node.context].parent : node.context),
            "an input is in another context");
  }
}

void verify_node(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  verify_inputs(graph, id);
  require(ColumnSet(node.output.begin(), node.output.end()).size() == node.output.size(),
          "a column is in its output twice");
  // A source's generator is a call that gives events, which have no type.
  if (!std::holds_alternative<Source>(node.op)) {
    for (const ExprId expr : subexpressions(graph, exprs_of(node.op))) verify_type(graph, expr);
  }
  verify_operator(graph, node);
  const Effects effects = effects_of(graph, node.op);
  for (const NodeId other : effects.nodes) {
    require(is_within(graph, node.context, graph[other].context), "it reads state in another context");
  }
  for (const VariableId variable : effects.variables) {
    require(is_within(graph, node.context, graph.variables[variable].context), "it uses a variable of another context");
  }
}

void verify_variable(const Graph& graph, const Variable& variable) {
  for (const ExprId expr : subexpressions(graph, {variable.initial})) verify_type(graph, expr);
  Scope::of(graph, variable.context).gives(variable.type, variable.initial);
}

void verify_context(const Graph& graph, ContextId id) {
  const Context& context = graph.contexts[id];
  require(!context.parent || *context.parent < id, "it comes before the context around it");
  const Scope properties = Scope::of(graph, {}).with(context.properties);
  properties.has(context.keys);
  if (context.number) properties.has(*context.number);
}

template <class Check>
void blame(const std::string& part, Check check) {
  try {
    check();
  } catch (const std::logic_error& broken) {
    throw Bug(fmt::format("invalid graph at {}: {}", part, broken.what()));
  }
}

}  // namespace

void verify(const Graph& graph) {
  for (const ContextId id : graph.contexts.ids()) {
    blame("context " + graph.contexts[id].name, [&] { verify_context(graph, id); });
  }
  for (const Variable& variable : graph.variables) {
    blame("variable " + variable.name, [&] { verify_variable(graph, variable); });
  }
  std::set<StatementId> begun;
  std::optional<StatementId> current;
  for (const NodeId id : graph.nodes.ids()) {
    blame(fmt::format("n{} ({})", index(id), kind_name(graph[id].op)), [&] {
      const StatementId statement = graph[id].statement;
      require(std::exchange(current, statement) == statement || begun.insert(statement).second,
              "it stands apart from the other nodes of its statement");
      verify_node(graph, id);
    });
  }
}

}  // namespace eplc::ir

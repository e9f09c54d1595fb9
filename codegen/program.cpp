#include "codegen/program.h"

#include <algorithm>

#include "ir/walk.h"

namespace eplc::codegen {
namespace {

std::string stem_of(const ir::Graph& graph, const ir::Node& node) {
  if (const auto* source = std::get_if<ir::Source>(&node.op)) return source->name;
  if (const auto* stream = std::get_if<ir::Stream>(&node.op)) return stream->name;
  if (std::holds_alternative<ir::Send>(node.op)) return stem_of(graph, graph[node.inputs.front()]);
  const std::string& name = graph.statements[node.statement].name;
  return name.empty() ? fmt::format("statement{}", ir::index(node.statement) + 1) : name;
}

void add(ir::Effects& all, const ir::Effects& more) {
  all.can_fail |= more.can_fail;
  all.uses_scratch |= more.uses_scratch;
  all.nodes.insert(more.nodes.begin(), more.nodes.end());
  all.variables.insert(more.variables.begin(), more.variables.end());
}

ir::Effects effects_of_all(const ir::Graph& graph) {
  ir::Effects all;
  for (const ir::Node& node : graph.nodes) add(all, ir::effects_of(graph, node.op));
  // An initial value reads only earlier variables.
  const std::vector<ir::VariableId> variables = graph.variables.ids();
  for (auto id = variables.rbegin(); id != variables.rend(); ++id) {
    if (all.variables.contains(*id)) add(all, ir::effects_of(graph, {graph.variables[*id].initial}));
  }
  return all;
}

/// A row need not wait if it is all that its event has caused.
ir::Table<ir::NodeId, bool> queues_needed(const ir::Graph& graph, const ir::Consumers& consumers,
                                          const FragmentOptions& options) {
  ir::Table<ir::NodeId, bool> queued = ir::queued_streams(graph);
  for (ir::NodeId id : graph.nodes.ids()) {
    if (!ir::is_one_of<ir::Source>(graph[id].op) || options.links.is_placed()) continue;
    while (consumers[id].size() == 1) {
      id = consumers[id].front();
      if (!ir::is_one_of<ir::Filter, ir::Project, ir::Stream>(graph[id].op) || graph[id].inputs.size() != 1) break;
      queued[id] = false;
    }
  }
  return queued;
}

}  // namespace

Program::Program(const ir::Graph& whole, const ir::Sources& files, const FragmentOptions& chosen)
    : graph(whole),
      sources(files),
      options(chosen),
      consumers(ir::consumers_of(whole)),
      shapes(ir::shapes_of(whole)),
      queued(queues_needed(whole, consumers, chosen)),
      c(c_names(whole, chosen)),
      effects(effects_of_all(whole)),
      rows(whole),
      functions(whole.nodes.size()),
      hooks(whole.nodes.size()) {
  Namer namer;
  for (const ir::Node& node : graph.nodes) {
    names.add(namer.claim(fmt::format("{}_{}", snake_case(stem_of(graph, node)), ir::kind_name(node.op))));
    const auto* open = std::get_if<ir::Open>(&node.op);
    for (const ir::ContextId level : levels(open != nullptr ? open->context : node.context)) contexts.insert(level);
  }
  Namer context_namer;
  context_namer.claim("order");  // `in_order` is the runtime's
  for (const ir::Context& context : graph.contexts) context_names.add(context_namer.claim(snake_case(context.name)));
  for (const ir::Variable& variable : graph.variables) {
    variable_names.add(namer.claim(snake_case(variable.name) + "_variable"));
  }
  for (const ir::NodeId id : graph.nodes.ids()) {
    if (std::holds_alternative<ir::Source>(graph[id].op) || std::holds_alternative<ir::Stream>(graph[id].op)) {
      rows.of(graph[id].output, pascal_case(stem_of(graph, graph[id])) + "Row");
    }
  }
}

const RowType& Program::row_of(ir::NodeId id) { return rows.of(graph[id].output, pascal_case(names[id]) + "Row"); }

const RowType& Program::stored_row_of(ir::NodeId window) {
  if (!graph[window].inputs.empty()) return row_of(graph[window].inputs.front());
  return rows.of(ir::stored_columns(graph, window), pascal_case(names[window]) + "Row");
}

const RowType& Program::properties_of(ir::ContextId context) {
  return rows.of(graph.contexts[context].properties, pascal_case(context_names[context]) + "Properties");
}

std::string Program::room(std::uint32_t planned, std::uint32_t spare) const {
  return graph.fixed ? std::to_string(std::max(planned, 1U) + spare) : "kGrowing";
}

std::vector<ir::ContextId> Program::levels(Scope scope) const {
  std::vector<ir::ContextId> chain;
  for (; scope; scope = graph.contexts[*scope].parent) chain.insert(chain.begin(), *scope);
  return chain;
}

std::string Program::partition_type(ir::ContextId context) const {
  return fmt::format("{}Partition{}", pascal_case(context_names[context]), ir::index(context));
}

std::string Program::reach(Scope scope, std::string_view member) const {
  return scope ? fmt::format("{}.{}", partition(*scope), member) : std::string(member);
}

std::string Program::partitions(ir::ContextId context) const {
  return reach(graph.contexts[context].parent, context_names[context] + "_partitions");
}

std::string Program::signature(std::string_view name, Scope scope, const Lines& parameters) const {
  Lines all;
  for (const ir::ContextId level : levels(scope)) all.push_back(partition_type(level) + "& " + partition(level));
  return fmt::format("{}({})", name, join({join(all), join(parameters)}));
}

std::string Program::call(std::string_view name, Scope scope, const Lines& arguments) const {
  Lines all;
  for (const ir::ContextId level : levels(scope)) all.push_back(partition(level));
  return fmt::format("{}({})", name, join({join(all), join(arguments)}));
}

}  // namespace eplc::codegen

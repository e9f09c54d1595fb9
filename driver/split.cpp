#include "driver/split.h"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/fragment.h"
#include "driver/execution.h"
#include "ir/analysis.h"
#include "ir/partitioning.h"
#include "ir/statement_cuts.h"

namespace eplc::driver {
namespace {

template <class Test>
bool any_node(const ir::Graph& graph, Test test) {
  return std::ranges::any_of(graph.nodes, test);
}

template <class Test>
bool any_retention(const ir::Graph& graph, Test test) {
  return any_node(graph, [&](const ir::Node& node) {
    const auto* window = std::get_if<ir::Window>(&node.op);
    return window != nullptr && std::ranges::any_of(window->retention, test);
  });
}

/// Whether an operator, or the first value of a variable, has that effect.
bool has_effect(const ir::Graph& graph, bool ir::Effects::* effect) {
  return any_node(graph, [&](const ir::Node& node) { return ir::effects_of(graph, node.op).*effect; }) ||
         std::ranges::any_of(graph.variables, [&](const ir::Variable& variable) {
           return ir::effects_of(graph, {variable.initial}).*effect;
         });
}

bool has_any_timers(const ir::Graph& graph) {
  return any_node(graph, [](const ir::Node& node) { return ir::has_timers(node.op); });
}

bool timers_give_results(const ir::Graph& graph) {
  const ir::Table<ir::NodeId, bool> timed = ir::driven_by_timers(graph);
  return std::ranges::any_of(
      graph.nodes.ids(), [&](ir::NodeId id) { return timed[id] && std::holds_alternative<ir::Sink>(graph[id].op); });
}

/// Some operators look at the clock without setting a timer.
bool ignores_time(const ir::Graph& graph) {
  const auto looks_at_clock = [](const ir::Retention& keep) {
    return std::holds_alternative<ir::KeepFirst>(keep) || std::holds_alternative<ir::KeepWhile>(keep);
  };
  return !has_any_timers(graph) && !has_effect(graph, &ir::Effects::reads_clock) &&
         !any_retention(graph, looks_at_clock) && !any_node(graph, [](const ir::Node& node) {
           return ir::is_one_of<ir::Pace, ir::Throttle, ir::WarmUp>(node.op);
         });
}

/// A cascade that runs away ends the run in the middle of a batch.
bool may_run_away(const ir::Graph& graph) {
  return std::ranges::any_of(graph.nodes.ids(), [&](ir::NodeId id) {
    return std::holds_alternative<ir::Stream>(graph[id].op) &&
           std::ranges::any_of(graph[id].inputs, [&](ir::NodeId input) { return input > id; });
  });
}

/// Nothing if values that are equal may differ in their bytes: `0.0` and `-0.0`, or `1` and `1.0`.
std::optional<KeyFields> fields_of_keys(const ir::Graph& graph, const ir::SourceKeys& keys) {
  KeyFields fields;
  for (const ir::NodeId id : graph.nodes.ids()) {
    const auto* source = std::get_if<ir::Source>(&graph[id].op);
    if (source == nullptr) continue;
    fields.emplace_back();
    if (!keys.contains(id)) continue;
    const ir::Type type = graph[keys.at(id)].type;
    if (ir::is_floating(type) || type == ir::kDynamic) return std::nullopt;
    fields.back() = std::ranges::find(source->fields, keys.at(id), &ir::Field::column) - source->fields.begin();
  }
  return fields;
}

/// Each lane keeps the state that other keys had at the split, so their timers must not show: as results, as open
/// windows, or as rows that are lost.
std::optional<KeyFields> lane_keys(const ir::Graph& graph) {
  if (timers_give_results(graph) || any_node(graph, holds_rows_back) || may_run_away(graph)) return std::nullopt;
  if (has_any_timers(graph) && has_effect(graph, &ir::Effects::can_fail)) return std::nullopt;
  return key_fields(graph);
}

/// Whether it inserts one row for each that is inserted, and no other.
bool inserts_row_for_row(const ir::Op& op) {
  const auto slides = [](const ir::Retention& keep) {
    return std::holds_alternative<ir::KeepLast>(keep) || std::holds_alternative<ir::KeepRecent>(keep);
  };
  if (const auto* window = std::get_if<ir::Window>(&op))
    return window->retention.size() == 1 && slides(window->retention[0]);
  if (const auto* pick = std::get_if<ir::Pick>(&op)) return pick->rows == ir::Pick::Rows::inserted;
  if (const auto* aggregate = std::get_if<ir::Aggregate>(&op))
    return aggregate->report == ir::Aggregate::Report::each_row && aggregate->sets.empty();
  return ir::is_one_of<ir::Source, ir::Project, ir::Prior, ir::Sink>(op);
}

std::vector<std::uint32_t> results_per_event(const ir::Graph& graph) {
  if (has_effect(graph, &ir::Effects::can_fail)) return {};
  const ir::Table<ir::NodeId, ir::Shape> shapes = ir::shapes_of(graph);
  std::vector<std::uint32_t> counts;
  ir::Table<ir::NodeId, std::size_t> input_of;
  for (const ir::Node& node : graph.nodes) {
    const bool is_source = std::holds_alternative<ir::Source>(node.op);
    if (!inserts_row_for_row(node.op) || node.inputs.empty() != is_source) return {};
    input_of.add(is_source ? counts.size() : input_of[node.inputs[0]]);
    if (is_source) counts.push_back(0);
    if (!std::holds_alternative<ir::Sink>(node.op)) continue;
    if (shapes[node.inputs[0]].removes) return {};
    ++counts[input_of[node.inputs[0]]];
  }
  return counts;
}

/// Roughly, when the cache does not have them.
double seconds_to_compile(const ir::Graph& graph) { return 0.5 + (0.005 * static_cast<double>(graph.nodes.size())); }

std::vector<const core::Descriptor*> compile_parts(const Program& program, std::size_t most) {
  std::vector<const core::Descriptor*> parts;
  for (const ir::Graph& graph : ir::cut_between_statements(program.graph, most)) {
    const std::string name = fmt::format("eplc_part{}", parts.size());
    parts.push_back(&load_fragment(program, name, codegen::print_fragment(graph, program.sources, {name})));
  }
  return parts;
}

}  // namespace

bool holds_rows_back(const ir::Node& node) {
  const auto* window = std::get_if<ir::Window>(&node.op);
  return window != nullptr ? std::ranges::any_of(window->retention, ir::holds_batches)
                           : ir::is_one_of<ir::Pace, ir::Hold>(node.op);
}

std::optional<KeyFields> key_fields(const ir::Graph& graph) {
  const std::optional<ir::SourceKeys> keys = ir::find_partition_keys(graph);
  return keys ? fields_of_keys(graph, *keys) : std::nullopt;
}

host::Split split_of(const Program& program, const RunOptions& options) {
  const ir::Graph& graph = program.graph;
  host::Split split{lane_keys(graph), {}, timers_give_results(graph), ignores_time(graph)};
  if (split.keys) split.results_per_event = results_per_event(graph);
  // When draining, one statement's last timer sets the time of another's rows.
  if (options.replay.drain && (split.timers_give_results || any_node(graph, holds_rows_back))) return split;
  // Whoever asks for threads is taken to run the queries again, when the cache has the parts.
  const double cost = options.query.threads > 0 ? 0.05 : seconds_to_compile(graph);
  split.statements = [&program, cost](std::size_t threads, double seconds) {
    return seconds > cost ? std::optional(compile_parts(program, threads)) : std::nullopt;
  };
  return split;
}

}  // namespace eplc::driver

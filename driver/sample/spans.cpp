#include "driver/sample/spans.h"

#include <fmt/core.h>

#include <filesystem>

#include "driver/exit.h"
#include "driver/placed/boundary.h"
#include "ir/analysis.h"
#include "placement/system/deployment.h"
#include "runtime/host/input.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

using Spans = std::map<ir::NodeId, TimeSpan>;

struct Arrivals {
  core::Time first = 0;
  core::Time last = 0;
  std::uint64_t count = 0;

  /// The last event has its interval too.
  TimeSpan span() const {
    const double length = static_cast<double>(last) - static_cast<double>(first);
    return {static_cast<double>(first), static_cast<double>(last) + (length / static_cast<double>(count - 1))};
  }
};

void require_files(const host::InputOptions& sample, host::Inputs inputs) {
  for (const host::InputFile& file : sample.files) {
    std::error_code absent;
    if (file.path == "-" || std::filesystem::is_other(file.path, absent)) {
      throw Failure(Exit::usage, fmt::format("--sample: '{}' is read more than once, so it must be a file", file.path));
    }
    if (!file.stream.empty() && !host::find_input(inputs, file.stream)) {
      throw Failure(Exit::usage, fmt::format("--sample: the queries have no input '{}'; they have {}", file.stream,
                                             host::list_names(inputs)));
    }
  }
}

std::vector<Arrivals> count_arrivals(host::Inputs inputs, const host::InputOptions& sample) {
  std::vector<Arrivals> all(inputs.size);
  const auto source = host::open_inputs(inputs, sample);
  for (host::Events events = source->read(); events.size > 0; events = source->read()) {
    for (const host::Event& event : events) {
      if (event.input == host::kClockOnly) continue;
      Arrivals& arrivals = all[event.input];
      arrivals = {arrivals.count > 0 ? arrivals.first : event.time, event.time, arrivals.count + 1};
    }
  }
  for (const host::InputFile& file : sample.files) {
    const auto has_rate = [](const Arrivals& arrivals) { return arrivals.last > arrivals.first; };
    if (file.stream.empty() ? std::ranges::any_of(all, has_rate)
                            : has_rate(all[*host::find_input(inputs, file.stream)]))
      continue;
    throw Failure(Exit::fault,
                  fmt::format("the sample '{}' gives no rate: it needs events at two times at least", file.path));
  }
  return all;
}

Spans source_spans(const ir::Graph& graph, const host::InputOptions& sample) {
  const Boundary boundary(graph);
  require_files(sample, boundary.inputs());
  const std::vector<Arrivals> arrivals = count_arrivals(boundary.inputs(), sample);
  Spans spans;
  for (const ir::NodeId id : graph.nodes.ids()) {
    const auto* source = std::get_if<ir::Source>(&graph[id].op);
    if (source == nullptr) continue;
    const Arrivals& seen = arrivals[position_of(boundary.inputs(), source->name).value()];
    if (seen.last > seen.first) spans[id] = seen.span();
  }
  return spans;
}

/// Whether anything but its inputs, and what they depend on, can decide its rows.
bool depends_on_more(const ir::Graph& graph, ir::NodeId id, bool modified) {
  const ir::Node& node = graph[id];
  const ir::Effects effects = ir::effects_of(graph, node.op);
  return modified || node.context || node.inputs.empty() || !effects.nodes.empty() || !effects.variables.empty();
}

std::optional<TimeSpan> joint_span(const Spans& spans, const std::vector<ir::NodeId>& ids) {
  std::optional<TimeSpan> joint;
  for (const ir::NodeId id : ids) {
    const auto span = spans.find(id);
    if (span == spans.end()) return std::nullopt;
    joint = joint.value_or(span->second) | span->second;
  }
  return joint;
}

}  // namespace

SampleSpans spans_of(const ir::Graph& graph, const host::InputOptions& sample) {
  SampleSpans spans{source_spans(graph, sample)};
  spans.whole = joint_span(spans.operators, placement::sources_in_use(graph));
  const auto modified = ir::modified_windows(graph);
  for (const ir::NodeId id : graph.nodes.ids()) {
    if (std::holds_alternative<ir::Source>(graph[id].op)) continue;
    const auto own =
        depends_on_more(graph, id, modified[id]) ? std::nullopt : joint_span(spans.operators, graph[id].inputs);
    if (own || spans.whole) spans.operators[id] = own ? *own : *spans.whole;
  }
  return spans;
}

}  // namespace eplc::driver

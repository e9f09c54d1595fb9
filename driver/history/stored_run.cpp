#include "driver/history/stored_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/history/travel.h"
#include "driver/placed/boundary.h"
#include "placement/system/deployment.h"
#include "runtime/host/history/with_tables.h"
#include "runtime/host/link/block_reader.h"
#include "runtime/host/live/attachment.h"

namespace eplc::driver {
namespace {

using host::history::Heading;

static_assert(host::kKeptSuffix == ir::kKeptSuffix);

std::optional<ir::Keeping> keeping_of(const ir::Graph& graph, std::string_view output) {
  for (const ir::Node& node : graph.nodes) {
    if (const auto* sink = std::get_if<ir::Sink>(&node.op); sink != nullptr && sink->name == output)
      return sink->keeping;
  }
  return std::nullopt;
}

bool keeps_streams(const ir::Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const ir::Node& node) {
    const auto* sink = std::get_if<ir::Sink>(&node.op);
    return sink != nullptr && sink->keeping;
  });
}

std::vector<const ir::Source*> loaded_sources(const ir::Graph& graph) {
  std::vector<const ir::Source*> sources;
  for (const ir::NodeId id : placement::sources_in_use(graph)) {
    if (const auto& source = std::get<ir::Source>(graph[id].op); source.loading) sources.push_back(&source);
  }
  return sources;
}

host::history::TableOrigin origin_of(const ir::Source& table, const RunOptions& options) {
  const ir::Loading& loading = table.loading.value();
  if (loading.store == ir::Loading::Store::sqlite) return {loading.place, loading.query, "", {}, loading.keys};
  if (options.query.past.empty())
    throw Failure(Exit::usage, fmt::format("the table '{}' is loaded from a history; give --past FILE", table.name));
  return {options.query.past, "", loading.place, loading.last, loading.keys};
}

}  // namespace

StoredRun::StoredRun(const Program& program, const RunOptions& options) : program_(program), options_(options) {
  if (!options.history.keep.empty() && !keeps_streams(program.graph))
    throw Failure(Exit::usage, "--keep: the queries keep no stream; put @Keep(30 days) before one");
}

bool StoredRun::is_needed() const {
  return !options_.query.past.empty() || keeps_streams(program_.graph) || !loaded_sources(program_.graph).empty();
}

void StoredRun::refuse_if_needed(std::string_view how) const {
  if (is_needed()) throw Failure(Exit::usage, fmt::format("--past, --keep and @Load cannot be used {}", how));
}

bool StoredRun::may_wait() const { return options_.history.follow || !host::is_repeatable(options_.input); }

host::PrintOptions StoredRun::print_options() const {
  host::PrintOptions print = options_.print;
  std::vector<std::string> shown;
  for (const ir::Node& node : program_.graph.nodes) {
    if (const auto* sink = std::get_if<ir::Sink>(&node.op); sink != nullptr && !sink->keeping)
      shown.push_back(sink->name);
  }
  if (print.output.empty() && shown.size() == 1 && keeps_streams(program_.graph)) print.output = shown.front();
  return print;
}

host::ResultSink& StoredRun::intercept(host::Outputs outputs, host::ResultSink& printer) {
  if (!is_needed()) return printer;
  host::history::KeeperOptions keeping{options_.history.keep, {}, may_wait()};
  for (const core::OutputInfo& output : outputs) {
    std::optional<Heading>& heading = keeping.headings.emplace_back();
    if (const std::optional<ir::Keeping> kept = keeping_of(program_.graph, output.name)) {
      heading = {host::history::kept_name(output.name), kept->span,
                 kept->is_dense ? host::pack::Goal::size : host::pack::Goal::speed,
                 host::history::kept_fields(host::fields_of(output))};
    }
  }
  return keeper_.emplace(outputs, std::move(keeping), clock_, printer);
}

std::unique_ptr<host::BatchSource> StoredRun::open_events(host::Inputs inputs, ProgressLine* progress) {
  Journey journey{.start = options_.input.start};
  if (options_.query.past.empty() || !options_.input.files.empty()) {
    std::unique_ptr<host::Intake> intake = driver::open_events(program_, inputs, options_.input);
    if (progress != nullptr) progress->watch(*intake);
    journey.events = std::move(intake);
  }
  if (!is_needed()) return std::move(journey.events);
  if (!options_.query.past.empty()) journey = travel(program_, options_, inputs, std::move(journey.events));
  if (journey.from) keeper_->begin_at(*journey.from);
  report_ = std::move(journey.report);
  auto events = host::history::clocked(inputs, std::move(journey.events), journey.start, clock_);
  std::vector<host::history::LoadedTable> tables;
  for (const ir::Source* source : loaded_sources(program_.graph)) {
    const std::uint32_t input = position_of(inputs, source->name).value();
    tables.push_back(
        {input, {inputs[input], origin_of(*source, options_)}, may_wait() ? source->loading->refresh : std::nullopt});
  }
  if (tables.empty()) return events;
  return std::make_unique<host::history::WithTables>(inputs, std::move(events), std::move(tables), journey.from);
}

void StoredRun::finish(host::ReplayReport& report) {
  if (keeper_) keeper_->finish();
  report.warn(report_.warnings);
  report.notes.insert(report.notes.end(), report_.notes.begin(), report_.notes.end());
}

}  // namespace eplc::driver

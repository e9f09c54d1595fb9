#include "runtime/host/live/results.h"

#include <algorithm>
#include <cstddef>
#include <map>

#include "runtime/host/batch.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

struct LateResult {
  eplc_result head;
  eplc_text stream;
  std::int64_t time;
  eplc_text reason;
  eplc_text record;
  bool is_null;
};

constexpr core::FieldInfo late_field(const char* name, core::FieldType type, std::uint32_t offset) {
  return {name, type, false, false, true, -1, offset, offsetof(LateResult, is_null)};
}

constexpr core::FieldInfo kLateFields[] = {late_field("stream", core::FieldType::string, offsetof(LateResult, stream)),
                                           late_field("time", core::FieldType::int64, offsetof(LateResult, time)),
                                           late_field("reason", core::FieldType::string, offsetof(LateResult, reason)),
                                           late_field("record", core::FieldType::string, offsetof(LateResult, record))};

eplc_text c_text(std::string_view text) { return {text.data(), static_cast<std::uint32_t>(text.size())}; }

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::count(names.begin(), names.end(), name) > 0;
}

std::vector<core::OutputInfo> with_late_output(const core::Descriptor& fragment) {
  std::vector<core::OutputInfo> outputs(outputs_of(fragment).begin(), outputs_of(fragment).end());
  const bool is_taken = std::any_of(outputs.begin(), outputs.end(),
                                    [](const auto& output) { return std::string_view(output.name) == kLateOutput; });
  outputs.push_back({is_taken ? "late_input" : kLateOutput, kLateFields, std::size(kLateFields), sizeof(LateResult)});
  return outputs;
}

std::vector<Attachment> with_standard_output(const std::vector<core::OutputInfo>& outputs,
                                             const ResultOptions& options) {
  std::vector<Attachment> sinks = options.sinks;
  const std::string& only = options.print.output;
  if (!only.empty() && !lists(options.muted, only) &&
      std::none_of(outputs.begin(), outputs.end(), [&](const auto& output) { return output.name == only; }))
    throw UsageError("this node has no output " + quote(only) + "; it has " + list_names(outputs));
  for (const core::OutputInfo& output : outputs) {
    const bool has_sink = std::any_of(options.sinks.begin(), options.sinks.end(),
                                      [&](const Attachment& sink) { return sink.name == output.name; });
    const bool would_spoil_csv = &output == &outputs.back() && options.print.format == PrintOptions::Format::csv;
    if (only.empty() ? !has_sink && !would_spoil_csv : only == output.name)
      sinks.push_back(make_attachment(Role::sink, output.name, "stdout"));
  }
  return sinks;
}

struct Destination {
  SinkOptions sink;
  SpoolOptions spool;
};

/// By endpoint. One that only muted outputs name is there for what it may still hold.
std::map<std::string, Destination> destinations(const std::vector<core::OutputInfo>& outputs,
                                                const ResultOptions& options, bool revised) {
  std::map<std::string, Destination> all;
  for (const Attachment& one : with_standard_output(outputs, options)) {
    const Destination first{{one.endpoint, view_of(outputs), {}, {}, options.print.format, options.keys}, one.spool};
    auto& [sink, spool] = all.try_emplace(one.endpoint.text, first).first->second;
    sink.revised |= revised && one.name != outputs.back().name;
    sink.files_folder = options.print.files_folder;
    if (!lists(sink.chosen, one.name) && !lists(options.muted, one.name)) sink.chosen.push_back(one.name);
    sink.start = options.start;
    sink.attachments.push_back(one);
    sink.tags.insert(sink.tags.end(), one.tags.begin(), one.tags.end());
    // No output loses rows for the sake of another's policy.
    if (one.spool.when_full == SpoolOptions::WhenFull::wait) spool.when_full = one.spool.when_full;
  }
  return all;
}

}  // namespace

Results::Results(Station& station, const core::Descriptor& fragment, const ResultOptions& options) : station_(station) {
  refit(fragment, options);
}

void Results::check(const core::Descriptor& fragment, const ResultOptions& options) {
  const std::vector<core::OutputInfo> outputs = with_late_output(fragment);
  for (const auto& [endpoint, destination] : destinations(outputs, options, fragment.keeps_history))
    open_sink(destination.sink);
}

void Results::refit(const core::Descriptor& fragment, const ResultOptions& options) {
  outputs_ = with_late_output(fragment);
  routes_.assign(outputs_.size(), {});
  for (const auto& [endpoint, destination] : destinations(outputs_, options, fragment.keeps_history)) {
    SinkOutlet*& outlet = outlets_[endpoint];
    if (outlet != nullptr) outlet->refit(destination.sink);
    if (outlet == nullptr)
      outlet = &station_.add<SinkOutlet>("results for " + endpoint, destination.sink, destination.spool);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (lists(destination.sink.chosen, outputs_[i].name)) routes_[i].outlets.push_back(outlet);
    }
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) routes_[i].urgent = lists(options.urgent, outputs_[i].name);
}

void Results::take(const eplc_result* first, std::size_t count) {
  const eplc_result* unmarked = first;
  for (std::size_t i = 0; mark && i < count; ++i, unmarked = eplc_next_result(unmarked))
    mark(const_cast<eplc_result&>(*unmarked));
  while (count > 0) {
    ResultRun run{first, 0, first->output + 1U < outputs_.size() ? coverage_ : nullptr};
    for (; run.count < count && first->output == run.first->output && first->mark == run.first->mark; ++run.count)
      first = eplc_next_result(first);
    count -= run.count;
    const Route& route = routes_[run.first->output];
    for (SinkOutlet* outlet : route.outlets) outlet->take(run, route.urgent);
  }
}

void Results::take_late(core::Time now, const LateRow& row) {
  const eplc_result head{now, sizeof(LateResult), static_cast<std::uint16_t>(outputs_.size() - 1), false, 0};
  const LateResult result{head, c_text(row.stream), row.time, c_text(row.reason), c_text(row.record), false};
  take(&result.head, 1);
}

}  // namespace eplc::host

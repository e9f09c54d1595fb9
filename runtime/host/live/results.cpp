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

}  // namespace

Results::Results(Station& station, const core::Descriptor& fragment, const ResultOptions& options)
    : outputs_(outputs_of(fragment).begin(), outputs_of(fragment).end()), routes_(outputs_.size() + 1) {
  const bool is_taken = std::any_of(outputs_.begin(), outputs_.end(),
                                    [](const auto& output) { return std::string_view(output.name) == kLateOutput; });
  outputs_.push_back({is_taken ? "late_input" : kLateOutput, kLateFields, std::size(kLateFields), sizeof(LateResult)});
  std::map<std::string, std::vector<Attachment>> by_endpoint;
  for (const Attachment& sink : with_standard_output(options)) by_endpoint[sink.endpoint.text].push_back(sink);
  for (const auto& [endpoint, sinks] : by_endpoint) open(station, sinks, options);
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    routes_[i].urgent = std::count(options.urgent.begin(), options.urgent.end(), outputs_[i].name) > 0;
}

std::vector<Attachment> Results::with_standard_output(const ResultOptions& options) const {
  std::vector<Attachment> sinks = options.sinks;
  const std::string& only = options.print.output;
  if (!only.empty() &&
      std::none_of(outputs_.begin(), outputs_.end(), [&](const auto& output) { return output.name == only; }))
    throw UsageError("this node has no output " + quote(only) + "; it has " + list_names(outputs_));
  for (const core::OutputInfo& output : outputs_) {
    const bool has_sink = std::any_of(options.sinks.begin(), options.sinks.end(),
                                      [&](const Attachment& sink) { return sink.name == output.name; });
    const bool would_spoil_csv = &output == &outputs_.back() && options.print.format == PrintOptions::Format::csv;
    if (only.empty() ? !has_sink && !would_spoil_csv : only == output.name)
      sinks.push_back(make_attachment(Role::sink, output.name, "stdout"));
  }
  return sinks;
}

void Results::open(Station& station, const std::vector<Attachment>& sinks, const ResultOptions& options) {
  SinkOptions sink{sinks.front().endpoint, view_of(outputs_), {}, {}, options.print.format, options.keys};
  SpoolOptions spool = sinks.front().spool;
  sink.files_folder = options.print.files_folder;
  for (const Attachment& one : sinks) {
    if (std::count(sink.chosen.begin(), sink.chosen.end(), one.name) == 0) sink.chosen.push_back(one.name);
    sink.tags.insert(sink.tags.end(), one.tags.begin(), one.tags.end());
    // No output loses rows for the sake of another's policy.
    if (one.spool.when_full == SpoolOptions::WhenFull::wait) spool.when_full = one.spool.when_full;
  }
  auto& outlet = station.add<SinkOutlet>("results for " + sink.endpoint.text, sink, spool);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (std::count(sink.chosen.begin(), sink.chosen.end(), outputs_[i].name) > 0) routes_[i].outlets.push_back(&outlet);
  }
}

void Results::take(const eplc_result* first, std::size_t count) {
  while (count > 0) {
    ResultRun run{first, 0, first->output + 1U < outputs_.size() ? coverage_ : nullptr};
    for (; run.count < count && first->output == run.first->output; ++run.count) first = eplc_next_result(first);
    count -= run.count;
    const Route& route = routes_[run.first->output];
    for (SinkOutlet* outlet : route.outlets) outlet->take(run, route.urgent);
  }
}

void Results::take_late(core::Time now, const LateRow& row) {
  const eplc_result head{now, sizeof(LateResult), static_cast<std::uint16_t>(outputs_.size() - 1), false};
  const LateResult result{head, c_text(row.stream), row.time, c_text(row.reason), c_text(row.record), false};
  take(&result.head, 1);
}

}  // namespace eplc::host

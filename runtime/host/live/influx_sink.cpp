#include <algorithm>
#include <cmath>

#include "runtime/host/live/cells.h"
#include "runtime/host/live/sink.h"
#include "runtime/host/load/mark.h"
#include "runtime/host/net/http.h"
#include "runtime/host/text/payload_files.h"
#include "runtime/host/text/text_window.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr std::int64_t kNsPerMs = 1'000'000;
constexpr core::Time kLatestMs = (INT64_MAX / kNsPerMs) - 1000;

/// A name or a tag's value. The protocol has no escape for a line break or a backslash there, so they become `_`.
void put_name(TextBuffer& line, std::string_view name, std::string_view specials = ", =") {
  for (const char c : name) {
    if (specials.find(c) != std::string_view::npos) line.put('\\');
    line.put(is_line_break(c) || c == '\\' ? '_' : c);
  }
}

struct ValueWriter {
  TextBuffer& line;
  bool is_tag;

  void operator()(std::monostate /*null*/) const {}
  void operator()(bool value) const { line.put(value ? "true" : "false"); }
  void operator()(double value) const { line.put_floating(value); }
  void operator()(std::int64_t value) const {
    line.put_integer(value);
    if (!is_tag) line.put('i');
  }
  void operator()(std::string_view text) const {
    if (is_tag) return put_name(line, text);
    line.put('"');
    for (const char c : text) {
      if (c == '"' || c == '\\') line.put('\\');
      line.put(c);
    }
    line.put('"');
  }
};

/// InfluxDB has no null, NaN, infinity or empty tag.
bool can_hold(const Cell& cell, bool is_tag) {
  if (const auto* number = std::get_if<double>(&cell)) return std::isfinite(*number);
  if (const auto* text = std::get_if<std::string_view>(&cell)) return !is_tag || !text->empty();
  return !std::holds_alternative<std::monostate>(cell);
}

/// `user:password` as `mqtt.auth` has it; or a scheme, a space and the rest, such as `Token ...`.
std::string authorization(const std::string& secret) {
  return secret.find(':') < secret.find(' ') ? to_base64(secret, "Basic ") : secret;
}

/// A point for each result. Points of one millisecond get nanoseconds of their own, so that none replaces another,
/// while a point that is written again replaces itself.
class InfluxSink final : public Sink {
 public:
  explicit InfluxSink(const SinkOptions& options)
      : options_(options), cells_(options.outputs.begin(), options.outputs.end()) {
    if (options_.endpoint.number == 0) options_.endpoint.number = 8086;
    if (options_.endpoint.uses_tls()) options_.keys.require(options_.endpoint.text);
  }

  Position first_position() const override { return static_cast<Position>(INT64_MIN); }

  void encode(const ResultRun& results, Position& position, Bytes& record) override {
    line_.clear();
    const eplc_result* result = results.first;
    for (std::size_t i = 0; i < results.count; ++i, result = eplc_next_result(result)) {
      const std::int64_t time = std::clamp(result->time, -kLatestMs, kLatestMs) * kNsPerMs;
      position = static_cast<Position>(std::max(time, static_cast<std::int64_t>(position) + 1));
      put_point(result, results.coverage, static_cast<std::int64_t>(position));
    }
    append(record, bytes_of(line_.text()));
  }

  void write(const Consignment& consignment) override {
    std::string lines;
    consignment.each_record([&](ByteView record, Offset /*end*/) { lines += text_in(record); });
    Stream server = dial(options_.endpoint, options_.keys, "");
    const std::string login = authorization(options_.keys.secret("influx.auth"));
    const HttpResponse response = exchange(
        server, "POST /write?db=" + percent_encoded(options_.endpoint.path),
        "Host: " + options_.endpoint.place + "\r\n" + (login.empty() ? "" : "Authorization: " + login + "\r\n"), lines);
    if (response.status / 100 == 2) return;
    const std::string reason =
        options_.endpoint.text + " answers " + std::to_string(response.status) + " " + clip(response.body, 200);
    // It has stored the rest, and would never take these.
    if (response.body.find("beyond retention policy") == std::string::npos) throw Error(reason);
    complaint_.make(reason);
  }

 private:
  void put_point(const eplc_result* result, const eplc_coverage* coverage, std::int64_t stamp) {
    const std::string_view measurement = options_.outputs[result->output].name;
    if (starts_with(measurement, "#")) line_.put('_');
    put_name(line_, measurement, ", ");
    put_cells(result, true);
    line_.put(result->removed ? " eplc_removed=true" : " eplc_removed=false");
    if (coverage != nullptr) line_.put(",eplc_silent=" + std::to_string(coverage->silent) + "i");
    if (shed_percent(*result) > 0) line_.put(",eplc_shed=" + shed_share(*result));
    put_cells(result, false);
    line_.put(' ');
    line_.put_integer(stamp);
    line_.put('\n');
  }

  void put_cells(const eplc_result* result, bool tags) {
    Cells& cells = cells_[result->output];
    for (const FlatField& column : cells.columns()) {
      if ((std::count(options_.tags.begin(), options_.tags.end(), column.name) > 0) != tags) continue;
      const Cell cell = cells.get(column, result);
      if (!can_hold(cell, tags)) continue;
      line_.put(',');
      put_name(line_, column.name == "time" ? "time_" : column.name);
      line_.put('=');
      std::visit(ValueWriter{line_, tags}, cell);
    }
  }

  SinkOptions options_;
  std::vector<Cells> cells_;
  TextBuffer line_;
  Complaint complaint_;
};

}  // namespace

std::unique_ptr<Sink> open_influx_sink(const SinkOptions& options) { return std::make_unique<InfluxSink>(options); }

}  // namespace eplc::host

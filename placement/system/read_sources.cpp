#include <algorithm>
#include <cstdlib>

#include "placement/system/reader.h"

namespace eplc::placement {
namespace {

/// A plain number is bytes too.
std::optional<std::uint32_t> read_length(const Record& record) {
  const Json* json = record.find("length");
  if (json == nullptr || json->kind == Json::Kind::number) return record.count("length");
  const auto bytes = record.positive("length", Dimension::size);
  return bytes ? std::optional(static_cast<std::uint32_t>(std::min<double>(*bytes, UINT32_MAX))) : std::nullopt;
}

std::optional<ir::DeclaredRange> value_range(Reader& reader, const Json& json) {
  const auto is_number = [](const Json& item) { return item.kind == Json::Kind::number; };
  if (json.kind == Json::Kind::array && json.items.size() == 2 && std::ranges::all_of(json.items, is_number) &&
      json.items[0].number <= json.items[1].number) {
    return ir::DeclaredRange{json.items[0].number, json.items[1].number};
  }
  reader.diagnostics.error(json.where, "'range' must be the lowest and the highest value", "such as [0, 255]");
  return std::nullopt;
}

constexpr double kLeastStep = 1e-30;
constexpr double kMostStep = 1e15;

/// A number, or a share such as "1%".
void read_max_error(Reader& reader, const Record& record, ir::FieldLimits& limits) {
  const Json* json = record.find("max_error");
  if (json == nullptr || json->kind != Json::Kind::string) {
    limits.max_error = record.number("max_error", kLeastStep, kMostStep);
    return;
  }
  const std::string text = record.text("max_error").value();
  char* rest = nullptr;
  const double percent = std::strtod(text.c_str(), &rest);
  if ((std::string_view(rest) == "%" || std::string_view(rest) == " %") && percent > 0 && percent < 100) {
    limits.max_share = percent / 100;
  } else {
    reader.diagnostics.error(json->where, "'max_error' must be a number, or a share below 100%",
                             R"(such as 0.5 or "1%")");
  }
}

ir::FieldLimits read_field(Reader& reader, const Json& json) {
  const Record record(json, "a field", {}, {"keys", "length", "items", "range", "scale", "max_error"},
                      reader.diagnostics);
  const Json* range = record.find("range");
  ir::FieldLimits limits{record.count("keys"), read_length(record), record.count("items"),
                         range != nullptr ? value_range(reader, *range) : std::nullopt,
                         record.number("scale", kLeastStep, kMostStep)};
  read_max_error(reader, record, limits);
  return limits;
}

SourceEntry read_source(Reader& reader, const Json& json) {
  const Record record(json, "a source", {},
                      with_wiring({"at", "rate", "max_rate", "burst", "fields", "device_key", "areas"}, kSourceWiring),
                      reader.diagnostics);
  SourceEntry entry{.at = reader.node(record, "at"),
                    .rate_hz = record.positive("rate", Dimension::rate),
                    .max_rate_hz = record.positive("max_rate", Dimension::rate),
                    .burst = record.count("burst"),
                    .fields = reader.named(record, "fields", read_field),
                    .device_key = record.text("device_key"),
                    .areas = reader.named(record, "areas", read_node_name),
                    .wiring = read_wiring(record, kSourceWiring)};
  if (entry.rate_hz && entry.max_rate_hz && entry.rate_hz > entry.max_rate_hz) {
    reader.diagnostics.error(record.where("max_rate"), "'max_rate' is below 'rate'");
  }
  // So that they are checked to be fields.
  if (entry.device_key) entry.fields.push_back({*entry.device_key, record.where("device_key"), {}});
  for (const Named<DeviceId>& area : entry.areas) entry.fields.push_back({area.name, area.where, {}});
  return entry;
}

ir::StatementLimits read_capacity(Reader& reader, const Json& json) {
  const Record record(json, "a capacity", {}, {"rows", "keys", "length"}, reader.diagnostics);
  return {record.count("rows"), record.count("keys"), read_length(record)};
}

ir::StatementLimits read_estimate(Reader& reader, const Json& json) {
  return {.passes = Record(json, "an estimate", {"passes"}, {}, reader.diagnostics).number("passes", 0, 1)};
}

}  // namespace

void read_sources(Reader& reader, const Record& file) {
  reader.system.sources = reader.named(file, "sources", read_source);
  reader.system.sources_where = file.where("sources");
  reader.system.capacities = reader.named(file, "capacities", read_capacity);
  reader.system.estimates = reader.named(file, "estimates", read_estimate);
}

}  // namespace eplc::placement

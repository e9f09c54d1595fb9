// Quality curves, stated costs, and the share of a processor that a node has.
#include <fmt/core.h>

#include <cstdlib>

#include "placement/system/reader.h"

namespace eplc::placement {
namespace {

constexpr double kMostCores = 1e6;

using ReadNumber = std::optional<double> (*)(const Json&, ir::Diagnostics&);

/// `0.4` or `"40%"`.
std::optional<double> read_share(const Json& json, ir::Diagnostics& diagnostics) {
  if (json.kind == Json::Kind::number) return json.number;
  char* rest = nullptr;
  const double percent = std::strtod(json.text.c_str(), &rest);
  if (rest != json.text.c_str() && as_keyword(rest) == "%") return percent / 100;
  diagnostics.error(json.where, "this must be a number or a percentage", R"(such as 0.4 or "40%")");
  return std::nullopt;
}

std::optional<double> read_seconds(const Json& json, ir::Diagnostics& diagnostics) {
  const auto read = read_quantity(json, {Dimension::duration}, diagnostics);
  return read ? std::optional(read->value) : std::nullopt;
}

std::optional<double> read_plain_number(const Json& json, ir::Diagnostics& diagnostics) {
  if (json.kind == Json::Kind::number) return json.number;
  diagnostics.error(json.where, "this must be a number, without quotes");
  return std::nullopt;
}

ir::Curve read_curve(const Record& quality, std::string_view key, ReadNumber position, ir::Diagnostics& diagnostics) {
  ir::Curve curve{.where = quality.where(key)};
  for (const Json& point : quality.items(key, Json::Kind::array)) {
    if (point.kind != Json::Kind::array || point.items.size() != 2) {
      diagnostics.error(point.where, fmt::format("a point is a {} and its quality", key), "write it as [x, y]");
      return {};
    }
    curve.points.push_back(
        {position(point.items[0], diagnostics).value_or(0), read_share(point.items[1], diagnostics).value_or(0)});
  }
  return curve;
}

}  // namespace

std::optional<ir::Quality> read_quality(Reader& reader, const Record& output) {
  const Json* json = output.find("quality");
  if (json == nullptr) return std::nullopt;
  if (json->kind == Json::Kind::boolean && json->text == "false") return ir::Quality{};
  const std::size_t reported = reader.diagnostics.all().size();
  const Record record(*json, "a quality", {}, {"delay", "loss", "value", "field", "seed"}, reader.diagnostics);
  ir::Quality quality{.delay = read_curve(record, "delay", read_seconds, reader.diagnostics),
                      .loss = read_curve(record, "loss", read_share, reader.diagnostics),
                      .value = read_curve(record, "value", read_plain_number, reader.diagnostics),
                      .field = record.text("field").value_or(""),
                      .seed = static_cast<std::uint32_t>(record.number("seed", 0, UINT32_MAX).value_or(0)),
                      .where = json->where};
  if (reader.diagnostics.all().size() == reported) ir::check_quality(quality, reader.diagnostics);
  return quality;
}

std::optional<double> read_cpu(Reader& reader, const Record& node) {
  const Json* json = node.find("cpu");
  const auto share = json != nullptr ? read_share(*json, reader.diagnostics) : std::nullopt;
  if (!share || (*share > 0 && *share <= kMostCores)) return share;
  reader.diagnostics.error(json->where, "'cpu' must be above zero, and at most a million cores");
  return std::nullopt;
}

void read_costs(Reader& reader, const Record& file) {
  reader.system.costs = reader.named<double>(
      file, "costs", [](Reader& same, const Json& json) { return read_seconds(json, same.diagnostics).value_or(0); });
}

}  // namespace eplc::placement

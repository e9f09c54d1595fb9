#include "placement/system/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>
#include <vector>

namespace eplc::placement {
namespace {

constexpr double kLargest = 1e15;

struct Scale {
  std::string_view name;
  double factor;
  /// `show` uses it for values of at least this many; never if 0.
  double shown_from = 0;
};

struct Units {
  std::string_view what;
  std::string_view example;
  std::vector<Scale> scales;
};

const Units& units_of(Dimension dimension) {
  // clang-format off
  static const std::vector<Units> all{
      {"a duration", "120 s",
       {{"ms", 1e-3, 1}, {"s", 1, 1}, {"min", 60, 5}, {"h", 3600, 2}, {"days", 86400, 10}, {"years", 31557600, 2},
        {"us", 1e-6}, {"µs", 1e-6}, {"msec", 1e-3}, {"milliseconds", 1e-3}, {"sec", 1}, {"second", 1}, {"seconds", 1},
        {"minute", 60}, {"minutes", 60}, {"hr", 3600}, {"hour", 3600}, {"hours", 3600}, {"d", 86400}, {"day", 86400},
        {"week", 604800}, {"weeks", 604800}, {"y", 31557600}, {"year", 31557600},
        {"secs", 1}, {"mins", 60}, {"hrs", 3600}, {"month", 2629800}, {"months", 2629800}}},
      {"a rate", "12.5 Hz",
       {{"Hz", 1, 1}, {"kHz", 1e3, 1}, {"MHz", 1e6, 1}, {"GHz", 1e9, 1}, {"mHz", 1e-3}, {"/s", 1}, {"/min", 1 / 60.0},
        {"/h", 1 / 3600.0}, {"/d", 1 / 86400.0}, {"/day", 1 / 86400.0}, {"/sec", 1}, {"/second", 1},
        {"/minute", 1 / 60.0}, {"/hr", 1 / 3600.0}, {"/hour", 1 / 3600.0}}},
      {"a size", "24 KiB",
       {{"B", 1, 1}, {"KiB", 0x1p10, 1}, {"MiB", 0x1p20, 1}, {"GiB", 0x1p30, 1}, {"bytes", 1}, {"kB", 1e3},
        {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}, {"TiB", 0x1p40}}},
      {"a bandwidth", "250 kbit/s",
       {{"B/s", 1, 1}, {"kB/s", 1e3, 1}, {"MB/s", 1e6, 1}, {"KiB/s", 0x1p10}, {"MiB/s", 0x1p20}, {"bit/s", 0.125},
        {"kbit/s", 125}, {"Mbit/s", 125e3}, {"Gbit/s", 125e6}, {"bps", 0.125}, {"kbps", 125}, {"Mbps", 125e3},
        {"Gbps", 125e6}, {"b/s", 0.125}, {"kb/s", 125}, {"Kb/s", 125}, {"Kbps", 125}, {"Mb/s", 125e3}, {"Gb/s", 125e6},
        {"KB/s", 1e3}, {"GB/s", 1e9}}},
      {"a charge", "130 mAh", {{"mAh", 3600, 1}, {"Ah", 3.6e6, 10}, {"uAh", 3.6}, {"µAh", 3.6}}},
      {"an energy", "5 mJ",
       {{"pJ", 1e-9, 1}, {"nJ", 1e-6, 1}, {"µJ", 1e-3, 1}, {"mJ", 1, 1}, {"J", 1e3, 1}, {"uJ", 1e-3}, {"kJ", 1e6},
        {"mWh", 3600}, {"Wh", 3.6e6}, {"kWh", 3.6e9}}},
      {"a power", "1.8 mW", {{"nW", 1e-6, 1}, {"µW", 1e-3, 1}, {"mW", 1, 1}, {"W", 1e3, 1}, {"uW", 1e-3}}},
      {"a voltage", "3.7 V", {{"V", 1, 1}, {"mV", 1e-3}}},
  };
  // clang-format on
  return all.at(ir::index(dimension));
}

bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

/// Letter case matters only where it tells units apart, as in mHz and MHz, or Mb/s and MB/s.
std::optional<double> factor_of(std::string_view unit, Dimension dimension) {
  if (unit.ends_with("Bps")) return factor_of(std::string(unit.substr(0, unit.size() - 2)) + "/s", dimension);
  std::vector<double> alike;
  for (const Scale& scale : units_of(dimension).scales) {
    if (scale.name == unit) return scale.factor;
    if (same_but_for_case(scale.name, unit)) alike.push_back(scale.factor);
  }
  return alike.size() == 1 ? std::optional(alike[0]) : std::nullopt;
}

/// Without spaces, with one sign for micro, and without what a rate counts, as in "5 events/s".
std::string plainly(std::string text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kChanges{{{" ", ""},
                                                                                          {"\t", ""},
                                                                                          {"\u00a0", ""},
                                                                                          {"\u202f", ""},
                                                                                          {"\u03bc", "µ"},
                                                                                          {"events/", "/"},
                                                                                          {"samples/", "/"},
                                                                                          {"rows/", "/"}}};
  for (const auto& [from, to] : kChanges) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos;) text.replace(at, from.size(), to);
  }
  return text;
}

std::string list_units(const Units& units) {
  std::vector<std::string_view> names;
  for (const Scale& scale : units.scales) {
    if (scale.shown_from > 0) names.push_back(scale.name);
  }
  return fmt::format("use {}", fmt::join(names, ", "));
}

}  // namespace

std::optional<Quantity> read_quantity(const Json& json, std::initializer_list<Dimension> dimensions,
                                      ir::Diagnostics& diagnostics) {
  const Units& usual = units_of(*dimensions.begin());
  const auto refuse = [&](std::string_view why, std::string hint) {
    diagnostics.error(json.where, fmt::format("'{}' {}", json.key, why), std::move(hint));
    return std::nullopt;
  };
  const std::string text = plainly(json.text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view unit(end);
  if (error != std::errc{} || unit.empty()) {
    return refuse(fmt::format("must be {} with its unit", usual.what), fmt::format("such as \"{}\"", usual.example));
  }
  if (unit.starts_with(',')) return refuse("has a comma in its number", "write 12.5, or 1000");
  for (const Dimension dimension : dimensions) {
    const auto factor = factor_of(unit, dimension);
    if (!factor) continue;
    if (number < 0) return refuse("must not be negative", {});
    if (!(number * *factor <= kLargest)) return refuse("is too large", {});
    return Quantity{number * *factor, dimension};
  }
  return refuse(fmt::format("must be {}, and '{}' is no unit of that", usual.what, unit), list_units(usual));
}

std::string show(double value, Dimension dimension, int digits) {
  const std::vector<Scale>& scales = units_of(dimension).scales;
  const Scale* best = scales.data();
  for (const Scale& scale : scales) {
    if (scale.shown_from > 0 && value >= scale.shown_from * scale.factor) best = &scale;
  }
  const double amount = value / best->factor;
  if (amount >= std::pow(10, digits - 1)) return fmt::format("{:.0f} {}", amount, best->name);
  return fmt::format("{:.{}g} {}", amount, digits, best->name);
}

}  // namespace eplc::placement

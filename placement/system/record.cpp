#include "placement/system/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace eplc::placement {

std::string as_keyword(std::string_view name) {
  std::string keyword;
  for (const unsigned char c : name) {
    if (c != ' ' && c != '-' && c != '_') keyword += static_cast<char>(std::tolower(c));
  }
  return keyword;
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t kMostListed = 12;
  std::string hint = ir::did_you_mean(name, candidates);
  if (!hint.empty() || candidates.empty() || candidates.size() > kMostListed) return hint;
  return fmt::format("choose from {}", fmt::join(candidates, ", "));
}

Record::Record(const Json& json, std::string_view what, const std::vector<std::string>& required,
               const std::vector<std::string>& optional, ir::Diagnostics& diagnostics)
    : json_(json), diagnostics_(diagnostics) {
  if (json.kind != Json::Kind::object) {
    diagnostics.error(json.where, fmt::format("{} must be an object", what), "write it as { \"key\": value }");
    return;
  }
  std::vector<std::string> known = required;
  known.insert(known.end(), optional.begin(), optional.end());
  std::vector<std::string> missing = required;
  for (const Json& member : json.items) {
    // A misspelt key is one error, not a missing key as well.
    std::erase(missing, ir::nearest(member.key, known).value_or(""));
    if (std::ranges::find(known, member.key) != known.end()) continue;
    diagnostics.error(member.key_where, fmt::format("{} has no key '{}'", what, member.key),
                      suggest(member.key, known));
  }
  for (const std::string& key : missing) diagnostics.error(json.where, fmt::format("{} needs '{}'", what, key));
}

const Json* Record::find(std::string_view key) const {
  const auto member = std::ranges::find(json_.items, key, &Json::key);
  return member == json_.items.end() ? nullptr : &*member;
}

const Json* Record::find(std::string_view key, Json::Kind kind, std::string_view expected) const {
  const Json* member = find(key);
  if (member == nullptr || member->kind == kind) return member;
  diagnostics_.error(member->where, fmt::format("'{}' must be {}", key, expected));
  return nullptr;
}

ir::Span Record::where(std::string_view key) const {
  const Json* member = find(key);
  return member != nullptr ? member->where : json_.where;
}

std::optional<std::string> Record::text(std::string_view key) const {
  const Json* member = find(key, Json::Kind::string, "a string");
  return member != nullptr ? std::optional(member->text) : std::nullopt;
}

std::optional<bool> Record::flag(std::string_view key) const {
  const Json* member = find(key, Json::Kind::boolean, "true or false, without quotes");
  return member != nullptr ? std::optional(member->text == "true") : std::nullopt;
}

std::optional<std::uint32_t> Record::count(std::string_view key) const {
  constexpr double kMost = 1e9;
  const Json* member = find(key, Json::Kind::number, "a number, without quotes");
  if (member == nullptr) return std::nullopt;
  const double number = member->number;
  if (number >= 1 && number <= kMost && number == std::floor(number)) return static_cast<std::uint32_t>(number);
  diagnostics_.error(member->where, fmt::format("'{}' must be a whole number from 1 to {}", key, kMost));
  return std::nullopt;
}

std::optional<double> Record::number(std::string_view key, double least, double most) const {
  const Json* member = find(key, Json::Kind::number, "a number, without quotes");
  if (member == nullptr) return std::nullopt;
  if (member->number >= least && member->number <= most) return member->number;
  diagnostics_.error(member->where, fmt::format("'{}' must be from {} to {}", key, least, most));
  return std::nullopt;
}

std::optional<double> Record::quantity(std::string_view key, Dimension dimension) const {
  const Json* member = find(key);
  const auto read = member != nullptr ? read_quantity(*member, {dimension}, diagnostics_) : std::nullopt;
  return read ? std::optional(read->value) : std::nullopt;
}

std::optional<double> Record::positive(std::string_view key, Dimension dimension) const {
  const auto value = quantity(key, dimension);
  if (!value || *value > 0) return value;
  diagnostics_.error(where(key), fmt::format("'{}' must be more than zero", key));
  return std::nullopt;
}

std::span<const Json> Record::items(std::string_view key, Json::Kind kind) const {
  const Json* member = find(key, kind, kind == Json::Kind::array ? "an array: [ ... ]" : "an object: { ... }");
  return member != nullptr ? std::span(member->items) : std::span<const Json>();
}

std::optional<std::size_t> Record::one_of(std::string_view key, const std::vector<std::string>& names) const {
  const auto name = text(key);
  if (!name) return std::nullopt;
  const auto found = std::ranges::find(names, as_keyword(*name), as_keyword);
  if (found != names.end()) return found - names.begin();
  diagnostics_.error(where(key), fmt::format("'{}' cannot be '{}'", key, *name), suggest(*name, names));
  return std::nullopt;
}

void Record::check_format() const {
  if (const auto format = count("format"); format && *format != 1) {
    diagnostics_.error(where("format"), fmt::format("this eplc reads format 1, not {}", *format), "upgrade eplc");
  }
}

}  // namespace eplc::placement

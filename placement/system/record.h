#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "placement/system/json.h"
#include "placement/system/quantity.h"

namespace eplc::placement {

/// What counts in one of our own words: "Wi-Fi" is "wifi".
std::string as_keyword(std::string_view name);

/// "did you mean 'ble'?" if a candidate is near, and otherwise the candidates.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates);

/// A JSON object with known keys. Whatever is wrong with a member is reported when it is read, and reads as absent.
class Record {
 public:
  /// `what` names it in messages: "a link". Reports the keys that are neither `required` nor `optional`, and the
  /// required ones that are missing.
  Record(const Json& json, std::string_view what, const std::vector<std::string>& required,
         const std::vector<std::string>& optional, ir::Diagnostics& diagnostics);

  const Json* find(std::string_view key) const;
  /// Of the member's value, or of the record if there is none.
  ir::Span where(std::string_view key) const;

  std::optional<std::string> text(std::string_view key) const;
  std::optional<bool> flag(std::string_view key) const;
  /// A whole number from 1 up.
  std::optional<std::uint32_t> count(std::string_view key) const;
  std::optional<double> number(std::string_view key, double least, double most) const;
  std::optional<double> quantity(std::string_view key, Dimension dimension) const;
  /// A quantity above zero.
  std::optional<double> positive(std::string_view key, Dimension dimension) const;
  /// The members of an object, or the elements of an array.
  std::span<const Json> items(std::string_view key, Json::Kind kind) const;
  /// The position of its text among `names`.
  std::optional<std::size_t> one_of(std::string_view key, const std::vector<std::string>& names) const;

  template <class Enum, class Names>
  std::optional<Enum> choice(std::string_view key, const Names& names) const {
    const auto position = one_of(key, {names.begin(), names.end()});
    return position ? std::optional(static_cast<Enum>(*position)) : std::nullopt;
  }

  /// Refuses a `format` from a later version.
  void check_format() const;

 private:
  const Json* find(std::string_view key, Json::Kind kind, std::string_view expected) const;

  const Json& json_;
  ir::Diagnostics& diagnostics_;
};

}  // namespace eplc::placement

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "placement/system/system.h"

namespace eplc::placement {

inline constexpr std::string_view kDefaultEntry = "*";

/// It is added if there is none.
template <class T>
T& entry_named(std::vector<Named<T>>& entries, std::string_view name) {
  for (Named<T>& entry : entries) {
    if (entry.name == name) return entry.value;
  }
  return entries.emplace_back(Named<T>{std::string(name)}).value;
}

/// The member as written under `name`, or else under `*`.
template <class T, class Value>
std::optional<Value> setting(const std::vector<Named<T>>& entries, std::string_view name,
                             std::optional<Value> T::* member) {
  for (const std::string_view key : {name, kDefaultEntry}) {
    for (const Named<T>& entry : entries) {
      if (entry.name == key && entry.value.*member) return entry.value.*member;
    }
  }
  return std::nullopt;
}

}  // namespace eplc::placement

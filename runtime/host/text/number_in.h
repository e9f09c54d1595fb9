#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace eplc::host {

/// Nothing unless all of `text` is one number that a `T` holds.
template <class T>
std::optional<T> number_in(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace eplc::host

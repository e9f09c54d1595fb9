#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct Reading {
  std::int64_t ts;
  std::string name;
  int level;
};

namespace units {
inline int half(int x) { return x / 2; }
inline double half(double x) { return x / 2; }
}  // namespace units

inline std::string shout(const std::string& text, const char* mark = "!") { return text + mark; }
inline std::string_view initial(const std::string& text) { return std::string_view(text).substr(0, 1); }
inline std::optional<std::uint8_t> if_odd(std::uint8_t x) { return x % 2 == 1 ? std::optional(x) : std::nullopt; }
inline std::vector<int> twice(int x) { return {x, x}; }
inline std::size_t how_many(const std::vector<int>& values) { return values.size(); }

inline int checked(int x) {
  if (x == 13) throw std::invalid_argument("unlucky");
  return x;
}

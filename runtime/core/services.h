#pragma once

#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/value.h"

namespace eplc::core {

/// Room for the text of any number.
inline constexpr std::uint32_t kNumberTextBytes = 32;

struct RegexpSearch {
  enum class Outcome : std::uint8_t { found, not_found, bad_pattern };
  /// In Java's syntax.
  Text pattern;
  Text text;
  /// The byte at which the search starts.
  std::uint32_t from = 0;
  /// The match must be all of the text.
  bool whole = false;
  /// Receives the match and then its groups; one that took no part is empty.
  Text* groups = nullptr;
  /// The room in `groups`. A search lowers it to the number that the pattern has.
  std::uint32_t group_count = 0;
};

}  // namespace eplc::core

/// What freestanding code cannot do by itself. A function that needs a missing service fails.
struct eplc_services {
  /// As Java prints them, into `kNumberTextBytes` bytes. They return the size.
  std::uint32_t (*print_double)(double value, char* out);
  std::uint32_t (*print_float)(float value, char* out);
  /// As Java reads them. False if the text is no number.
  bool (*parse_double)(eplc::core::Text text, double& value);
  bool (*parse_float)(eplc::core::Text text, float& value);
  /// Null in a program that is linked without RE2.
  eplc::core::RegexpSearch::Outcome (*search)(eplc::core::RegexpSearch& search);
  /// If it is set, it hears of each call of a `.op` operator.
  void (*on_operator)(const char* name) = nullptr;
};

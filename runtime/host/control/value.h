#pragma once

#include <string>
#include <string_view>

#include "runtime/core/descriptor.h"
#include "runtime/host/link/file.h"

namespace eplc::host {

inline constexpr std::size_t kLongestValue = 1 << 20;

/// `NAME=VALUE`
struct Assignment {
  std::string name;
  std::string value;
};

/// Throws `UsageError`.
Assignment parse_assignment(std::string_view text);

/// The value as an order carries it. It is spelt as for `-D`: a string may be in quotes, and a list has commas. `null`
/// without quotes is null. Throws `Error` if it is not of the type.
Bytes encode_value(const Assignment& assignment, core::FieldType type, bool is_list);

}  // namespace eplc::host

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/source.h"
#include "ir/type.h"

namespace eplc::ir {

/// What code needs of the machine that runs it. A microcontroller offers none of these.
struct Needs {
  bool heap = false;
  bool exceptions = false;
  bool operating_system = false;
  bool regexp = false;
};

struct HostValue {
  Type type;
  /// Its C++ type, without reference or const.
  std::string spelling;
};

/// A function, or an aggregate class, from a `--host` header.
struct HostFunction {
  enum class Role : std::uint8_t { scalar, aggregate, source, sink };

  /// Its qualified C++ name.
  std::string name;
  Role role = Role::scalar;
  std::vector<HostValue> parameters;
  /// A sink has none: a call of it is a boolean that is true.
  std::optional<HostValue> result;
  /// Its result depends on its arguments alone and it changes nothing, so calls may move or vanish.
  bool pure = false;
  Needs needs;
  /// From attributes: instructions per call, and the one target it may run on.
  std::optional<double> cost;
  std::optional<std::string> target;
  /// The size of an aggregate's class.
  std::uint32_t state_bytes = 0;
  Span where;
};

}  // namespace eplc::ir

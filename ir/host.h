#pragma once

#include <cstdint>
#include <optional>
#include <set>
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

/// A member of a host struct, or an operator's payload: a value, a list, a struct or an array of structs.
struct HostField {
  std::string name;
  /// For a struct, only `list` counts.
  Type type;
  /// Not empty for a struct.
  std::vector<HostField> members;
};

/// What a `.op` file declares beyond a function. A port is a column for its payload, and one for each field in that.
struct HostOperator {
  /// The C++ class that holds its body and its `%state`.
  std::string spelling;
  /// The payload of a `%in` with a window is a list.
  std::vector<HostField> inputs;
  /// The names of those that have one.
  std::set<std::string> windows;
  std::vector<HostField> outputs;
  /// Estimates: the items that a call pushes, and the bytes of one.
  std::optional<double> selectivity;
  std::optional<double> item_bytes;
};

/// A function or an aggregate class from a `--host` header, or the operator of a `.op` file.
struct HostFunction {
  enum class Role : std::uint8_t { scalar, aggregate, source, sink, op };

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
  /// The size of an aggregate's class, or of an operator's `%state`.
  std::uint32_t state_bytes = 0;
  Span where;
  std::optional<HostOperator> op;
};

}  // namespace eplc::ir

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/host.h"
#include "ir/source.h"
#include "ir/type.h"

namespace eplc::frontend {

/// A member of a host struct: a value, a list, a struct or an array of structs.
struct HostField {
  std::string name;
  /// For a struct, only `list` counts.
  ir::Type type;
  /// Not empty for a struct.
  std::vector<HostField> members;
};

/// A struct that queries may read as a stream, or use as the type of a field.
struct HostStruct {
  /// As a query spells it in full: `fleet.Fix` for `fleet::Fix`. Any unambiguous ending of it will do too.
  std::string name;
  std::vector<HostField> fields;
  ir::Span where;
};

/// One overload of a function, or of an aggregate class.
struct HostOverload {
  /// As for a struct. Overloads share it.
  std::string name;
  ir::HostFunction function;
  /// For a source: the position in `HostLibrary::structs` of the events that it makes.
  std::optional<std::size_t> event;
};

/// A declaration that queries cannot use, kept so that an attempt is told why.
struct HostRefusal {
  std::string name;
  /// Completes "'name' cannot be used in a query: ...".
  std::string reason;
};

/// What the `--host` headers offer to queries.
struct HostLibrary {
  std::vector<ir::FileId> headers;
  /// The user's further files that they include.
  std::vector<ir::FileId> included;
  std::vector<HostStruct> structs;
  std::vector<HostOverload> overloads;
  std::vector<HostRefusal> refusals;
};

}  // namespace eplc::frontend

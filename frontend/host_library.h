#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/host.h"
#include "ir/source.h"
#include "ir/type.h"

namespace eplc::frontend {

using ir::HostField;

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

/// The operator of a `.op` file.
struct OpDeclaration {
  ir::HostFunction function;
  /// One of its windows is `fixed`.
  bool wants_batches = false;
  /// Without a `%in`: the period of the virtual streams that it makes, or none for one call at the start.
  std::optional<double> every_ms;
  /// The text that decides what its saved state means.
  std::string signature;
};

/// What the `--host` headers offer to queries.
struct HostLibrary {
  std::vector<ir::FileId> headers;
  /// The user's further files that they include.
  std::vector<ir::FileId> included;
  std::vector<HostStruct> structs;
  std::vector<HostOverload> overloads;
  std::vector<HostRefusal> refusals;
  std::vector<OpDeclaration> operators;
};

}  // namespace eplc::frontend

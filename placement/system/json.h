#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/source.h"

namespace eplc::placement {

/// A JSON value that knows where it was written, so that any complaint about it can point there.
struct Json {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };
  Kind kind = Kind::null;
  ir::Span where;
  /// A string's value; of other scalars, their spelling.
  std::string text;
  double number = 0;
  /// The elements of an array, or the members of an object in the order written.
  std::vector<Json> items;
  /// If it is a member of an object.
  std::string key;
  ir::Span key_where;
};

/// Allows comments, trailing commas and a byte order mark, but no key twice. Stops at the first error.
std::optional<Json> parse_json(const ir::Sources& sources, ir::FileId file, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement

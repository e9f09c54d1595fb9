#pragma once

#include <cstdint>
#include <optional>
#include <string>

// Where a program meets stored rows. Spans of time are milliseconds.
namespace eplc::ir {

/// `@Keep`: a sink's rows go into a history, and not to the user.
struct Keeping {
  std::int64_t span = 0;
  /// With the strong codec, and not as column batches.
  bool is_dense = false;
};

/// Such a sink has the name of its stream, and then this.
inline constexpr const char* kKeptSuffix = ".history";

/// `@Load`: a source's events are the changes of a table, which the host reads from a store. Its last field says that
/// the row has gone. They are never late: one that comes at `INT64_MIN` runs at once, at the fragment's own time.
struct Loading {
  enum class Store : std::uint8_t { sqlite, history };
  Store store = Store::sqlite;
  /// The path of the database, or the name of the kept stream.
  std::string place;
  /// Of a database, as SQL.
  std::string query;
  /// Of a history: how far back it is read.
  std::optional<std::int64_t> last;
  /// How often the store is looked at again.
  std::optional<std::int64_t> refresh;
  /// How many of the first fields are the primary key.
  std::uint32_t keys = 0;
};

}  // namespace eplc::ir

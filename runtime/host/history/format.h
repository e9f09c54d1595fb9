#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/live/database.h"
#include "runtime/host/pack/layout.h"
#include "runtime/host/store/coding.h"

// A history: blocks of columns in an SQLite file, format 1. docs/history.md has the tables.
namespace eplc::host::history {

/// A new file is for its user alone. Throws `Error`.
Database open_file(const std::string& path, Database::Access access);

/// Unless others have it open, it gives up its write-ahead log, and so can be copied, or read where nothing can be
/// written.
void leave_one_file(const Database& file);

/// A field of a kept stream. A struct has one of its own, before its members.
struct KeptField {
  std::string name;
  core::FieldType type = core::FieldType::boolean;
  bool is_list = false;
  bool is_struct = false;
  std::int32_t parent = -1;
  bool is_file = false;
};

using KeptFields = std::vector<KeptField>;

KeptFields kept_fields(Fields fields);
Bytes encode_fields(const KeptFields& fields);
KeptFields decode_fields(ByteView bytes);
/// `position.x`.
std::string path_of(const KeptFields& fields, std::size_t position);
/// As a schema spells it: `double[]`.
std::string type_name(const KeptField& field);

/// The columns of a block are the time, the turn and then the fields. A list is a string of its elements' bytes.
/// The turn counts how often the stream has changed within a millisecond, which is all that it takes to merge them
/// again.
inline constexpr std::size_t kTimeColumn = 0;
inline constexpr std::size_t kTurnColumn = 1;
inline constexpr std::size_t kFirstFieldColumn = 2;
pack::Columns columns_of(const KeptFields& fields);

inline constexpr core::Time kAlways = INT64_MIN;

/// What the file says of one stream. Its rows are numbered from 0, and keep their numbers when earlier ones expire.
struct StreamState {
  std::string name;
  /// 0 for ever.
  core::Time keep = 0;
  /// Of its latest rows.
  std::int64_t layout = 0;
  std::int64_t rows = 0;
  /// Of the first and the last row that it has ever had.
  core::Time first_time = core::kNever;
  core::Time last_time = kAlways;
  /// Earlier rows have expired.
  core::Time kept_from = kAlways;

  bool has_lost_rows() const { return first_time < kept_from; }
};

/// The file at one moment.
struct Contents {
  /// When the clock of the first run began, and how far that of the latest has come.
  core::Time start = core::kNever;
  core::Time reached = kAlways;
  std::vector<StreamState> streams;

  /// Null if there is none of that name.
  const StreamState* find(std::string_view name) const;
};

Contents read_contents(const Database& file);
KeptFields read_layout(const Database& file, std::int64_t layout);

}  // namespace eplc::host::history

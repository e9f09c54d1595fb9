#pragma once

#include <optional>
#include <string>

#include "runtime/core/value.h"

namespace eplc::driver {

struct Command;
struct QueryOptions;

/// What `eplc run` does with histories. The one that it reads is `QueryOptions::past`.
struct HistoryOptions {
  /// The file that gets the streams with `@Keep`.
  std::string keep;
  std::optional<core::Time> from;
  std::optional<core::Time> until;
  bool cold = false;
  bool follow = false;
};

/// `--past`.
void add_past(Command& command, QueryOptions& query);
/// That, and `--keep`, `--from`, `--until`, `--cold` and `--follow`.
void add_history(Command& command, QueryOptions& query, HistoryOptions& options);

}  // namespace eplc::driver

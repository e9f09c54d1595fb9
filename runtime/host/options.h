#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/value.h"

// What a user can say about a replay. The `parse_` functions read the command line's spellings, and throw `UsageError`.
namespace eplc::host {

struct InputFile {
  /// Empty for a log, whose lines name their streams.
  std::string stream;
  /// `-` is standard input.
  std::string path;
};

enum class TimeUnit : std::uint8_t { seconds, milliseconds, microseconds, nanoseconds };

/// Of `03/05/2024`.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

struct TimeColumn {
  /// Empty for `ts`, `time` or `timestamp`.
  std::string name;
  std::optional<TimeUnit> unit;
  DateOrder order = DateOrder::unknown;
};

struct InputOptions {
  std::vector<InputFile> files;
  TimeColumn time;
  /// By default the first input time.
  std::optional<core::Time> start;
  /// How far a row may go back in time, in milliseconds.
  core::Time lateness = 0;
  /// The rows of CSV or flat JSON are a table: they need no time column, and all have the time 0.
  bool untimed = false;
  /// Where the paths in `file` fields lead. Without it, a file has to be written out in its row.
  std::string files_folder = {};
};

struct ReplayOptions {
  bool drain = false;
  /// The most rows of one `push_batch`; 1 uses `push`.
  std::size_t batch_size = 1024;
  /// Saves, destroys and restores the fragment after this many rows; 0 for never.
  std::size_t checkpoint_every = 0;
};

struct PrintOptions {
  enum class Format : std::uint8_t { jsonl, csv };
  Format format = Format::jsonl;
  /// The one output to print; empty for all.
  std::string output;
  /// Called before each write, by the thread that makes it.
  std::function<void()> before_writing = {};
  /// Where the files in results are saved. Without it, they are written out in their rows.
  std::string files_folder = {};
  /// False if other results came before.
  bool header = true;
};

/// `STREAM=FILE` or `FILE`.
InputFile parse_input_file(std::string_view text);

/// `COLUMN` or `COLUMN:unit`.
TimeColumn parse_time_column(std::string_view text);

PrintOptions::Format parse_format(std::string_view text);

/// Milliseconds, or ISO 8601.
core::Time parse_instant(std::string_view text);

/// Milliseconds, or a number and a unit: `2s`, `1.5 min`.
core::Time parse_duration(std::string_view text);

}  // namespace eplc::host

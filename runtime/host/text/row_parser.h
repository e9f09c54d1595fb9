#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/block.h"
#include "runtime/host/options.h"
#include "runtime/host/text/cell_column.h"
#include "runtime/host/text/scalars.h"
#include "runtime/host/text/text_window.h"

namespace eplc::host {

/// The position in `names` of the time column, which is the one asked for or else `ts`, `time` or `timestamp`.
std::optional<std::size_t> find_time_column(const std::vector<std::string>& names, const TimeColumn& wanted);

/// The fault of a header, or first row, without a time column.
TextFault no_time_column(const char* where, const TimeColumn& wanted);

/// The warning for one of a parser's `missing_keys`.
std::string describe_missing_key(const std::string& file, std::string_view key);

/// What the rows of a file have settled for those after them.
struct Habits {
  NumberStyle numbers;
  /// The first row is checked for more than the others.
  bool has_rows = false;
  /// In flat JSON Lines.
  std::string time_key;

  bool operator==(const Habits& other) const {
    return numbers == other.numbers && has_rows == other.has_rows && time_key == other.time_key;
  }
};

/// Turns lines into a `Block`. A format has two ways to do it. `read_row` defines the result, takes every spelling and
/// explains every fault. `read_stretch` is many times faster, and stops at a row that is not ordinary.
class RowParser {
 public:
  struct Row {
    /// Its line break; null if the row goes on beyond the window.
    const char* end = nullptr;
    /// None for an empty row or a remark. Its fields last until the next row, and its strings as long as the block.
    std::optional<Event> event = {};
    const char* time_text = nullptr;
    /// What it says beside its event, if the parser `takes_revisions`.
    std::optional<Token> id = {};
    std::optional<Token> kind = {};
  };

  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  virtual ~RowParser() = default;

  /// Consumes rows into `block`, up to one whose quote is still open. Throws `TextFault` at a bad row.
  void parse(TextWindow& text);
  /// Throws `TextFault`.
  virtual Row read_row(const char* at, const char* end) = 0;
  /// The same, with the bytes of the files that the row names.
  Row read_whole_row(const char* at, const char* end);
  bool has_files() const { return has_files_; }

  /// For each field that no row has had a key for, its name.
  virtual std::vector<std::string> missing_keys() const { return {}; }

  /// Whether the last `parse` would have taken its times after a row of `time`.
  bool may_follow(core::Time time) const { return time - earliest_ <= options_.lateness; }

  /// Throws the fault of a row that is before the start, or further back than the lateness.
  [[noreturn]] void refuse_early(core::Time time, const char* where) const;

  Block block;
  Habits habits;
  /// The greatest time so far.
  core::Time latest;
  /// The time of a row that has none. Without it, such a row is a fault.
  std::optional<core::Time> default_time;
  /// `read_row` takes lines that revise earlier ones.
  bool takes_revisions = false;

 protected:
  struct Stretch {
    /// Where the next row begins.
    const char* end;
    /// That row is for `read_row`.
    bool stopped;
  };

  RowParser(Inputs inputs, InputOptions options);

  /// Commits ordinary rows that lie in `size` bytes from `at` on.
  virtual Stretch read_stretch(const char* at, std::size_t size) = 0;

  /// The C struct of an event whose fields are all null.
  char* new_event(std::uint32_t input);

  /// The time of a row whose time column holds `token`.
  core::Time column_time(const Token& token, std::string_view column);
  TimeUnit time_unit() const { return options_.time.unit.value_or(TimeUnit::milliseconds); }
  /// How many of the times are in order. They count as read.
  std::size_t admit_times(const core::Time* times, std::size_t count);

  /// Whether `read`, which parses a cell out of turn, finds no fault and teaches nothing.
  template <class Read>
  bool attempt(Read read) {
    const NumberStyle before = habits.numbers;
    try {
      read();
      if (habits.numbers == before) return true;
    } catch (const TextFault&) {  // NOLINT(bugprone-empty-catch): `read_row` meets it again, in its turn.
    }
    habits.numbers = before;
    return false;
  }

  const InputOptions options_;
  Marks marks_;

 private:
  bool take_row(TextWindow& text);

  std::vector<std::uint64_t> event_;
  core::Time earliest_ = 0;
  std::size_t stretch_size_;
  Inputs streams_;
  bool has_files_;
};

}  // namespace eplc::host

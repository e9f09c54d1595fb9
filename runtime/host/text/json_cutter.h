#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "runtime/host/text/json_sheet.h"
#include "runtime/host/text/line_shapes.h"
#include "runtime/host/text/marks.h"

namespace eplc::host {

/// Walks the marks of JSON lines, checks their structure, and notes where each value is. Keys may come in any order.
/// It does not look at the values, which are then read a column at a time. Most lines have the shape of an earlier
/// one, and need no walk.
class JsonCutter {
 public:
  /// The fields of each input.
  using Schema = std::vector<std::vector<FieldTree>>;

  struct Line {
    std::int32_t begin;
    std::uint32_t input;
  };

  /// For the lines of a log. `schema` must outlive it.
  JsonCutter(Inputs inputs, const Schema& schema);
  /// For flat objects of one input. `time_key` is empty if they have no time.
  JsonCutter(Inputs inputs, const Schema& schema, std::uint32_t input, const std::string& time_key);

  /// Cuts lines up to the first that is not ordinary, and returns whether there was one.
  bool cut(const char* text, const Marks& marks);

  /// Those that are not empty, and then one more that says where they end.
  const std::vector<Line>& lines() const { return lines_; }
  const JsonSheet& sheet(std::uint32_t input) const { return sheets_[input]; }
  /// A cell for each line.
  CellColumn times() const { return top_->cells(text_, time_column_); }

 private:
  /// A position in the marks. A function that takes one gives null if the text there is not ordinary.
  using Mark = const std::int32_t*;

  bool has_event_row() const { return top_ == &envelope_ && input_ != kClockOnly; }
  bool is_blank_after(Mark mark) const;
  Mark cut_line(Mark opening, Mark last_break);
  Mark cut_as(const LineShape& shape, Mark opening);
  Mark walk_line(Mark opening);
  void remember_shape(Mark opening, Mark line_break);
  Mark finish_log_line(Mark opening, Mark closing);
  Mark cut_object(Mark opening, JsonScope& keys, std::int32_t* row);
  Mark cut_array(Mark opening, std::int32_t* row);
  Mark cut_value(Mark before, JsonKey key, std::int32_t* row);
  Mark cut_compound(Mark before, JsonKey key, std::int32_t* row);
  Mark cut_event(Mark opening);
  Mark skip_compound(Mark opening) const;
  std::uint32_t named_input();

  Inputs inputs_;
  std::deque<JsonSheet> sheets_;
  JsonSheet envelope_;
  /// The sheet that has a row for each line.
  JsonSheet* top_;
  std::uint32_t time_column_ = 0;
  JsonScope unread_keys_;
  SpellingTable<std::uint32_t> stream_names_;
  LineShapes shapes_;

  const char* text_ = nullptr;
  std::vector<Line> lines_;

  // Of the line being cut.
  std::int32_t* top_row_ = nullptr;
  std::uint32_t input_ = kClockOnly;
  /// An event that comes before the name of its stream.
  Mark postponed_ = nullptr;
  int depth_ = 0;
  /// The marks before values that decide how it is cut.
  std::vector<Mark> decisive_;
};

}  // namespace eplc::host

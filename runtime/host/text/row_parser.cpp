#include "runtime/host/text/row_parser.h"

#include <algorithm>

#include "runtime/host/text/payload_files.h"
#include "runtime/host/text/times.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// A stretch is read once for each column, so it should fit the first-level cache.
constexpr std::size_t kUsualStretch = std::size_t{16} << 10;
constexpr std::size_t kShortestStretch = 256;

/// A first time without a unit is in milliseconds, unless it is a date of our age in another common unit.
void refuse_other_units(const Token& token, core::Time time, std::string_view column) {
  const std::string option = "--time " + printable(column);
  const auto refuse = [&](const char* problem, const std::string& hint) {
    throw TextFault{token.where, quote(token.text) + problem, hint + " or " + option + ":ms"};
  };
  constexpr core::Time kBillion = 1'000'000'000;
  if (time >= kBillion && time <= 2 * kBillion)
    refuse(" looks like seconds: as milliseconds it is in January 1970", "give the unit with " + option + ":s");
  if (time / 1'000'000 >= kBillion && time / 1'000'000 <= 2 * kBillion)
    refuse(" looks like microseconds: as milliseconds it is past the year 30000",
           "give the unit with " + option + ":us");
  // The years 2000 to 2049, with a time of day.
  if (time >= 36'526 && time < 54'789 && token.text.find_first_of(".,") != token.text.npos &&
      trim(token.text).back() != '0')
    refuse(" looks like a spreadsheet's count of days", "save the column as dates,");
}

}  // namespace

std::optional<std::size_t> find_time_column(const std::vector<std::string>& names, const TimeColumn& wanted) {
  using Names = std::vector<std::string_view>;
  for (const std::string_view name : wanted.name.empty() ? Names{"ts", "time", "timestamp"} : Names{wanted.name}) {
    auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
      found = std::find_if(names.begin(), names.end(), [&](const std::string& each) { return same_name(each, name); });
    }
    if (found != names.end()) return found - names.begin();
  }
  return std::nullopt;
}

TextFault no_time_column(const char* where, const TimeColumn& wanted) {
  if (!wanted.name.empty()) return {where, "there is no time column " + quote(wanted.name), "check --time"};
  return {where, "there is no time column 'ts', 'time' or 'timestamp'", "name it with --time COLUMN"};
}

std::string describe_missing_key(const std::string& file, std::string_view key) {
  return "no row of " + file + " has the key " + quote(key) + ", so it was always null";
}

RowParser::RowParser(Inputs inputs, InputOptions options)
    : block(inputs),
      latest(options.start.value_or(-kFarthestTime)),
      default_time(options.untimed ? std::optional<core::Time>(0) : std::nullopt),
      options_(std::move(options)),
      stretch_size_(kShortestStretch),
      streams_(inputs),
      has_files_(reads_files(inputs)) {}

/// Work on the part of a stretch after a stop is lost, so a stretch is at most twice as long as the last one came to
/// be. Rows that are longer than the usual stretch get one that holds several.
void RowParser::parse(TextWindow& text) {
  block.clear();
  earliest_ = kFarthestTime;
  for (std::size_t longest = kUsualStretch; !text.empty();) {
    const char* begin = text.begin();
    const std::size_t rows = block.size();
    const Stretch stretch = habits.has_rows && !has_files_ ? read_stretch(begin, std::min(stretch_size_, text.size()))
                                                           : Stretch{begin, true};
    text.consume(stretch.end);
    if ((stretch.stopped || stretch.end == begin) && !text.empty() && !take_row(text)) return;
    const auto taken = static_cast<std::size_t>(text.begin() - begin);
    if (block.size() - rows < 16) longest = std::max(longest, 2 * taken);
    stretch_size_ = std::clamp(2 * taken, kShortestStretch, longest);
  }
}

RowParser::Row RowParser::read_whole_row(const char* at, const char* end) {
  const Row row = read_row(at, end);
  if (has_files_ && row.end != nullptr && row.event && row.event->input != kClockOnly) {
    load_files(fields_of(streams_[row.event->input]), reinterpret_cast<char*>(event_.data()), options_.files_folder,
               {at, static_cast<std::size_t>(row.end - at)}, block.memory);
  }
  return row;
}

bool RowParser::take_row(TextWindow& text) {
  const Row row = read_whole_row(text.begin(), text.end());
  if (row.end == nullptr) return false;
  if (row.event) {
    if (admit_times(&row.event->time, 1) == 0) refuse_early(row.event->time, row.time_text);
    block.add(*row.event);
    habits.has_rows = true;
  }
  text.consume(skip_line_break(row.end));
  return true;
}

char* RowParser::new_event(std::uint32_t input) {
  event_ = block.table(input).layout().blank();
  return reinterpret_cast<char*>(event_.data());
}

std::size_t RowParser::admit_times(const core::Time* times, std::size_t count) {
  core::Time greatest = latest;
  std::size_t i = 0;
  for (; i < count; ++i) {
    if (EPLC_UNLIKELY(times[i] < greatest)) {
      if (greatest - times[i] > options_.lateness || times[i] < options_.start.value_or(times[i])) break;
      earliest_ = std::min(earliest_, times[i]);
    } else {
      greatest = times[i];
    }
  }
  if (i > 0) earliest_ = std::min(earliest_, times[0]);
  latest = greatest;
  return i;
}

void RowParser::refuse_early(core::Time time, const char* where) const {
  if (options_.start && time < *options_.start) {
    throw TextFault{where, "time " + std::to_string(time) + " is before the start, " + std::to_string(*options_.start),
                    "give an earlier --start, or none"};
  }
  const std::string gap = std::to_string(latest - time);
  throw TextFault{where,
                  "time goes back by " + gap + " ms, from " + std::to_string(latest) + " to " + std::to_string(time),
                  "sort the file, or admit the row with --lateness " + gap};
}

core::Time RowParser::column_time(const Token& token, std::string_view column) {
  DateOrder& order = habits.numbers.date_order;
  if (options_.time.order != DateOrder::unknown) order = options_.time.order;
  const core::Time time = parse_time(token, time_unit(), habits.numbers);
  if (!habits.has_rows && !options_.time.unit && !parse_date(token, order)) refuse_other_units(token, time, column);
  return time;
}

}  // namespace eplc::host

#include "runtime/host/text/row_reader.h"

#include "runtime/host/text/times.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

std::vector<char> blank_event(const core::InputInfo& input) {
  std::vector<char> event(input.event_size);
  for (const core::FieldInfo& field : fields_of(input)) store(event.data(), field.null_offset, true);
  return event;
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

RowReader::RowReader(TextFile file, Inputs inputs, InputOptions options)
    : file_(std::move(file)),
      options_(std::move(options)),
      events_(kBlockSize),
      latest_(options_.start.value_or(-kFarthestTime)) {
  for (const core::InputInfo& input : inputs) blanks_.push_back(blank_event(input));
}

Events RowReader::read() {
  size_ = 0;
  try {
    if (!fault_) fill_block();
  } catch (const TextFault& fault) {
    fault_ = file_.diagnose(fault);
  }
  if (fault_ && size_ == 0) throw InputError(*fault_);
  return {events_.data(), size_};
}

void RowReader::fill_block() {
  do {
    memory_.reset();
    read_rows();
  } while (size_ == 0 && file_.extend());
  if (size_ == 0 && !file_.empty()) throw TextFault{file_.begin(), "a quote in this row is never closed"};
}

void RowReader::admit_early(core::Time time, const char* where) const {
  if (options_.start && time < *options_.start) {
    throw TextFault{where, "time " + std::to_string(time) + " is before the start, " + std::to_string(*options_.start),
                    "give an earlier --start, or none"};
  }
  if (latest_ - time <= options_.lateness) return;
  const std::string gap = std::to_string(latest_ - time);
  throw TextFault{where,
                  "time goes back by " + gap + " ms, from " + std::to_string(latest_) + " to " + std::to_string(time),
                  "sort the file, or admit the row with --lateness " + gap};
}

core::Time RowReader::column_time(const Token& token, std::string_view column) {
  const TimeUnit unit = options_.time.unit.value_or(TimeUnit::milliseconds);
  const core::Time time = parse_time(token, unit, numbers_);
  if (!has_time_ && !options_.time.unit && time >= 1'000'000'000 && time <= 2'000'000'000 && !parse_date(token)) {
    const std::string option = "--time " + printable(column);
    throw TextFault{token.where, quote(token.text) + " looks like seconds: as milliseconds it is in January 1970",
                    "give the unit with " + option + ":s or " + option + ":ms"};
  }
  has_time_ = true;
  times_are_plain_ = unit == TimeUnit::milliseconds;
  return time;
}

}  // namespace eplc::host

#include "runtime/host/record_reader.h"

#include <algorithm>

#include "runtime/host/text/csv_parser.h"
#include "runtime/host/text/json_formats.h"
#include "runtime/host/text/text_format.h"
#include "runtime/host/text/words.h"

namespace eplc::host {

RecordReader::RecordReader(Inputs inputs, std::string stream, std::string name, InputOptions options)
    : inputs_(inputs), stream_(std::move(stream)), options_(std::move(options)), text_(std::move(name)) {
  if (!stream_.empty()) input_for(inputs_, stream_, text_);
}

std::optional<Event> RecordReader::read(std::string_view record, core::Time now) {
  if (starts_with(record, "\xEF\xBB\xBF")) record.remove_prefix(3);
  record.remove_prefix(std::min(record.find_first_not_of("\r\n"), record.size()));
  record = record.substr(0, record.find_last_not_of("\r\n") + 1);
  text_.assign(record, ++records_);
  text_.refuse_long_row();
  if (trim(record).empty()) return std::nullopt;
  if (trim(record)[0] == '{') {
    // A message may spread its object over lines. JSON allows no line break inside a string, so they are spaces.
    if (record.find('\n') != record.npos) {
      std::string line(record);
      std::replace_if(line.begin(), line.end(), is_line_break, ' ');
      text_.assign(line, records_);
    }
    return read_with(json_parser(), now);
  }
  RowParser* parser = csv_parser();
  const std::optional<Event> event = parser != nullptr ? read_with(*parser, now) : std::nullopt;
  has_columns_ |= parser == nullptr || event.has_value();
  return event;
}

RowParser& RecordReader::json_parser() {
  if (json_) return *json_;
  json_ = stream_.empty() ? make_log_parser(inputs_, options_)
                          : make_flat_json_parser(inputs_, input_for(inputs_, stream_, text_), options_);
  return *json_;
}

RowParser* RecordReader::csv_parser() {
  if (has_columns_) return csv_.get();
  first_line_.assign(text_.begin(), text_.end());
  csv_ = make_csv_parser(inputs_, input_for(inputs_, stream_, text_), csv_header(false).value(), options_);
  return has_header_ ? nullptr : csv_.get();
}

std::optional<CsvHeader> RecordReader::csv_header(bool is_header_required) {
  const std::vector<FieldTree> trees = field_trees(fields_of(inputs_[input_for(inputs_, stream_, text_)]));
  const std::vector<FlatField> fields = flatten(trees);
  std::optional<CsvHeader> header = as_csv_header(text_.begin(), fields, options_.time);
  if (!header && is_header_required) return std::nullopt;
  has_header_ = header.has_value();
  if (!header && fields.empty()) throw text_.diagnose({text_.begin(), "the stream has no fields for these cells"});
  return header ? std::move(*header) : implied_csv_header(text_.begin(), fields, options_.time);
}

void RecordReader::refit(Inputs inputs) {
  if (inputs.data == inputs_.data) return;
  inputs_ = inputs;
  json_.reset();
  if (!has_columns_ || (stream_.empty() && inputs.size > 1)) return;
  text_.assign(first_line_, records_);
  if (std::optional<CsvHeader> header = csv_header(has_header_)) {
    const Habits habits = csv_->habits;
    csv_ = make_csv_parser(inputs_, input_for(inputs_, stream_, text_), std::move(*header), options_);
    csv_->habits = habits;
  }
}

std::optional<Event> RecordReader::read_with(RowParser& parser, core::Time now) {
  const Habits before = parser.habits;
  parser.block.clear();
  parser.default_time = now;
  parser.takes_revisions = takes_revisions;
  try {
    const RowParser::Row& row = row_ = parser.read_whole_row(text_.begin(), text_.end());
    if (row.end == nullptr) throw TextFault{text_.begin(), "a quote in this row is never closed"};
    if (const char* rest = skip_line_break(row.end); rest != text_.end()) throw TextFault{rest, "a record is one row"};
    parser.habits.has_rows |= row.time_text != nullptr;
    return row.event;
  } catch (const TextFault& fault) {
    parser.habits = before;
    throw text_.diagnose(fault);
  }
}

}  // namespace eplc::host

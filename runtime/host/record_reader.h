#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/host/text/csv_header.h"
#include "runtime/host/text/row_parser.h"

namespace eplc::host {

/// Reads records that come one by one, as from a socket or a broker. Each is a line of JSON or CSV. Their times may be
/// in any order, and a bad one does not affect the next.
class RecordReader {
 public:
  /// The records are lines of a log if `stream` is empty. Messages call them the lines of `name`.
  RecordReader(Inputs inputs, std::string stream, std::string name, InputOptions options);

  /// An event that lasts until the next call; without a time of its own it has `now`. Nothing for an empty record, a
  /// comment or a CSV header. Until a header comes, cells are the stream's fields in order. Throws `InputError`.
  std::optional<Event> read(std::string_view record, core::Time now);

  /// Reads on for inputs that begin with the same streams, and may use other fields of them. Records whose header lacks
  /// such a field have it null.
  void refit(Inputs inputs);

  /// The record that `read` has last given the event of, and its text.
  const RowParser::Row& row() const { return row_; }
  const TextWindow& text() const { return text_; }

  /// Records of JSON may revise earlier ones.
  bool takes_revisions = false;

 private:
  RowParser& json_parser();
  /// Null if the record is a header.
  RowParser* csv_parser();
  std::optional<CsvHeader> csv_header(bool is_header_required);
  std::optional<Event> read_with(RowParser& parser, core::Time now);

  Inputs inputs_;
  std::string stream_;
  InputOptions options_;
  TextWindow text_;
  RowParser::Row row_;
  std::uint64_t records_ = 0;
  std::unique_ptr<RowParser> json_;
  std::unique_ptr<RowParser> csv_;
  /// The line that `csv_` was made from, and whether that is a header.
  std::string first_line_;
  bool has_header_ = false;
  /// A header or a row of CSV has been accepted.
  bool has_columns_ = false;
};

}  // namespace eplc::host

#include "runtime/host/text/csv_header.h"

#include <algorithm>

#include "runtime/host/text/row_parser.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr int kMostTitleLines = 1000;
constexpr char kSeparators[] = {',', ';', '\t', '|'};

/// One line, read as the header with one separator.
class Candidate {
 public:
  Candidate(const char* line, char separator, const std::vector<FlatField>& fields, const TimeColumn& time)
      : line_(line) {
    header.cells.separator = separator;
    read_names();
    for (const FlatField& field : fields) header.columns.push_back(find_column(field, fields));
    header.time_column = find_time_column(header.names, time);
    matches += static_cast<int>(header.time_column.has_value());
  }

  CsvHeader header;
  int matches = 0;
  /// Why it cannot be the header.
  std::optional<TextFault> fault;

 private:
  void read_names() {
    Arena memory;
    // Some programs write their header as a comment.
    const char* at = line_ + (starts_with({line_, 2}, "# ") ? 2 : starts_with({line_, 1}, "#") ? 1 : 0);
    try {
      for (const Token& cell : header.cells.cut_row(at, end_of_line(line_), memory).value_or(std::vector<Token>{})) {
        header.names.emplace_back(trim(cell.text));
        header.padded |= !cell.quoted && header.names.back().size() != cell.text.size();
      }
    } catch (const TextFault&) {
      header.names.clear();
    }
    while (!header.names.empty() && header.names.back().empty()) header.names.pop_back();
  }

  /// A column that is exactly another field's name is never taken for a misspelling of this one's.
  std::vector<std::size_t> columns_named(const std::string& wanted, const std::vector<FlatField>& fields) const {
    std::vector<std::size_t> exact;
    std::vector<std::size_t> near;
    for (std::size_t i = 0; i < header.names.size(); ++i) {
      const std::string& name = header.names[i];
      const auto has_name = [&](const FlatField& field) { return field.name == name; };
      if (name == wanted) exact.push_back(i);
      if (same_name(name, wanted) && std::none_of(fields.begin(), fields.end(), has_name)) near.push_back(i);
    }
    return exact.empty() ? near : exact;
  }

  std::optional<std::size_t> find_column(const FlatField& field, const std::vector<FlatField>& fields) {
    const std::vector<std::size_t> found = columns_named(field.name, fields);
    if (field.field->wanted && !fault) {
      if (found.size() > 1)
        fault = {line_, "the header has several columns " + quote(field.name), "rename all but one"};
      if (found.empty() && field.field->info.type != core::FieldType::dynamic) {
        fault = {line_, "the header has no column " + quote(field.name), "the queries read " + needed_names(fields)};
      }
    }
    if (found.empty()) return std::nullopt;
    ++matches;
    return found[0];
  }

  static std::string needed_names(std::vector<FlatField> fields) {
    const auto is_unread = [](const FlatField& field) { return !field.field->wanted; };
    fields.erase(std::remove_if(fields.begin(), fields.end(), is_unread), fields.end());
    return list_names(fields);
  }

  const char* line_;
};

Candidate best_candidate(const char* line, const std::vector<FlatField>& fields, const TimeColumn& time) {
  std::optional<Candidate> best;
  for (const char separator : kSeparators) {
    Candidate candidate(line, separator, fields, time);
    if (!best || candidate.matches > best->matches) best = std::move(candidate);
  }
  return std::move(*best);
}

}  // namespace

CsvHeader read_csv_header(TextFile& file, const std::vector<FlatField>& fields, const InputOptions& options) {
  InputError error(file.name() + ":1:1: error: the file has no header\n");
  int most_matches = -1;
  for (int line = 0; line < kMostTitleLines && (!file.empty() || file.extend()); ++line) {
    Candidate best = best_candidate(file.begin(), fields, options.time);
    if (options.untimed) {
      best.header.time_column.reset();
      if (best.header.names.empty() && !best.fault) best.fault = {file.begin(), "the header names no column"};
    } else if (!best.header.time_column) {
      best.fault = no_time_column(file.begin(), options.time);
    }
    if (best.fault && best.matches > most_matches) {
      most_matches = best.matches;
      error = file.diagnose(*best.fault);
    }
    file.consume(skip_line_break(end_of_line(file.begin())));
    if (!best.fault) return std::move(best.header);
  }
  throw InputError(error);
}

std::optional<CsvHeader> as_csv_header(const char* line, const std::vector<FlatField>& fields, const TimeColumn& time) {
  Candidate best = best_candidate(line, fields, time);
  return best.fault || best.matches == 0 ? std::nullopt : std::optional(std::move(best.header));
}

CsvHeader implied_csv_header(const char* line, const std::vector<FlatField>& fields, const TimeColumn& time) {
  const auto count = [&](char separator) { return std::count(line, end_of_line(line), separator); };
  CsvHeader header;
  header.cells.separator = *std::max_element(std::begin(kSeparators), std::end(kSeparators),
                                             [&](char a, char b) { return count(a) < count(b); });
  for (const FlatField& field : fields) {
    header.columns.emplace_back(header.names.size());
    header.names.push_back(field.name);
  }
  header.time_column = find_time_column(header.names, time);
  return header;
}

}  // namespace eplc::host

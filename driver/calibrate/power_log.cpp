#include "driver/calibrate/power_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>

#include "ir/diagnostics.h"
#include "runtime/host/text/csv_cells.h"
#include "runtime/host/text/text_file.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

using host::TextFault;
using host::Token;

constexpr std::size_t kMostLoads = 10'000;
constexpr std::size_t kMostLogBytes = 16 << 20;
constexpr double kLargestReading = 1e15;

/// `Power (µW)` is `poweruw`, and `frames/s` is `framespers`.
std::string heading_key(std::string_view heading) {
  std::string key;
  for (std::size_t i = 0; i < heading.size(); ++i) {
    const auto c = static_cast<unsigned char>(heading[i]);
    if (std::isalnum(c) != 0) key += static_cast<char>(std::tolower(c));
    if (c == '/') key += "per";
    if (heading.substr(i).starts_with("\u00b5") || heading.substr(i).starts_with("\u03bc")) key += 'u';
  }
  return key;
}

/// Milliwatts for each unit of a column, if it is one of power or current.
std::optional<double> milliwatts_of(std::string_view heading, double volts) {
  const std::map<std::string, double> units{
      {"powermw", 1},       {"poweruw", 1e-3},           {"powerw", 1e3},
      {"currentma", volts}, {"currentua", 1e-3 * volts}, {"currenta", 1e3 * volts}};
  const auto unit = units.find(heading_key(heading));
  return unit != units.end() ? std::optional(unit->second) : std::nullopt;
}

/// Not an empty row, nor one that a spreadsheet sums up the others in.
bool is_measurement(const std::vector<Token>& row) {
  if (host::is_one_of(host::trim(row.front().text), {"total", "sum", "average", "mean"})) return false;
  return std::ranges::any_of(row, [](const Token& cell) { return !host::trim(cell.text).empty(); });
}

class PowerLogReader {
 public:
  PowerLogReader(const host::TextFile& file, double volts) : file_(file), volts_(volts), at_(file.begin()) {}

  placement::PowerLog read() {
    take_header(find_header());
    numbers_ = host::NumberStyle(cells_.separator);
    while (at_ != file_.end()) {
      const std::vector<Token> row = next_row(at_);
      if (is_measurement(row)) take_row(row);
    }
    if (log_.power_mw.size() < 2) throw TextFault{file_.begin(), "a fit needs two rows of measurements at least"};
    return std::move(log_);
  }

 private:
  std::vector<Token> next_row(const char*& at) {
    const char* begin = at;
    auto row = cells_.cut_row(at, file_.end(), memory_);
    if (!row) throw TextFault{begin, "a quote in this row is never closed"};
    at = host::skip_line_break(at);
    return std::move(*row);
  }

  /// The first line that, with some separator, has a column of power.
  std::vector<Token> find_header() {
    for (; at_ != file_.end(); at_ = host::skip_line_break(host::end_of_line(at_))) {
      for (const char separator : {',', ';', '\t', '|'}) {
        cells_.separator = separator;
        if (names_power(at_)) return next_row(at_);
      }
    }
    throw TextFault{file_.begin(), "no header names a column of power with its unit",
                    "name it power_mw, power_uw, power_w, current_ma or current_ua"};
  }

  bool names_power(const char* line) {
    try {
      const auto row = cells_.cut_row(line, host::end_of_line(line), memory_);
      return row &&
             std::ranges::any_of(*row, [&](const Token& cell) { return milliwatts_of(cell.text, volts_).has_value(); });
    } catch (const TextFault&) {
      return false;
    }
  }

  void take_header(const std::vector<Token>& header) {
    for (const Token& heading : header) {
      const auto milliwatts = milliwatts_of(heading.text, volts_);
      std::vector<double>* column = milliwatts ? &log_.power_mw : demand_column(heading);
      if (column != nullptr && std::ranges::find(columns_, column) != columns_.end()) {
        throw TextFault{heading.where, "an earlier column holds the same quantity", "remove one of them"};
      }
      milliwatts_ = milliwatts.value_or(milliwatts_);
      columns_.push_back(column);
    }
  }

  std::vector<double>* demand_column(const Token& heading) {
    const std::string key = heading_key(heading.text);
    std::vector<std::string> known;
    for (const std::string& name : placement::demand_names()) {
      if (key == heading_key(known.emplace_back(name + "_per_s"))) return &log_.demands[name];
      if (key == heading_key(name)) {
        throw TextFault{heading.where, host::quote(heading.text) + " needs a unit", "name it " + known.back()};
      }
    }
    if (key.ends_with("pers")) {
      throw TextFault{heading.where, host::quote(heading.text) + " is no rate that a profile prices",
                      ir::did_you_mean(heading.text, known)};
    }
    if (!key.empty()) fmt::print(stderr, "eplc: note: the column {} is ignored\n", host::quote(heading.text));
    return nullptr;
  }

  /// An empty rate is zero.
  double number(const Token& cell) {
    const Token trimmed{host::trim(cell.text), cell.where, cell.quoted};
    if (trimmed.text.empty()) return 0;
    double value = 0;
    host::parse_scalar(trimmed, {.name = "measurement", .type = core::FieldType::float64}, numbers_,
                       reinterpret_cast<char*>(&value));
    if (std::isnan(value) || value < 0 || value > kLargestReading)
      throw TextFault{cell.where, "a measurement must be from 0 to 1e15"};
    return value;
  }

  void take_row(const std::vector<Token>& row) {
    const char* begin = row.front().where;
    if (log_.power_mw.size() == kMostLoads) {
      throw TextFault{begin, fmt::format("there may be {} rows at most", kMostLoads),
                      "give the mean power of each load"};
    }
    for (std::size_t i = 0; i < std::max(row.size(), columns_.size()); ++i) {
      if (i >= columns_.size()) {
        if (!host::trim(row[i].text).empty()) throw TextFault{row[i].where, "this row has more cells than the header"};
      } else if (columns_[i] != nullptr) {
        if (i >= row.size()) throw TextFault{begin, "this row has fewer cells than the header"};
        columns_[i]->push_back(number(row[i]));
      }
    }
    log_.power_mw.back() *= milliwatts_;
    if (log_.power_mw.back() < 1 / kLargestReading) throw TextFault{begin, "this row needs a power above zero"};
  }

  const host::TextFile& file_;
  double volts_;
  const char* at_;
  host::CsvCells cells_;
  host::NumberStyle numbers_;
  host::Arena memory_;
  placement::PowerLog log_;
  /// Null for those that are ignored.
  std::vector<std::vector<double>*> columns_;
  double milliwatts_ = 1;
};

}  // namespace

placement::PowerLog read_power_log(const std::string& path, double volts) {
  host::TextFile file = host::TextFile::open(path);
  try {
    while (file.extend()) {
      if (static_cast<std::size_t>(file.end() - file.begin()) > kMostLogBytes) {
        throw TextFault{file.begin(), "the file is larger than 16 MiB", "give the mean power of each load"};
      }
    }
    if (file.empty()) throw host::Error(fmt::format("'{}' is empty", path));
    placement::PowerLog log = PowerLogReader(file, volts).read();
    log.name = std::filesystem::path(path).filename();
    return log;
  } catch (const TextFault& fault) {
    throw file.diagnose(fault);
  }
}

}  // namespace eplc::driver

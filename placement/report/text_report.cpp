#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "placement/report/report.h"
#include "placement/report/sections.h"

namespace eplc::placement {
namespace {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

/// Control characters become spaces, so that a query cannot drive the terminal.
std::string line_of(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  return text + "\n";
}

std::string text_of(const Section& section) {
  std::vector<Cells> rows = section.rows;
  if (!section.header.empty()) rows.insert(rows.begin(), section.header);
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text = "\n" + line_of(section.title);
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += "  " + row[i] + std::string(widths[i] - width_of(row[i]), ' ');
    text += line_of(line);
  }
  return text;
}

}  // namespace

std::string to_summary(const Report& report) {
  std::string text = line_of(headline(report));
  for (const Section& section : sections_of(report)) text += text_of(section);
  if (report.lists_all && !report.alternatives.empty()) text += text_of(alternatives_of(report));
  return text;
}

std::string explain_failure(const Report& report) {
  std::string text = report.gap == 0
                         ? "no plan is feasible\n"
                         : fmt::format("none of the {} plans that were tried is feasible\n", report.candidates);
  text += line_of("  nearest miss: " + report.chosen.rejected);
  std::vector<std::string> given{report.chosen.rejected};
  const auto add = [&](const std::string& reason) {
    if (std::ranges::find(given, reason) != given.end()) return;
    given.push_back(reason);
    text += line_of("  also: " + reason);
  };
  for (const Remark& remark : report.kept_off) add(remark.text);
  if (report.lists_all && !report.alternatives.empty()) {
    text += text_of(alternatives_of(report));
  } else {
    for (const PricedPlan& plan : report.alternatives) add(plan.rejected);
  }
  text.pop_back();
  return text;
}

}  // namespace eplc::placement

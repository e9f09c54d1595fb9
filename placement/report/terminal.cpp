#include "placement/report/terminal.h"

#include <algorithm>
#include <cctype>

namespace eplc::placement {
namespace {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string terminal_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  return text + "\n";
}

std::string terminal_text(const Section& section) {
  if (section.rows.empty()) return {};
  std::vector<Cells> rows = section.rows;
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (std::size_t i = 0; i < section.header.size(); ++i) {
    if (widths[i] > 0) widths[i] = std::max(widths[i], width_of(section.header[i]));
  }
  if (!section.header.empty()) rows.insert(rows.begin(), section.header);
  std::string text = "\n" + terminal_line(section.title);
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] > 0) line += "  " + row[i] + std::string(widths[i] - width_of(row[i]), ' ');
    }
    text += terminal_line(line);
  }
  return text;
}

}  // namespace eplc::placement

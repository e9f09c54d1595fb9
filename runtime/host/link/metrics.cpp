#include "runtime/host/link/metrics.h"

#include <cstdio>

namespace eplc::host {
namespace {

void put_label_value(std::string& line, std::string_view value) {
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') line += '\\';
    line += c == '\n' ? 'n' : c;
  }
}

}  // namespace

void Metrics::add(const std::string& name, Labels labels, double value) {
  std::string& lines = samples_[name];
  lines += "eplc_" + name;
  char before = '{';
  for (const auto& [label, text] : labels) {
    lines.append(1, std::exchange(before, ',')).append(label).append("=\"");
    put_label_value(lines, text);
    lines += '"';
  }
  char number[32];
  std::snprintf(number, sizeof number, " %.15g\n", value);
  lines.append(before == ',' ? "}" : "").append(number);
}

std::string Metrics::text() const {
  constexpr std::string_view kCounter = "_total";
  std::string page;
  for (const auto& [name, lines] : samples_) {
    const bool counts = name.size() > kCounter.size() && name.substr(name.size() - kCounter.size()) == kCounter;
    page.append("# TYPE eplc_").append(name).append(counts ? " counter\n" : " gauge\n").append(lines);
  }
  return page;
}

}  // namespace eplc::host

#include "placement/html/markup.h"

#include <algorithm>
#include <cmath>

namespace eplc::placement::html {

Html text(std::string_view plain) {
  Html html;
  for (const char c : plain) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      html.markup += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html.markup += c >= 0 && c < ' ' && c != '\t' && c != '\n' ? ' ' : c;
    }
  }
  return html;
}

Html table(const std::vector<std::string_view>& headings, const std::vector<Row>& rows) {
  if (rows.empty()) return {};
  const auto style = [&](std::size_t column) { return Html{headings[column].starts_with('>') ? " class=n" : ""}; };
  Html body{"<tr>"};
  for (std::size_t column = 0; column < headings.size(); ++column) {
    body += tag("<th{}>{}", style(column), headings[column].substr(headings[column].starts_with('>') ? 1 : 0));
  }
  for (const Row& row : rows) {
    body += {"\n<tr>"};
    for (std::size_t column = 0; column < row.size(); ++column) body += tag("<td{}>{}", style(column), row[column]);
  }
  return tag("<div class=wide><table>{}</table></div>\n", body);
}

Html section(std::string_view id, std::string_view title, std::string_view caption, const Html& body) {
  if (body.markup.empty()) return {};
  return tag("<section id={}><h2>{}</h2>{}\n{}</section>\n", id, title,
             caption.empty() ? Html() : tag("<p class=caption>{}</p>", caption), body);
}

Axis::Axis(const std::vector<double>& values, double begin_px, double end_px) : begin_px_(begin_px), end_px_(end_px) {
  std::vector<double> positive = values;
  std::erase_if(positive, [](double value) { return !(value > 0) || std::isinf(value); });
  if (positive.empty()) return;
  const auto [least, most] = std::ranges::minmax(positive);
  const double margin = std::max(std::pow(most / least, 0.08), 1.25);
  low_ = least / margin;
  high_ = most * margin;
}

double Axis::at(double value) const {
  return std::lerp(begin_px_, end_px_, std::log(std::clamp(value, low_, high_) / low_) / std::log(high_ / low_));
}

std::vector<double> Axis::ticks(std::vector<double> round) const {
  std::erase_if(round, [&](double value) { return value < low_ || value > high_; });
  if (round.size() < 2) return {low_ * 1.1, std::sqrt(low_ * high_), high_ / 1.1};
  const double least_gap_px = std::abs(end_px_ - begin_px_) / 9;
  std::vector<double> kept;
  for (const double value : round) {
    if (kept.empty() || std::abs(at(value) - at(kept.back())) >= least_gap_px) kept.push_back(value);
  }
  return kept;
}

std::vector<double> round_numbers() {
  std::vector<double> numbers;
  for (int power = -9; power <= 15; ++power) {
    for (const double digit : {1, 2, 5}) numbers.push_back(digit * std::pow(10, power));
  }
  return numbers;
}

std::vector<double> round_durations() {
  constexpr double kHour = 3600;
  constexpr double kDay = 24 * kHour;
  constexpr double kYear = 365.25 * kDay;
  return {0.001,      0.01,       0.1,         0.3,        1,          3,         10,         30,
          60,         120,        600,         1800,       2 * kHour,  6 * kHour, 12 * kHour, 24 * kHour,
          48 * kHour, 96 * kHour, 168 * kHour, 14 * kDay,  30 * kDay,  90 * kDay, 180 * kDay, 365 * kDay,
          2 * kYear,  5 * kYear,  10 * kYear,  30 * kYear, 100 * kYear};
}

}  // namespace eplc::placement::html

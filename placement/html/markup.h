#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace eplc::placement::html {

/// Markup. Text becomes markup only by being escaped, so nothing that a user wrote can add an element.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  friend Html operator+(Html a, const Html& b) { return a += b; }
};

Html text(std::string_view plain);

template <class Value>
auto as_markup(const Value& value) {
  if constexpr (std::is_same_v<Value, Html>) {
    return value.markup;
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return text(value).markup;
  }
}

/// Formats markup: `tag("<b>{}</b>", "a < b")` is `<b>a &#60; b</b>`.
template <class... Values>
Html tag(std::string_view pattern, const Values&... values) {
  return {fmt::format(fmt::runtime(pattern), as_markup(values)...)};
}

using Row = std::vector<Html>;

/// A heading that starts with `>` is that of a column of numbers.
Html table(const std::vector<std::string_view>& headings, const std::vector<Row>& rows);
/// Nothing if the body is empty.
Html section(std::string_view id, std::string_view title, std::string_view caption, const Html& body);

/// A logarithmic axis, from a little below the least value to a little above the greatest.
class Axis {
 public:
  /// Values that are not above zero go to its beginning.
  Axis(const std::vector<double>& values, double begin_px, double end_px);

  double at(double value) const;
  /// About five of the `round` values, which rise.
  std::vector<double> ticks(std::vector<double> round) const;

 private:
  double low_ = 1;
  double high_ = 10;
  double begin_px_;
  double end_px_;
};

/// For `Axis::ticks`: 1, 2, 5, 10 and so on; and seconds that make whole minutes, days or years.
std::vector<double> round_numbers();
std::vector<double> round_durations();

}  // namespace eplc::placement::html

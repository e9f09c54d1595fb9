#include "runtime/host/text/times.h"

#include <charconv>
#include <string>

#include "runtime/host/text/text_window.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr core::Time kMinute = 60'000;
constexpr core::Time kHour = 60 * kMinute;
constexpr core::Time kDay = 24 * kHour;

struct Date {
  int year;
  int month;
  int day;
};

bool exists(Date date) {
  constexpr int kDays[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
  return date.year >= 1 && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         date.day <= kDays[date.month - 1] + static_cast<int>(leap && date.month == 2);
}

/// It counts years from March, which puts the leap day last.
core::Time days_since_1970(Date date) {
  const int year = date.year - static_cast<int>(date.month < 3);
  const int month = (date.month + 9) % 12;
  return (365 * year) + (year / 4) - (year / 100) + (year / 400) + ((153 * month + 2) / 5) + date.day - 719469;
}

/// Each `take_` function consumes what it finds, and gives -1 or false if that is not there.
class DateParser {
 public:
  DateParser(const Token& token, DateOrder& order) : token_(token), order_(order), rest_(trim(token.text)) {}

  std::optional<core::Time> parse() {
    const std::optional<Date> date = take_date();
    if (!date) return std::nullopt;
    if (!exists(*date)) refuse();
    core::Time time = days_since_1970(*date) * kDay;
    take_any("Tt, ");
    if (!rest_.empty() && is_digit(rest_[0])) time += take_time_of_day();
    time -= take_zone();
    if (!rest_.empty()) refuse();
    return time;
  }

 private:
  [[noreturn]] void refuse() const {
    throw TextFault{token_.where, quote(token_.text) + " is not a valid date and time",
                    "write it as 2024-03-05T10:00:00Z"};
  }

  bool take(char c) {
    if (rest_.empty() || rest_[0] != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void take_any(std::string_view these) { rest_.remove_prefix(std::min(rest_.find_first_not_of(these), rest_.size())); }

  template <class Test>
  std::string_view peek(Test test) const {
    return between(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), test));
  }

  int take_number(std::size_t least, std::size_t most) {
    const std::string_view digits = peek(is_digit).substr(0, most);
    if (digits.size() < least) return -1;
    rest_.remove_prefix(digits.size());
    int value = 0;
    for (const char digit : digits) value = (value * 10) + (digit - '0');
    return value;
  }

  bool take_word(std::initializer_list<std::string_view> words) {
    const std::string_view word = peek(is_letter);
    if (!is_one_of(word, words)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  int take_month_name() {
    constexpr std::string_view kMonths[] = {"january", "february", "march",     "april",   "may",      "june",
                                            "july",    "august",   "september", "october", "november", "december"};
    const std::size_t size = peek(is_letter).size();
    for (int month = 0; size >= 3 && month < 12; ++month) {
      if (take_word({kMonths[month].substr(0, size)})) return month + 1;
    }
    return -1;
  }

  std::optional<Date> take_date() {
    if (take_word({"mon", "tue", "wed", "thu", "fri", "sat", "sun"})) take_any(", ");
    const std::size_t digits = peek(is_digit).size();
    if (digits == 8 && rest_.substr(8, 1) == "T") return Date{take_number(4, 4), take_number(2, 2), take_number(2, 2)};
    if (digits == 4) return take_year_first();
    if (digits == 1 || digits == 2) return take_day_first();
    const int month = take_month_name();
    if (month < 0) return std::nullopt;
    take_any(". ");
    const int day = take_number(1, 2);
    take_any(", ");
    return Date{take_number(4, 4), month, day};
  }

  std::optional<Date> take_year_first() {
    const int year = take_number(4, 4);
    const char mark = rest_.empty() ? ' ' : rest_[0];
    if (!take('-') && !take('/') && !take('.')) return std::nullopt;
    const int month = take_number(1, 2);
    if (!take(mark)) return std::nullopt;
    return Date{year, month, take_number(1, 2)};
  }

  std::optional<Date> take_day_first() {
    const int day = take_number(1, 2);
    const char mark = rest_.empty() ? ' ' : rest_[0];
    take_any("-/. ");
    if (const int month = take_month_name(); month > 0) {
      take_any("-/., ");
      return Date{take_number(4, 4), month, day};
    }
    const int month = take_number(1, 2);
    if (month < 0 || mark == ' ' || !take(mark)) return std::nullopt;
    const int year = take_number(4, 4);
    return is_month_first(day, month, mark) ? Date{year, day, month} : Date{year, month, day};
  }

  bool is_month_first(int first, int second, char mark) {
    if (order_ != DateOrder::unknown || mark == '.' || first == second) return order_ == DateOrder::month_first;
    if (first <= 12 && second <= 12) {
      throw TextFault{token_.where, quote(token_.text) + " may have the day or the month first",
                      "write it as 2024-03-05T10:00:00Z, or add :dmy or :mdy to --time COLUMN"};
    }
    order_ = first > 12 ? DateOrder::day_first : DateOrder::month_first;
    return first <= 12;
  }

  core::Time take_time_of_day() {
    int hour = take_number(1, 2);
    take(':');
    const int minute = take_number(2, 2);
    const int second = take(':') || !peek(is_digit).empty() ? take_number(2, 2) : 0;
    const int millisecond = take('.') || take(',') ? take_fraction() : 0;
    take_any(" ");
    if (const bool afternoon = take_word({"pm"}); afternoon || take_word({"am"})) {
      if (hour > 12) refuse();
      hour = (hour % 12) + (afternoon ? 12 : 0);
    }
    const core::Time time = (hour * kHour) + (minute * kMinute) + (second * 1000) + millisecond;
    if (minute < 0 || minute > 59 || second < 0 || second > 60 || (hour > 23 && time != kDay)) refuse();
    return time;
  }

  int take_fraction() {
    int milliseconds = 0;
    for (int scale = 100; !rest_.empty() && is_digit(rest_[0]); scale /= 10) milliseconds += scale * take_number(1, 1);
    return milliseconds;
  }

  core::Time take_zone() {
    take_any(" ");
    take_word({"z", "utc", "gmt"});
    const int sign = take('+') ? 1 : take('-') ? -1 : 0;
    if (sign == 0) return 0;
    const int hours = take_number(1, 2);
    const int minutes = take(':') || !rest_.empty() ? take_number(2, 2) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) refuse();
    return sign * (hours * kHour + minutes * kMinute);
  }

  const Token& token_;
  DateOrder& order_;
  std::string_view rest_;
};

/// The power of ten that turns a number of `unit`s into milliseconds.
int exponent_of(TimeUnit unit) {
  switch (unit) {
    case TimeUnit::seconds:
      return 3;
    case TimeUnit::milliseconds:
      return 0;
    case TimeUnit::microseconds:
      return -3;
    case TimeUnit::nanoseconds:
      return -6;
  }
  __builtin_unreachable();
}

/// `number` times ten to the `exponent`, rounded down. It moves the point in the text, since 1.001 * 1000 is below
/// 1001.
std::optional<core::Time> scale_down(std::string_view number, int exponent) {
  const bool negative = starts_with(number, "-");
  number.remove_prefix(negative ? 1 : 0);
  if (const std::size_t e = number.find_first_of("eE"); e != number.npos) {
    std::int8_t written = 0;
    const char* from = number.begin() + e + (number.substr(e + 1, 1) == "+" ? 2 : 1);
    const auto [end, error] = std::from_chars(from, number.end(), written);
    if (error != std::errc{} || end != number.end()) return std::nullopt;
    exponent += written;
    number = number.substr(0, e);
  }
  const std::size_t point = std::min(number.find('.'), number.size());
  if (number.size() == (point < number.size() ? 1 : 0)) return std::nullopt;
  auto whole_digits = static_cast<std::ptrdiff_t>(point) + exponent;
  core::Time value = 0;
  bool inexact = false;
  for (std::size_t i = 0; i < number.size() || whole_digits > 0; ++i) {
    if (i == point) continue;
    const char digit = i < number.size() ? number[i] : '0';
    if (!is_digit(digit) || (whole_digits > 0 && value > kFarthestTime / 10)) return std::nullopt;
    if (whole_digits-- > 0) {
      value = (value * 10) + (digit - '0');
    } else {
      inexact |= digit != '0';
    }
  }
  return negative ? -value - static_cast<int>(inexact) : value;
}

/// Whether `word` is `shape` where that has no 0, and has digits where it has. `digits` gets their values.
EPLC_INLINE bool has_shape(std::uint64_t word, const char (&shape)[9], std::uint64_t& digits) {
  const auto wanted = load<std::uint64_t>(shape);
  const std::uint64_t fixed = (non_digits(wanted) >> 7) * 0xFF;
  digits = word ^ wanted;
  return ((digits & fixed) | (((digits + each_byte(0x76)) | digits) & each_byte(0x80))) == 0;
}

/// The two digits from byte `at` on.
EPLC_INLINE int pair_at(std::uint64_t digits, int at) {
  return static_cast<int>(((digits * 10) + (digits >> 8)) >> 8 * at & 0xFF);
}

/// Takes `Z` or `+01:00` off the end, and gives its offset.
EPLC_INLINE core::Time take_iso_zone(const char*& end) {
  std::uint64_t digits = 0;
  if (end[-1] == 'Z') {
    --end;
  } else if ((end[-6] == '+' || end[-6] == '-') &&
             has_shape(load<std::uint64_t>(end - 8) >> 24, "00:00\0\0\0", digits) && pair_at(digits, 0) < 24 &&
             pair_at(digits, 3) < 60) {
    end -= 6;
    return (*end == '+' ? 1 : -1) * (pair_at(digits, 0) * kHour + pair_at(digits, 3) * kMinute);
  }
  return 0;
}

}  // namespace

bool scan_time_number(const char* at, const char* end, char mark, TimeUnit unit, core::Time& time) {
  Decimal number{};
  if (!scan_decimal(at, end, mark, number)) return false;
  const int exponent = exponent_of(unit) - number.decimals;
  if (exponent < -18 || (exponent >= 0 && number.digits >= kPowersOfTen[18 - exponent])) return false;
  time = static_cast<core::Time>(exponent < 0 ? number.digits / kPowersOfTen[-exponent]
                                              : number.digits * kPowersOfTen[exponent]);
  return true;
}

bool IsoTimes::scan_shaped(const char* at, const char* end, core::Time& time) {
  if (std::memcmp(at, day_text_, sizeof day_text_) != 0 && !learn_day(at)) return false;
  std::uint64_t clock = 0;
  const bool has_seconds = end - at > 16;
  const auto text = load<std::uint64_t>(at + 11);
  if (!has_shape(has_seconds ? text : (text << 24 >> 24) | std::uint64_t{0x30303A} << 40, "00:00:00", clock))
    return false;
  const int hour = pair_at(clock, 0);
  const int minute = pair_at(clock, 3);
  const int second = pair_at(clock, 6);
  const core::Time zone = take_iso_zone(end);
  const std::ptrdiff_t decimals = has_seconds ? end - at - 20 : -1;
  std::uint64_t fraction = 0;
  if (decimals != -1 && (at[19] != '.' || !scan_digits(at + 20, end, fraction))) return false;
  if (decimals > 0)
    fraction = decimals <= 3 ? fraction * kPowersOfTen[3 - decimals] : fraction / kPowersOfTen[decimals - 3];
  time = day_ + (hour * kHour) + (minute * kMinute) + (second * 1000) + static_cast<core::Time>(fraction) - zone;
  return hour < 24 && minute < 60 && second < 60;
}

bool IsoTimes::learn_day(const char* at) {
  std::uint64_t front = 0;
  std::uint64_t back = 0;
  if (!has_shape(load<std::uint64_t>(at), "0000-00-", front) ||
      !has_shape(load<std::uint64_t>(at + 2), "00-00-00", back)) {
    return false;
  }
  const Date date{(pair_at(front, 0) * 100) + pair_at(front, 2), pair_at(front, 5), pair_at(back, 6)};
  if (!exists(date) || (at[10] != 'T' && at[10] != ' ')) return false;
  std::memcpy(day_text_, at, sizeof day_text_);
  day_ = days_since_1970(date) * kDay;
  return true;
}

std::optional<core::Time> parse_date(const Token& token, DateOrder& order) { return DateParser(token, order).parse(); }

core::Time parse_time(const Token& token, TimeUnit unit, NumberStyle& style) {
  if (core::Time time = 0; unit == TimeUnit::milliseconds && token.text.size() <= 18 && !token.text.empty() &&
                           std::from_chars(token.text.begin(), token.text.end(), time).ptr == token.text.end()) {
    return time;
  }
  if (const auto date = parse_date(token, style.date_order)) return *date;
  if (means_null(token.text)) throw TextFault{token.where, "this row has no time"};
  if (const auto time = scale_down(style.normalize(token, unit != TimeUnit::seconds), exponent_of(unit))) return *time;
  throw TextFault{token.where, quote(token.text) + " is not a time, or is out of range",
                  "write milliseconds, or 2024-03-05T10:00:00Z"};
}

}  // namespace eplc::host

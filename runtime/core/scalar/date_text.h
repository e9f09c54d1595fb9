#pragma once

#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/scalar/date.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/scalar/utf8.h"

// Dates as text, with the pattern letters of Java's SimpleDateFormat, in English and UTC.
namespace eplc::core {

inline Text month_name(std::int64_t month) {
  static constexpr String kNames[] = {text("January"),   text("February"), text("March"),    text("April"),
                                      text("May"),       text("June"),     text("July"),     text("August"),
                                      text("September"), text("October"),  text("November"), text("December")};
  return kNames[month].value;
}

inline Text weekday_name(std::int64_t weekday) {
  static constexpr String kNames[] = {text("Sunday"),   text("Monday"), text("Tuesday"), text("Wednesday"),
                                      text("Thursday"), text("Friday"), text("Saturday")};
  return kNames[weekday].value;
}

/// A run of one pattern letter, or with a `count` of 0 a character that stands for itself.
struct DateToken {
  char letter;
  std::uint32_t count;
};

class DatePattern {
 public:
  explicit DatePattern(Text pattern) : pattern_(pattern) {}

  bool next(DateToken& token) {
    while (at_ < pattern_.size) {
      token = {pattern_[at_++], 0};
      if (token.letter == '\'' && !take('\'')) {
        quoted_ = !quoted_;
        continue;
      }
      if (quoted_ || ascii_lower(token.letter) < 'a' || ascii_lower(token.letter) > 'z') return true;
      for (token.count = 1; take(token.letter);) ++token.count;
      return true;
    }
    return false;
  }

 private:
  bool take(char c) {
    const bool there = at_ < pattern_.size && pattern_[at_] == c;
    if (there) ++at_;
    return there;
  }

  Text pattern_;
  std::uint32_t at_ = 0;
  bool quoted_ = false;
};

/// The number that a pattern letter stands for; null if it stands for none.
inline Long date_number(const Date& date, char letter) {
  const auto field = [&](DateField which) { return field_of(date, which).value; };
  const std::int64_t hour = field(DateField::hour);
  // clang-format off
  switch (letter) {
    case 'y': return field(DateField::year);
    case 'Y': return week_year_of(date);
    case 'M': case 'L': return date.month + 1;
    case 'w': return field(DateField::week);
    case 'W': return weeks_since(date.days - date.day + 1, date.days) + 1;
    case 'D': return field(DateField::day_of_year);
    case 'd': return date.day;
    case 'F': return (date.day + 6) / 7;
    case 'u': return ((weekday_of(date.days) + 6) % 7) + 1;
    case 'H': return hour;
    case 'k': return ((hour + 23) % 24) + 1;
    case 'K': return hour % 12;
    case 'h': return ((hour + 11) % 12) + 1;
    case 'm': return field(DateField::minute);
    case 's': return field(DateField::second);
    case 'S': return field(DateField::millisecond);
    default: return {};
  }
  // clang-format on
}

/// The word that a token stands for; null if it stands for none.
inline String date_word(const Date& date, DateToken token) {
  const auto name = [&](Text full) { return token.count >= 4 ? full : slice(full, 0, 3); };
  // clang-format off
  switch (token.letter) {
    case 'M': case 'L': return {name(month_name(date.month)), token.count >= 3};
    case 'E': return name(weekday_name(weekday_of(date.days)));
    case 'G': return date.year > 0 ? text("AD") : text("BC");
    case 'a': return date.time_of_day < 12 * kHour ? text("AM") : text("PM");
    case 'z': return token.count >= 4 ? text("Coordinated Universal Time") : text("UTC");
    case 'Z': return text("+0000");
    case 'X': return text("Z");
    default: return {};
  }
  // clang-format on
}

/// A letter that means nothing fails.
inline String date_format(Env& env, Long time, String pattern) {
  if (!all_present(time, pattern)) return {};
  const Date date = date_of(time.value);
  return write_text(env, [&](TextWriter& out) {
    DatePattern tokens(pattern.value);
    for (DateToken token{}; tokens.next(token);) {
      if (token.count == 0) {
        out.put(token.letter);
      } else if (const String word = date_word(date, token); word.present) {
        out.put(word.value);
      } else if (const Long number = date_number(date, token.letter); number.present) {
        const bool short_year = ascii_lower(token.letter) == 'y' && token.count == 2;
        out.put_integer(short_year ? number.value % 100 : number.value, token.count);
      } else {
        env.fail(EPLC_LOSS_BAD_ARGUMENT);
      }
    }
  });
}

/// Reads a date as leniently as Java does: numbers out of range carry over, and text after the date is ignored.
class DateReader {
 public:
  explicit DateReader(Text text) : text_(text) {}

  Time time() const { return time_of(year_, month_, day_, time_of_day_); }

  bool read(Text pattern) {
    DatePattern tokens(pattern);
    for (DateToken token{}; tokens.next(token);) {
      DateToken after{};
      const bool abuts = DatePattern(tokens).next(after) && is_number(after);
      if (token.count == 0 ? !take(token.letter) : !read_field(token, abuts)) return false;
    }
    return true;
  }

  /// `2024-03-01T12:30:00.250+01:00`, of which all after the day is optional.
  bool read_iso() {
    if (!read(text("yyyy-MM-dd").value) || (take('T') && !read(text("HH:mm").value))) return false;
    if (take(':') && !read(text("ss").value)) return false;
    if (take('.')) {
      for (Time unit = 100; at_digit(); unit /= 10) time_of_day_ += unit * (text_[at_++] - '0');
    }
    return at_ == text_.size || read_zone();
  }

 private:
  static bool is_number(DateToken token) {
    const Date any = date_of(0);
    return token.count != 0 && !date_word(any, token).present;
  }

  bool at_digit() const { return at_ < text_.size && is_digit(text_[at_]); }

  bool take(char c) { return take_word({&c, 1}); }

  bool take_word(Text word) {
    for (std::uint32_t i = 0; i < word.size; ++i) {
      if (at_ + i == text_.size || ascii_lower(text_[at_ + i]) != ascii_lower(word[i])) return false;
    }
    at_ += word.size;
    return true;
  }

  /// Which of `count` names is next, in full or by three letters; -1 if none.
  std::int64_t take_name(Text (*name)(std::int64_t), std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      if (take_word(name(i)) || take_word(slice(name(i), 0, 3))) return i;
    }
    return -1;
  }

  Long take_number(std::uint32_t most_digits) {
    Long number{0, at_digit()};
    for (std::uint32_t i = 0; i < most_digits && i < 9 && at_digit(); ++i) {
      number.value = (number.value * 10) + (text_[at_++] - '0');
    }
    return number;
  }

  bool read_field(DateToken token, bool abuts) {
    while (take(' ') || take('\t')) continue;
    if (!is_number(token)) return read_word(token.letter);
    const std::uint32_t begin = at_;
    Long number = take_number(abuts ? token.count : UINT32_MAX);
    if (token.letter == 'y' && token.count <= 2 && at_ - begin == 2) number.value += number.value < 50 ? 2000 : 1900;
    return number.present && set(token.letter, number.value);
  }

  bool read_word(char letter) {
    if (letter == 'E') return take_name(weekday_name, 7) >= 0;
    if (letter == 'G') return take_word(text("AD").value);
    if (letter == 'M' || letter == 'L') {
      month_ = take_name(month_name, 12);
      return month_ >= 0;
    }
    if (letter != 'a') return read_zone();
    if (!take_word(text("PM").value)) return take_word(text("AM").value);
    if (!has_full_hour_) time_of_day_ += 12 * kHour;
    return true;
  }

  /// `Z`, `UTC`, `GMT+01:00`, `+0100`, `-05`.
  bool read_zone() {
    const bool named = take('Z') || take_word(text("UTC").value) || take_word(text("GMT").value);
    const bool west = take('-');
    if (!west && !take('+')) return named;
    const Long hours = take_number(2);
    take(':');
    const Time offset = (hours.value * kHour) + (take_number(2).value * kMinute);
    time_of_day_ += west ? offset : -offset;
    return hours.present;
  }

  bool set(char letter, std::int64_t number) {
    // clang-format off
    switch (letter) {
      case 'y': year_ = number; return true;
      case 'M': case 'L': month_ = number - 1; return true;
      case 'd': case 'D': day_ = number; return true;
      case 'H': time_of_day_ += number * kHour; has_full_hour_ = true; return true;
      case 'k': return set('H', number == 24 ? 0 : number);
      case 'K': time_of_day_ += number * kHour; return true;
      case 'h': return set('K', number == 12 ? 0 : number);
      case 'm': time_of_day_ += number * kMinute; return true;
      case 's': time_of_day_ += number * kSecond; return true;
      case 'S': time_of_day_ += number; return true;
      default: return false;
    }
    // clang-format on
  }

  Text text_;
  std::uint32_t at_ = 0;
  std::int64_t year_ = 1970;
  std::int64_t month_ = 0;
  std::int64_t day_ = 1;
  Time time_of_day_ = 0;
  bool has_full_hour_ = false;
};

/// The pattern `iso` is ISO 8601. A year of two digits is one of 1950 to 2049.
inline Long date_parse(Env& env, String date, String pattern) {
  if (!all_present(date, pattern)) return {};
  DateReader reader(date.value);
  const bool iso = pattern.value.size == 3 && occurs_at(pattern.value, text("iso").value, 0);
  return (iso ? reader.read_iso() : reader.read(pattern.value)) ? Long(reader.time()) : bad_argument<Long>(env);
}

}  // namespace eplc::core

#include "runtime/host/text/scalars.h"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <type_traits>

#include "runtime/host/event.h"
#include "runtime/host/text/text_window.h"
#include "runtime/host/text/times.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr std::size_t kLongestNumber = 2000;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) text.replace(at, from.size(), to);
}

/// Whether `text` is digits in groups of three, as `1,234,567` is with a comma.
bool is_grouped(std::string_view text, char mark) {
  if (starts_with(text, "-")) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != mark : !is_digit(text[i])) return false;
  }
  return true;
}

[[noreturn]] void refuse(const Token& token, const core::FieldInfo& field, const char* need, std::string hint = {}) {
  throw TextFault{token.where, "field " + quote(field.name) + " needs " + need + ", not " + quote(token.text),
                  std::move(hint)};
}

[[noreturn]] void refuse_range(const Token& token, const core::FieldInfo& field, std::string hint) {
  throw TextFault{token.where, quote(token.text) + " is out of range for field " + quote(field.name), std::move(hint)};
}

bool parse_boolean(const Token& token, const core::FieldInfo& field) {
  const std::string_view text = trim(token.text);
  if (is_one_of(text, {"true", "1", "1.0", "yes", "t", "y"})) return true;
  if (is_one_of(text, {"false", "0", "0.0", "no", "f", "n"})) return false;
  refuse(token, field, "true or false");
}

template <class T>
T parse_floating(std::string_view text, const Token& token, const core::FieldInfo& field) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) refuse(token, field, "a number");
  if (error == std::errc{}) return value;
  const double rounded = std::strtod(std::string(text).c_str(), nullptr);
  if (std::fabs(rounded) >= 1) refuse_range(token, field, std::is_same_v<T, float> ? "declare it as double" : "");
  return static_cast<T>(rounded);
}

/// `3.0` and `1e3` are whole numbers too.
template <class T>
T parse_integer(std::string_view text, const Token& token, const core::FieldInfo& field) {
  using Limits = std::numeric_limits<T>;
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string_view rest = between(end, text.data() + text.size());
  const bool plain = rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) == rest.npos);
  if (plain && error == std::errc{}) return value;
  const auto number = parse_floating<double>(text, token, field);
  if (!plain && (number != std::floor(number) || rest.find_first_of("eE") == rest.npos)) {
    refuse(token, field, "a whole number", "declare it as double");
  }
  if (plain || std::fabs(number) > std::min(static_cast<double>(Limits::max()), 0x1p53)) {
    refuse_range(token, field,
                 "its type holds " + std::to_string(Limits::min()) + " to " + std::to_string(Limits::max()));
  }
  return static_cast<T>(number);
}

/// Long numbers and exponents are common in files that programs wrote, and need no normalizing.
template <class T>
bool parse_as_c(std::string_view text, const NumberStyle& style, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return style.plain_mark() == '.' && error == std::errc{} && end == text.data() + text.size();
}

template <class T>
T parse_number(const Token& token, const core::FieldInfo& field, NumberStyle& style) {
  if (T value = 0; parse_as_c(token.text, style, value)) return value;
  if constexpr (std::is_same_v<T, core::Time>) {
    if (const auto date = parse_date(token, style.date_order)) return *date;
  }
  if constexpr (std::is_integral_v<T>) {
    return parse_integer<T>(style.normalize(token, true), token, field);
  } else {
    return parse_floating<T>(style.normalize(token, false), token, field);
  }
}

}  // namespace

std::string NumberStyle::normalize(const Token& token, bool whole) {
  if (token.text.size() > kLongestNumber) throw TextFault{token.where, "this is too long for a number"};
  std::string text(trim(token.text));
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.erase(0, 1);
  replace_all(text, "\u2212", "-");
  for (const char* space : {"\u00A0", "\u202F", "\u2019", "'"}) replace_all(text, space, " ");

  std::size_t point = text.find_last_of(".,");
  if (point != text.npos && text.find(text[point]) != point) point = text.npos;
  if (point != text.npos && is_grouped(text, text[point]) && !surely_decimal(text[point], whole)) {
    if (mark_ == kUnknown) {
      throw TextFault{token.where, quote(token.text) + " could have decimals or a thousands separator",
                      "write numbers with a decimal point and no thousands separator"};
    }
    point = text.npos;
  }
  std::string integer = text.substr(0, point);
  for (const char* group : {".", ",", " "}) {
    if (is_grouped(integer, *group)) replace_all(integer, group, "");
  }
  if (point == text.npos) return integer;
  if (is_digit(text.back()) && integer.find_first_not_of("-0123456789") == integer.npos) learn(text[point], token);
  return integer + "." + text.substr(point + 1);
}

bool NumberStyle::surely_decimal(char mark, bool whole) const {
  if (mark == plain_mark() || mark == mark_) return true;
  return mark_ == kUnknown && !whole && (mark == '.' || separator_ == ';');
}

void NumberStyle::learn(char mark, const Token& token) {
  if (mark_ != kUnknown && mark_ != mark) {
    throw TextFault{token.where, quote(token.text) + " has another decimal mark than the numbers before it",
                    std::string("they use '") + mark_ + "'"};
  }
  mark_ = mark;
}

bool means_null(std::string_view text) {
  return is_one_of(trim(text), {"", "null", "NA", "N/A", "#N/A", "\\N", "None", "-"});
}

void parse_scalar(const Token& token, const core::FieldInfo& field, NumberStyle& style, char* to) {
  with_type(field.type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_same_v<T, bool>) {
      store(to, 0, parse_boolean(token, field));
    } else if constexpr (std::is_same_v<T, core::Text>) {
      require_utf8(token);
      store(to, 0, core::Text{token.text.begin(), static_cast<std::uint32_t>(token.text.size())});
    } else {
      store(to, 0, parse_number<T>(token, field, style));
    }
  });
}

void require_utf8(const Token& token) {
  if (utf8_length(token.text) == token.text.size()) return;
  throw TextFault{token.where, quote(token.text) + " is not UTF-8 text", "save the file as UTF-8"};
}

}  // namespace eplc::host

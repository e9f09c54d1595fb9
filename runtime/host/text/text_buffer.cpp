#include "runtime/host/text/text_buffer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/host/text/scan.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr std::size_t kLongestPrinted = 48;
constexpr std::uint64_t kEightDigits = 100'000'000;

/// The eight digits of `value` as bytes from 0 to 9, the first one lowest.
EPLC_INLINE std::uint64_t spread_digits(std::uint64_t value) {
  const std::uint64_t fours = value / 10000 | (value % 10000) << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8;
}

/// It may overwrite up to seven bytes after the end that it returns.
char* write_digits(char* to, std::uint64_t value) {
  if (value >= kEightDigits) {
    to = write_digits(to, value / kEightDigits);
    store(to, 0, spread_digits(value % kEightDigits) | each_byte('0'));
    return to + 8;
  }
  const std::uint64_t digits = spread_digits(value);
  const int zeros = __builtin_ctzll(digits | std::uint64_t{1} << 56) / 8;
  store(to, 0, (digits | each_byte('0')) >> (8 * zeros));
  return to + 8 - zeros;
}

/// Sensors' values have few digits. Of the decimals with up to 15 digits (6 for a float) only one reads back as a given
/// value, so if rounding to that many finds one, it is the shortest. Null if it does not.
template <class T>
char* write_short_decimal(char* to, T magnitude) {
  constexpr int kDigits = std::numeric_limits<T>::digits10;
  if (magnitude >= static_cast<T>(kPowersOfTen[kDigits])) return nullptr;
  int decimals = std::min(kDigits, 8);
  while (magnitude >= static_cast<T>(kPowersOfTen[kDigits - decimals])) --decimals;
  const auto scale = static_cast<std::int64_t>(kPowersOfTen[decimals]);
  const auto whole = static_cast<std::int64_t>(magnitude);
  const double rest = static_cast<double>(magnitude) - static_cast<double>(whole);
  const std::int64_t fraction = (static_cast<std::int64_t>(2 * rest * static_cast<double>(scale)) + 1) / 2;
  if (static_cast<T>((whole * scale) + fraction) / static_cast<T>(scale) != magnitude) return nullptr;
  to = write_digits(to, whole);
  *to = '.';
  const std::uint64_t digits = spread_digits(fraction * kPowersOfTen[8 - decimals]);
  store(to, 1, digits | each_byte('0'));
  return to + 9 - (__builtin_clzll(digits | 1) / 8);
}

template <class T>
char* write_floating(char* to, T value) {
  if (std::isnan(value)) return std::copy_n("NaN", 3, to);
  *to = '-';
  to += static_cast<int>(std::signbit(value));
  const T magnitude = std::fabs(value);
  if (std::isinf(value)) return std::copy_n("Infinity", 8, to);
  char* limit = to + kLongestPrinted - 4;
  if (magnitude != 0 && (magnitude < static_cast<T>(1e-4) || magnitude >= (sizeof(T) == 4 ? 1e7 : 1e16))) {
    return std::to_chars(to, limit, magnitude, std::chars_format::scientific).ptr;
  }
  if (char* end = write_short_decimal(to, magnitude)) return end;
  char* end = std::to_chars(to, limit, magnitude, std::chars_format::fixed).ptr;
  return magnitude == static_cast<T>(static_cast<std::int64_t>(magnitude)) ? std::copy_n(".0", 2, end) : end;
}

}  // namespace

void TextBuffer::put_integer(std::int64_t value) {
  char* to = room(kLongestPrinted);
  *to = '-';
  const auto bits = static_cast<std::uint64_t>(value);
  end_at(write_digits(to + static_cast<int>(value < 0), value < 0 ? 0 - bits : bits));
}

void TextBuffer::put_floating(double value) { end_at(write_floating(room(kLongestPrinted), value)); }
void TextBuffer::put_floating(float value) { end_at(write_floating(room(kLongestPrinted), value)); }

void TextBuffer::put_json_string(std::string_view text) {
  char* to = room((6 * text.size()) + 2);
  *to++ = '"';
  for (const char c : text) {
    if (c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ') {
      *to++ = c;
    } else if (const std::size_t simple = std::string_view("\"\\\n\r\t").find(c); simple != std::string_view::npos) {
      *to++ = '\\';
      *to++ = "\"\\nrt"[simple];
    } else {
      to = std::copy_n("\\u00", 4, to);
      *to++ = static_cast<char>('0' + (c >> 4));
      *to++ = "0123456789abcdef"[c & 0xF];
    }
  }
  *to++ = '"';
  end_at(to);
}

void TextBuffer::put_csv_cell(std::string_view text) {
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  if (!text.empty() && !is_blank(text.front()) && !is_blank(text.back()) &&
      std::none_of(text.begin(), text.end(), is_special)) {
    return put(text);
  }
  put('"');
  for (const char c : text) {
    if (c == '"') put(c);
    put(c);
  }
  put('"');
}

}  // namespace eplc::host

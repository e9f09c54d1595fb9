#include "runtime/host/services.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>

namespace eplc::host {
namespace {

char* put(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }

/// `1.5E10`. Java prints two digits at least, so the least double is 4.9E-324 and not 5.0E-324.
template <class T>
char* put_scientific(char* out, T value) {
  char buffer[core::kNumberTextBytes];
  char* end = std::to_chars(buffer, std::end(buffer), value, std::chars_format::scientific).ptr;
  if (std::find(buffer, end, '.') == end) {
    end = std::to_chars(buffer, std::end(buffer), value, std::chars_format::scientific, 1).ptr;
  }
  const std::string_view text(buffer, end - buffer);
  const std::size_t e = text.find('e');
  out = put(put(out, text.substr(0, e)), text[e + 1] == '-' ? "E-" : "E");
  return put(out, text.substr(text.find_first_not_of('0', e + 2)));
}

template <class T>
char* put_number(char* out, T value) {
  if (std::isnan(value)) return put(out, "NaN");
  if (std::isinf(value)) return put(out, value < 0 ? "-Infinity" : "Infinity");
  if (value != 0 && (std::abs(value) < T(1e-3) || std::abs(value) >= T(1e7))) return put_scientific(out, value);
  char* end = std::to_chars(out, out + core::kNumberTextBytes, value, std::chars_format::fixed).ptr;
  return std::find(out, end, '.') == end ? put(end, ".0") : end;
}

template <class T>
std::uint32_t print(T value, char* out) {
  return static_cast<std::uint32_t>(put_number(out, value) - out);
}

#ifdef __cpp_lib_to_chars

/// `from_chars` leaves no value where Java gives zero or infinity.
template <class T>
T out_of_range(std::string_view digits, bool hex) {
  const std::size_t mark = digits.find_first_of(hex ? "pP" : "eE");
  const std::string_view mantissa = digits.substr(0, mark);
  const auto point = static_cast<double>(std::min(mantissa.find('.'), mantissa.size()));
  double magnitude = (point - static_cast<double>(mantissa.find_first_not_of("0."))) * (hex ? 4 : 1);
  if (mark != std::string_view::npos) {
    magnitude += static_cast<double>(std::strtoll(std::string(digits.substr(mark + 1)).c_str(), nullptr, 10));
  }
  return magnitude > 0 ? std::numeric_limits<T>::infinity() : 0;
}

template <class T>
bool parse_digits(std::string_view text, bool hex, T& value) {
  const auto [stop, error] =
      std::from_chars(text.begin(), text.end(), value, hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::result_out_of_range) value = out_of_range<T>(text, hex);
  return error != std::errc::invalid_argument && stop == text.end();
}

#else

/// The C++ libraries of Android and iOS have `from_chars` for integers only.
template <class T>
bool parse_digits(std::string_view text, bool hex, T& value) {
  std::string spelt = (hex ? "0x" : "") + std::string(text);
  if (spelt.find_first_not_of("0123456789abcdefABCDEFxpP.+-") != std::string::npos) return false;
  if (const std::size_t point = spelt.find('.'); point != std::string::npos)
    spelt.replace(point, 1, std::localeconv()->decimal_point);
  char* stop = nullptr;
  value = sizeof(T) == sizeof(float) ? std::strtof(spelt.c_str(), &stop) : std::strtod(spelt.c_str(), &stop);
  return !text.empty() && *stop == '\0';
}

#endif

template <class T>
bool parse_magnitude(std::string_view text, T& value) {
  if (text == "NaN" || text == "Infinity") {
    value = text == "NaN" ? std::numeric_limits<T>::quiet_NaN() : std::numeric_limits<T>::infinity();
    return true;
  }
  const bool hex = text.size() > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
  if (hex && text.find_first_of("pP") == std::string_view::npos) return false;
  if (text.empty() || text.find_first_of("0123456789.") != 0) return false;
  if (hex) text.remove_prefix(2);
  if (text.find_last_of("fFdD") == text.size() - 1) text.remove_suffix(1);
  return parse_digits(text, hex, value);
}

template <class T>
bool parse(core::Text number, T& value) {
  std::string_view text(number.data, number.size);
  const bool negative = !text.empty() && text[0] == '-';
  if (negative || (!text.empty() && text[0] == '+')) text.remove_prefix(1);
  if (!parse_magnitude(text, value)) return false;
  if (negative) value = -value;
  return true;
}

constexpr eplc_services kServices{print<double>, print<float>, parse<double>, parse<float>, nullptr};

}  // namespace

const eplc_services* services_without_regexp() { return &kServices; }

}  // namespace eplc::host

#include <doctest/doctest.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>

#include "runtime/host/text/cell_column.h"
#include "runtime/host/text/scan.h"
#include "runtime/host/text/text_buffer.h"
#include "runtime/host/text/text_window.h"
#include "runtime/host/text/wide_print.h"

namespace eplc::host {
namespace {

template <class T>
std::string printed(T value) {
  TextBuffer text;
  text.put_floating(value);
  return std::string(text.text());
}

template <class T>
std::string shortest(T value) {
  char text[400];
  const std::string fixed(text, std::to_chars(text, std::end(text), value, std::chars_format::fixed).ptr);
  return fixed.find('.') == fixed.npos ? fixed + ".0" : fixed;
}

/// Between other digits, as in a file.
template <class T>
std::optional<T> scanned(const std::string& number) {
  const std::string margin(TextWindow::kMargin, '7');
  const std::string text = margin + number + margin;
  T value{};
  const char* at = text.data() + margin.size();
  return scan_number(at, at + number.size(), '.', value) ? std::optional(value) : std::nullopt;
}

template <class T>
constexpr core::FieldType kTypeOf = std::is_same_v<T, float>    ? core::FieldType::float32
                                    : std::is_same_v<T, double> ? core::FieldType::float64
                                    : sizeof(T) == 2            ? core::FieldType::int16
                                                                : core::FieldType::int64;

/// Printing eight at a time must give the same, and leave out few.
template <class T, class Print>
void check_wide_printing(std::vector<T> values, Print print) {
  if (best_simd() != Simd::avx512) return;
  values.resize(values.size() / 8 * 8);
  std::vector<const char*> rows;
  for (const T& value : values) rows.push_back(reinterpret_cast<const char*>(&value));
  std::vector<NumberSlot> slots(rows.size());
  for (std::size_t i = 0; i < rows.size(); i += 8) print_wide(&rows[i], 8, 0, kTypeOf<T>, &slots[i]);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string text(slots[i].text + slots[i].begin, slots[i].size);
    if (!text.empty() && text != print(values[i])) FAIL(text, " is not ", print(values[i]));
  }
  CHECK(std::ranges::count(slots, 0, &NumberSlot::size) < std::ssize(slots) / 10);
}

std::string random_digits(std::mt19937_64& random, std::size_t count) {
  std::string digits(count, '0');
  for (std::size_t i = random() % 4 == 0 ? random() % count : 0; i < count; ++i)
    digits[i] += static_cast<char>(random() % 10);
  return digits;
}

TEST_CASE("numbers print short, and look floating") {
  CHECK(printed(7.0) == "7.0");
  CHECK(printed(-0.0) == "-0.0");
  CHECK(printed(100000.0) == "100000.0");
  CHECK(printed(9007199254740992.0) == "9007199254740992.0");
  CHECK(printed(1e17) == "1e+17");
  CHECK(printed(1e-4) == "0.0001");
  CHECK(printed(9e-5) == "9e-05");
  CHECK(printed(0.1 + 0.2) == "0.30000000000000004");
  CHECK(printed(0.1F) == "0.1");
  CHECK(printed(-HUGE_VAL) == "-Infinity");
}

TEST_CASE_TEMPLATE("floating numbers print as the standard library's shortest", T, float, double) {
  std::mt19937_64 random(3);
  std::vector<T> values;
  for (int exponent = -13; exponent < std::numeric_limits<T>::digits; ++exponent) {
    const T power = std::ldexp(T{1}, exponent);
    values.insert(values.end(), {power, std::nextafter(power, T{0}), std::nextafter(power, 2 * power)});
    for (int i = 0; i < 1000; ++i) {
      const T value = power * (1 + std::generate_canonical<T, 64>(random));
      const auto scale = static_cast<T>(kPowersOfTen[4 + (i % 8)]);
      values.insert(values.end(), {value, -std::round(value * scale) / scale});
    }
  }
  for (const T value : values) {
    if (std::fabs(value) >= (sizeof(T) == 4 ? 1e7 : 1e16) || printed(value) == shortest(value)) continue;
    FAIL(printed(value), " is not ", shortest(value));
  }
  values.insert(values.begin(),
                {T{0}, -T{0}, static_cast<T>(1e-4), static_cast<T>(9e-5), NAN, INFINITY, static_cast<T>(1e30)});
  check_wide_printing(values, printed<T>);
}

TEST_CASE("integers of every length print and scan") {
  std::mt19937_64 random(4);
  std::vector<std::int64_t> values{0, INT64_MIN};
  for (int i = 0; i < 19; ++i)
    values.insert(values.end(), {std::int64_t(kPowersOfTen[i]), 1 - std::int64_t(kPowersOfTen[i])});
  for (int i = 0; i < 20'000; ++i) {
    const std::int64_t value = (static_cast<std::int64_t>(random()) >> i % 64) | 1;
    TextBuffer text;
    text.put_integer(value);
    if (text.text() != std::to_string(value) || scanned<std::int64_t>(std::to_string(value)) != value) FAIL(value);
    values.push_back(value);
  }
  check_wide_printing(values, [](std::int64_t value) { return std::to_string(value); });
  TextBuffer text;
  for (const std::int64_t value : {INT64_MIN, 0L, 100'000'000L}) text.put_integer(value);
  CHECK(text.text() == "-92233720368547758080100000000");
  CHECK(scanned<std::int8_t>("127") == 127);
  CHECK(!scanned<std::int8_t>("128"));
  CHECK(!scanned<std::int64_t>("9223372036854775808"));
}

TEST_CASE_TEMPLATE("decimals scan to the standard library's nearest", T, float, double) {
  std::mt19937_64 random(5);
  int refused = 0;
  for (int i = 0; i < 100'000; ++i) {
    std::string text = random_digits(random, 1 + (random() % 24));
    if (i % 8 != 0) text.insert(1 + (random() % text.size()), ".");
    if (i % 2 == 0) text.insert(0, "-");
    T expected = 0;
    std::from_chars(text.data(), text.data() + text.size(), expected);
    const std::optional<T> value = scanned<T>(text);
    if (value && *value != expected) FAIL(text);
    refused += static_cast<int>(!value && text.size() < 20);
  }
  CHECK(refused < 2000);
}

TEST_CASE_TEMPLATE("a column scans the same eight cells at a time", T, std::int16_t, std::int64_t, float, double) {
  std::mt19937_64 random(6);
  std::size_t taken = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text(TextWindow::kMargin, '7');
    std::vector<std::int32_t> bounds{static_cast<std::int32_t>(text.size() - 1)};
    for (int row = 0; row < 24; ++row) {
      std::string cell = random_digits(random, 1 + (random() % (sizeof(T) == 2 ? 4 : 14)));
      if (std::is_floating_point_v<T> && random() % 4 != 0) cell.insert(1 + (random() % cell.size()), ".");
      if (random() % 3 == 0) cell.insert(0, "-");
      if (random() % 40 == 0) cell.insert(random() % cell.size(), 1, "-.x /:9"[random() % 7]);
      if (random() % 8 == 0)
        cell = std::vector<std::string>{"", "", "", "null", "null", "null", "-", "nul", "16777217"}[random() % 9];
      bounds.push_back(static_cast<std::int32_t>((text += cell).size()));
      text += ',';
    }
    text.append(TextWindow::kMargin, '7');
    const auto scan = [&](Simd simd) {
      std::vector<T> values(24);
      std::uint32_t nulls[2] = {};
      const ColumnRoom room{reinterpret_cast<char*>(values.data()), reinterpret_cast<std::uint8_t*>(nulls), 3};
      values.resize(scan_values({text.data(), bounds.data(), 1, 24}, 0,
                                {CellStyle::Format::csv, '.', false, {}, nullptr, simd}, kTypeOf<T>, room));
      return std::pair(values, nulls[0]);
    };
    REQUIRE_MESSAGE((scan(best_simd()) == scan(Simd::portable)), text);
    taken += scan(Simd::portable).first.size();
  }
  CHECK(taken > 10'000);
}

TEST_CASE("what is not a plain number is left to the careful parser") {
  for (const char* text : {"", "-", ".", ".5", "1.2.3", "1e3", "1,5", "--1", "1-", " 1", "1 ", "+1",
                           "12345678901234567x9", "x2345678901234567", "1.23456789012345678.9", "1\xB0"}) {
    CHECK_MESSAGE(!scanned<double>(text), text);
    CHECK_MESSAGE(!scanned<std::int64_t>(text), text);
  }
}

}  // namespace
}  // namespace eplc::host

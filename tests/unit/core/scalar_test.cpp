// What no query in tests/cases/scalars can reach: damaged text, full buffers, missing services, and long sweeps.
#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "runtime/core/scalar/date_text.h"
#include "runtime/core/scalar/dynamic.h"
#include "runtime/core/scalar/letter_case.h"
#include "runtime/core/scalar/list.h"
#include "runtime/core/scalar/logic.h"
#include "runtime/core/scalar/regexp.h"
#include "runtime/host/services.h"

namespace eplc::core {
namespace {

struct Scalars {
  Scalars() {
    env.scratch.use(room, sizeof room);
    env.services = host::services();
  }
  Env env;
  alignas(8) char room[1 << 14];
};

String view(const std::string& s) { return Text{s.data(), static_cast<std::uint32_t>(s.size())}; }
std::string shown(String s) { return s.present ? std::string(s.value.begin(), s.value.end()) : "(null)"; }

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t most) {
  std::string s(random() % (most + 1), ' ');
  for (char& c : s) c = alphabet[random() % alphabet.size()];
  return s;
}

bool like_by_definition(std::string_view s, std::string_view pattern) {
  if (pattern.empty()) return s.empty();
  if (pattern[0] == '%')
    return like_by_definition(s, pattern.substr(1)) || (!s.empty() && like_by_definition(s.substr(1), pattern));
  return !s.empty() && (pattern[0] == '_' || pattern[0] == s[0]) && like_by_definition(s.substr(1), pattern.substr(1));
}

TEST_CASE("doubles compare by their bits as the hardware compares them") {
  using Limits = std::numeric_limits<double>;
  std::vector<double> values{
      0, Limits::denorm_min(), 1, 1 + Limits::epsilon(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (const double value : std::vector(values)) values.push_back(-value);
  for (const double a : values) {
    for (const double b : values) {
      CHECK(less_by_bits<false>(a, b) == (a < b));
      CHECK(less_by_bits<true>(a, b) == (a <= b));
    }
  }
}

TEST_CASE("like agrees with its definition") {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::string s = random_text(random, "ab", 7);
    const std::string pattern = random_text(random, "ab%_", 6);
    REQUIRE_MESSAGE(holds(like(view(s), view(pattern), text(""))) == like_by_definition(s, pattern), s, " like ",
                    pattern);
  }
}

TEST_CASE_FIXTURE(Scalars, "integers are read up to the ends of their type") {
  CHECK(cast<Short>(env, text("-32768")).value == INT16_MIN);
  CHECK(cast<Long>(env, text("9223372036854775807")).value == INT64_MAX);
  CHECK_FALSE(env.failed);
  for (const std::string bad : {"32768", "-32769", "", "-", "+-1", "1 2", "0x1", "1L"}) {
    CHECK_FALSE(cast<Short>(env, view(bad)).present);
    CHECK(env.take_failure());
  }
  CHECK_FALSE(cast<Long>(env, text("18446744073709551617")).present);
}

TEST_CASE_FIXTURE(Scalars, "every floating value survives being printed") {
  std::mt19937_64 random(2);
  for (int i = 0; i < 2000; ++i) {
    env.scratch.reset(env.allocator);
    const Double wide = bits_as<double>(random());
    const Float narrow = bits_as<float>(static_cast<std::uint32_t>(random()));
    REQUIRE(identical(cast<Double>(env, cast<String>(env, wide)), wide));
    REQUIRE(identical(cast<Float>(env, cast<String>(env, narrow)), narrow));
  }
}

TEST_CASE_FIXTURE(Scalars, "a function without its service or its room fails the row") {
  SUBCASE("no RE2") {
    env.services = host::services_without_regexp();
    regexp(env, text("a"), text("a"));
    CHECK(env.stats.lost[EPLC_LOSS_BAD_ARGUMENT] == 1);
  }
  SUBCASE("no services") {
    env.services = nullptr;
    cast<String>(env, Double(1));
    CHECK(env.stats.lost[EPLC_LOSS_BAD_ARGUMENT] == 1);
  }
  SUBCASE("text is never cut") {
    env.scratch.use(room, 8);
    CHECK_FALSE(concat(env, text("hello"), text("world")).present);
    CHECK(env.stats.lost[EPLC_LOSS_TEXT_TOO_LONG] == 1);
  }
  CHECK(env.failed);
}

TEST_CASE_FIXTURE(Scalars, "what RE2 would misread or cannot do fails") {
  for (const std::string pattern : {"(", "(a)\\1", "a(?=b)", "[a-z&&[^b]]", "[a[b]]", "\\"}) {
    regexp(env, text("a"), view(pattern));
    CHECK_MESSAGE(env.take_failure(), pattern);
  }
  for (const std::string replacement : {"$1", "$", "\\"}) {
    CHECK_FALSE_MESSAGE(replace_all(env, text("a"), text("a"), view(replacement)).present, replacement);
  }
}

TEST_CASE_FIXTURE(Scalars, "dynamic values") {
  const Dynamic json =
      text(R"({"a": [1, 2.5, null, {"b": "x,\"]"}], "k\u00e9": true, "big": 3000000000, "s": "\ud83d\ude00\n"})");
  const Dynamic a = dynamic_member(json, text("a"));
  CHECK(shown(from_dynamic<String>(env, dynamic_member(dynamic_element(a, 3), text("b")))) == "x,\"]");
  CHECK(shown(from_dynamic<String>(env, dynamic_member(json, text("s")))) == "😀\n");
  CHECK(holds(from_dynamic<Boolean>(env, dynamic_member(json, text("ké")))));
  CHECK(from_dynamic<Int>(env, dynamic_element(a, 1)).value == 2);
  CHECK_FALSE(from_dynamic<Int>(env, dynamic_member(json, text("s"))).present);
  CHECK_FALSE(dynamic_element(a, 2).present);
  CHECK_FALSE(dynamic_element(a, 4).present);
  CHECK_FALSE(dynamic_member(json, text("b")).present);
  CHECK(shown(dynamic_type(dynamic_element(a, 0))) == "Integer");
  CHECK(shown(dynamic_type(dynamic_element(a, 1))) == "Double");
  CHECK(shown(dynamic_type(dynamic_member(json, text("big")))) == "Long");
  CHECK(shown(to_dynamic(env, from_dynamic<List<Double>>(env, a))) == "[1.0,2.5,null,null]");
  CHECK(shown(to_dynamic(env, text("a\"\\\x1f"))) == R"("a\"\\\u001f")");
  CHECK_FALSE(env.failed);
}

TEST_CASE_FIXTURE(Scalars, "any bytes are text") {
  std::mt19937 random(3);
  for (int i = 0; i < 3000; ++i) {
    env.scratch.reset(env.allocator);
    const std::string bytes = random_text(random, "{}[]\",:\\ud8a \xC3\xA9\xF0\x9F\xE2", 12);
    const Int units = length(view(bytes));
    REQUIRE(shown(substring(view(bytes), 0, units)) == bytes);
    REQUIRE(holds(equals_ignore_case(lower(env, view(bytes)), view(bytes))));
    REQUIRE(shown(dynamic_element(view(bytes), 1)).size() <= std::max<std::size_t>(bytes.size(), 6));
    REQUIRE(from_dynamic<String>(env, view(bytes)).value.size <= 3 * bytes.size());
  }
}

TEST_CASE_FIXTURE(Scalars, "a list's order is stable, with nulls first") {
  std::mt19937 random(4);
  for (std::uint32_t size = 0; size < 40; ++size) {
    std::vector<Int> values;
    for (std::uint32_t i = 0; i < size; ++i) values.emplace_back(random() % 6, random() % 5 != 0);
    std::vector<int> wanted(size);
    std::iota(wanted.begin(), wanted.end(), 0);
    std::ranges::sort(wanted, {}, [&](int i) { return std::pair(values[i].present ? values[i].value : -1, i); });
    std::vector<int> order;
    for (const Int position : list_order(env, List<Int>({values.data(), size})).value) order.push_back(position.value);
    REQUIRE(order == wanted);
  }
  const auto list = list_append(env, list_make<List<Int>>(env, Int(1), Int()), Int(3));
  CHECK(list_size(list).value == 3);
  CHECK(list_at(list, 2).value == 3);
  CHECK_FALSE(list_at(list, -1).present);
}

TEST_CASE("the calendar agrees with the standard library's") {
  namespace chrono = std::chrono;
  for (int day = -800'000; day < 800'000; day += day > 0 && day < 1500 ? 1 : 97) {
    const chrono::year_month_day wanted{chrono::sys_days(chrono::days(day))};
    const Date date = date_of((day * kDay) + 5);
    REQUIRE(date.year == static_cast<int>(wanted.year()));
    REQUIRE(date.month + 1 == static_cast<unsigned>(wanted.month()));
    REQUIRE(date.day == static_cast<unsigned>(wanted.day()));
    REQUIRE(time_of(date.year, date.month, date.day, date.time_of_day) == (day * kDay) + 5);
  }
  CHECK(date_of(INT64_MAX).year == 292278994);
}

TEST_CASE("crontabs") {
  const auto at = [](int year, int month, int day, Time time = 0) { return time_of(year, month - 1, day, time); };
  const Crontab midnight{1, 1, 1, UINT32_MAX - 1, 0x1FFE, 0x7F};
  Crontab when = midnight;
  SUBCASE("strictly later") {
    when.minutes = 1U | 1U << 30;
    when.hours = 1U << 9;
    CHECK(next_after(when, at(2024, 1, 1, 9 * kHour)) == at(2024, 1, 1, (9 * kHour) + (30 * kMinute)));
    CHECK(next_after(when, -1) == (9 * kHour) + 999);
  }
  SUBCASE("the last day") {
    when.days = 1;
    CHECK(next_after(when, at(2024, 2, 1)) == at(2024, 2, 29));
  }
  SUBCASE("a day or a weekday") {
    when.days = 1U << 10;
    when.weekdays = 1;
    CHECK(next_after(when, at(2024, 1, 1)) == at(2024, 1, 7));
    CHECK(next_after(when, at(2024, 1, 7)) == at(2024, 1, 10));
  }
  SUBCASE("far away, or never") {
    when.months = 1U << 2;
    when.days = 1U << 29;
    CHECK(next_after(when, at(2096, 3, 1)) == at(2104, 2, 29));
    when.days = 1U << 30;
    CHECK(next_after(when, 0) == kNever);
    CHECK(next_after(midnight, kNever - 1) == kNever);
  }
}

}  // namespace
}  // namespace eplc::core

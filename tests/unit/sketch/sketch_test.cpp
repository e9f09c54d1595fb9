#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "runtime/core/sketch/distinct.h"
#include "runtime/core/sketch/frequency.h"
#include "runtime/core/sketch/quantile.h"
#include "tests/unit/core/counting_env.h"

namespace eplc::core {
namespace {

using Values = std::vector<double>;

/// A sketch with an `Env` of its own, which checks that it gives all of its memory back.
template <class Sketch>
struct Held {
  explicit Held(std::span<const double> values = {}) {
    for (const double x : values) add(x);
  }
  ~Held() {
    dispose(env, *sketch);
    CHECK(env.taken == 0);
  }

  void add(double x, Change change = Change::insert) { sketch->apply(env, change, Double(x)); }
  auto result() { return sketch->result(env).value; }
  std::vector<std::uint8_t> bytes() {
    std::vector<std::uint8_t> saved(1 << 16);
    Archive saving = Archive::saving(env, saved.data(), saved.size());
    saving(*sketch);
    saved.resize(saving.position());
    return saved;
  }
  eplc_status load(std::span<const std::uint8_t> saved) {
    Archive loading = Archive::loading(env, saved.data(), saved.size());
    loading(*sketch);
    return loading.status();
  }

  CountingEnv env;
  std::unique_ptr<Sketch> sketch = std::make_unique<Sketch>();
};

/// Of both signs, spread evenly over that many powers of two, and with repeats.
Values spread(std::size_t count, double octaves, unsigned seed) {
  std::mt19937_64 random(seed);
  Values values;
  while (values.size() < count) {
    const double size = std::exp2(octaves * static_cast<double>(random() % 100'000) / 100'000);
    values.push_back(!values.empty() && random() % 4 == 0 ? values[random() % values.size()]
                     : random() % 3 == 0                  ? -size
                                                          : size);
  }
  return values;
}

/// Parts of uneven size are sketched in fixed storage, and merged in another order into growing storage.
template <class Growing, class Fixed>
void check_merging(Values values) {
  const auto whole = Held<Growing>(values).bytes();
  std::mt19937 random(values.size());
  std::ranges::shuffle(values, random);
  Held<Growing> merged;
  for (std::span<const double> rest = values; !rest.empty();) {
    const std::size_t size = 1 + (random() % rest.size());
    Held<Growing> part;
    REQUIRE(part.load(Held<Fixed>(rest.first(size)).bytes()) == EPLC_OK);
    merged.sketch->merge(merged.env, *part.sketch);
    rest = rest.subspan(size);
  }
  CHECK(merged.bytes() == whole);
}

/// The window grows to `length` and shrinks to nothing. `read` gives what must be equal.
template <class Sliding, class Fresh, class Read>
void check_sliding(const Values& values, std::size_t length, const Read& read) {
  Held<Sliding> sliding;
  for (std::size_t i = 0; i < values.size() + length - 1; ++i) {
    if (i >= length) sliding.add(values[i - length], Change::remove);
    if (i < values.size()) sliding.add(values[i]);
    const std::size_t begin = i < length ? 0 : i - length + 1;
    const auto now = read(sliding, values[begin]);
    if (i % 13 != 0) continue;
    Held<Fresh> fresh(std::span(values).subspan(begin, std::min(i + 1, values.size()) - begin));
    REQUIRE(now == read(fresh, values[begin]));
  }
  CHECK(sliding.env.stats.lost[EPLC_LOSS_TOO_MANY_ROWS] + sliding.env.stats.lost[EPLC_LOSS_TOO_MANY_KEYS] == 0);
}

constexpr auto kResult = [](auto& held, double) { return held.result(); };

TEST_CASE("any split, merged in any order, gives the bytes of the whole") {
  for (const std::size_t count : {1, 7, 20, 300, 3000}) {
    const Values values = spread(count, 30, count);
    check_merging<DistinctCount<8, 16, false>, DistinctCount<8, 16, true>>(values);
    check_merging<Quantile<4, 64, 0, false, kGrowing>, Quantile<4, 64, 0, false, 65>>(values);
    check_merging<Frequencies<50, 3, 1, 8, false>, Frequencies<50, 3, 1, 8, true>>(values);
  }
}

TEST_CASE("a sliding sketch gives what a fresh one of its rows would") {
  const Values values = spread(900, 30, 1);
  check_sliding<SlidingDistinctCount<6, 4, 200>, DistinctCount<6, 4, false>>(values, 200, kResult);
  check_sliding<Quantile<4, 64, 900'000'000, true, 200>, Quantile<4, 64, 900'000'000, false, kGrowing>>(values, 200,
                                                                                                        kResult);
  using Counts = Frequencies<5, 2, 0, 8, false>;
  check_sliding<Counts, Counts>(values, 40,
                                [](auto& held, double x) { return held.sketch->frequency(Double(x)).value; });
}

TEST_CASE("a distinct count is exact while values are few, and then has its standard error and no bias") {
  constexpr int kTrials = 40;
  std::map<int, Values> errors;
  for (int trial = 0; trial < kTrials; ++trial) {
    Held<DistinctCount<10, 64, false>> held;
    for (int n = 1; n <= 20'000; ++n) {
      const std::string id = "device-" + std::to_string(trial) + "-" + std::to_string(n);
      held.sketch->apply(held.env, Change::insert, String(Text{id.data(), static_cast<std::uint32_t>(id.size())}));
      if (n == 64) CHECK(held.result() == n);
      if (n == 100 || n == 2500 || n == 20'000) errors[n].push_back((static_cast<double>(held.result()) / n) - 1);
    }
  }
  constexpr double kStandardError = 1.04 / 32;
  for (const auto& [n, seen] : errors) {
    double sum = 0;
    double squares = 0;
    for (const double error : seen) sum += error, squares += error * error;
    CHECK(std::sqrt(squares / kTrials) < 1.3 * kStandardError);
    CHECK(std::abs(sum / kTrials) < 3 * kStandardError / std::sqrt(kTrials));
  }
}

template <std::uint32_t Billionths>
void check_quantile(double octaves, double bound) {
  const Values values = spread(20'000, octaves, Billionths);
  Held<Quantile<6, 4096, Billionths, false, kGrowing>> held;
  for (std::size_t n = 1; n <= values.size(); ++n) {
    held.add(values[n - 1]);
    const double result = held.result();
    if (n > 20 && n % 5000 != 0) continue;
    Values sorted(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(n));
    std::ranges::sort(sorted);
    const double exact = sorted[std::max<std::size_t>(((n * Billionths) + 999'999'999) / 1'000'000'000, 1) - 1];
    REQUIRE(std::abs(result - exact) <= bound * std::abs(exact));
  }
}

TEST_CASE("a quantile is within its bound, which doubles with the spread past its buckets") {
  check_quantile<0>(31, 1.0 / 128);
  check_quantile<70'000'000>(31, 1.0 / 128);
  check_quantile<500'000'000>(31, 1.0 / 128);
  check_quantile<1'000'000'000>(31, 1.0 / 128);
  check_quantile<990'000'000>(63, 2.0 / 128);
  check_quantile<250'000'000>(250, 8.0 / 128);
}

TEST_CASE("a quantile keeps small integers and the ends of the range, and skips NaN") {
  using Limits = std::numeric_limits<double>;
  using Median = Held<Quantile<6, 4096, 500'000'000, false, kGrowing>>;
  for (const double x : {0.0, 1.0, -127.0, 128.0, Limits::infinity(), -Limits::infinity()})
    CHECK(Median(Values{NAN, x, NAN}).result() == x);
  CHECK(Median(Values{Limits::max()}).result() / Limits::max() == doctest::Approx(1).epsilon(1.0 / 128));
  Median empty(Values{NAN});
  CHECK(!empty.sketch->result(empty.env).present);
}

TEST_CASE("a frequency is never too low, and seldom past its bound") {
  const Values values = spread(20'000, 10, 2);
  Held<Frequencies<272, 3, 0, 8, false>> held(values);
  std::map<double, std::int64_t> exact;
  for (const double x : values) ++exact[x];
  std::size_t below = 0;
  std::size_t past = 0;
  for (const auto& [x, count] : exact) {
    const std::int64_t excess = held.sketch->frequency(Double(x)).value - count;
    below += excess < 0 ? 1 : 0;
    past += excess > 200 ? 1 : 0;
  }
  CHECK(below == 0);
  CHECK(past <= exact.size() / 20);
}

TEST_CASE("a sketch that is cut short does not load") {
  using Sketch = Quantile<4, 64, 0, false, kGrowing>;
  const auto whole = Held<Sketch>(spread(30, 5, 3)).bytes();
  for (std::size_t size = 1; size < whole.size(); ++size)
    REQUIRE(Held<Sketch>().load(std::span(whole).first(size)) == EPLC_CORRUPT);
}

}  // namespace
}  // namespace eplc::core

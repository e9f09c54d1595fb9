#include "runtime/core/aggregate/sums.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>

#include "tests/unit/core/counting_env.h"

namespace eplc::core {
namespace {

double sum_of(const std::vector<double>& added, const std::vector<double>& removed = {}) {
  Env env;
  ExactSum<true> sum;
  for (const double value : added) sum.apply(env, Change::insert, value);
  for (const double value : removed) sum.apply(env, Change::remove, value);
  return sum.value();
}

TEST_CASE("a sum is that of the values that remain") {
  CHECK(sum_of({1e17, 1, 1}, {1e17}) == 2);
  CHECK(sum_of({1e300, 1e150, 1, 1e-150, 1e-300}, {1e300, 1, 1e150, 1e-150}) == 1e-300);
  CHECK(sum_of({1e300, 1, DBL_TRUE_MIN, DBL_TRUE_MIN}, {1e300, 1}) == 2 * DBL_TRUE_MIN);
  CHECK(sum_of({DBL_MAX, DBL_MAX}) == INFINITY);
  CHECK(sum_of({-DBL_MAX, -DBL_MAX, 3}, {-DBL_MAX}) == -DBL_MAX);
  CHECK(std::isnan(sum_of({1, NAN})));
  CHECK(std::isnan(sum_of({INFINITY, -INFINITY})));
  CHECK(sum_of({INFINITY, -INFINITY}, {INFINITY}) == -INFINITY);
  CHECK(sum_of({1, NAN, 3}, {NAN}) == 4);
}

TEST_CASE("a sum is rounded once, to even") {
  CHECK(sum_of({0x1p53, 1}) == 0x1p53);
  CHECK(sum_of({0x1p53, 1, 0x1p-900}) == 0x1p53 + 2);
  CHECK(sum_of({-0x1p53, -3, 0x1p-900}) == -0x1p53 - 2);
}

TEST_CASE("a sum does not depend on the order, and any one value survives the coming and going of the rest") {
  std::mt19937_64 random(5);
  for (int round = 0; round < 300; ++round) {
    std::vector<double> values(12);
    const int spread = 1 + (round * 7 % 2000);
    for (double& value : values) {
      value = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())),
                         static_cast<int>(random() % spread) - 1100);
    }
    const double sum = sum_of(values);
    std::ranges::shuffle(values, random);
    REQUIRE(sum_of(values) == sum);
    REQUIRE(sum_of(values, {values.begin() + 1, values.end()}) == values.front());
  }
}

TEST_CASE("a deviation is exact far from zero, and zero for equal values") {
  CountingEnv env;
  StandardDeviation<false> deviation;
  for (const double value : {1e20, 1e9 + 1, 1e9 + 2, 1e9 + 3}) deviation.apply(env, Change::insert, value);
  deviation.apply(env, Change::remove, 1e20);
  CHECK(deviation.result(env).value == 1);
  reset(env, deviation);
  for (int i = 0; i < 7; ++i) deviation.apply(env, Change::insert, 0.1);
  CHECK(deviation.result(env).value == 0);
  dispose(env, deviation);
  CHECK(env.taken == 0);
}

}  // namespace
}  // namespace eplc::core

// Split aggregates give the bits of whole ones, however the rows are shared out and folded.
#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <vector>

#include "runtime/core/operators/combine.h"
#include "tests/unit/core/counting_env.h"

namespace eplc::core {
namespace {

struct Mean {
  Long count;
  Double high;
  Double low;
  template <class F, class... R>
  static void fields(F&& f, R&... r) {
    f(r.count...);
    f(r.high...);
    f(r.low...);
  }
};

/// Each list of values is folded by a device of its own. Also gives how many partial rows they sent.
std::pair<double, int> merged_average(const std::vector<std::vector<double>>& devices) {
  CountingEnv env;
  MergedAverage<false> merged;
  int rows = 0;
  const auto send = [&](Unit /*key*/, const Mean& part) {
    merged.apply(env, Change::insert, part.count, part.high, part.low);
    ++rows;
  };
  for (const std::vector<double>& values : devices) {
    Combiner<Unit, Mean, 1> combiner;
    for (const double value : values) {
      const Mean row{1, value, 0.0};
      const auto fold = [&](Mean& kept) {
        add_part(kept.count, row.count);
        return add_exactly(kept.high, kept.low, row.high, row.low);
      };
      combiner.add(env, {}, row, fold, send);
    }
    combiner.fire(env, send);
  }
  return {conclude(env, merged).value, rows};
}

TEST_CASE("an average is not one of averages") { CHECK(merged_average({{10}, {20, 20, 20}}) == std::pair(17.5, 2)); }

TEST_CASE("partial sums merge to the bits of the whole, also where two doubles cannot hold them") {
  std::mt19937_64 dice(3);
  for (int trial = 0; trial < 300; ++trial) {
    CountingEnv env;
    Average<false> whole;
    std::vector<std::vector<double>> devices(1 + (dice() % 4));
    for (int i = 0; i < 30; ++i) {
      double value =
          std::ldexp(static_cast<double>(dice() % 2001) / 10 - 100, trial % 2 == 0 ? 0 : int(dice() % 400) - 200);
      if (trial % 50 == 7 && i == 11) value = trial % 100 == 7 ? NAN : INFINITY;
      whole.apply(env, Change::insert, value);
      devices[dice() % devices.size()].push_back(value);
    }
    const auto [average, rows] = merged_average(devices);
    REQUIRE(identical(average, conclude(env, whole).value));
    if (trial % 2 == 0) REQUIRE(rows <= static_cast<int>(devices.size()));
  }
}

TEST_CASE("a row passes if its batch is not known, or is about to end") {
  CountingEnv env;
  Combiner<Unit, Mean, 1> combiner;
  env.now = 1098;
  CHECK_FALSE(combiner.can_hold(env, kNever, 100, 2));
  CHECK_FALSE(combiner.can_hold(env, 0, 100, 2));
  CHECK(combiner.can_hold(env, 1, 100, 2));
  CHECK(combiner.deadline() == 1099);
}

}  // namespace
}  // namespace eplc::core

#include <doctest/doctest.h>

#include <limits>
#include <random>

#include "runtime/host/adaptive/admission.h"
#include "runtime/host/adaptive/profiler.h"

namespace eplc::test {
namespace {

using namespace host::adaptive;

TEST_CASE("a forecast keeps up with a steady rise") {
  Forecast forecast;
  for (int i = 1; i <= 30; ++i) forecast.observe(100 * i);
  CHECK(forecast.next() == doctest::Approx(3100).epsilon(0.01));
}

TEST_CASE("a batch is as large as its latency limit allows at the forecast rate") {
  RateForecast arrivals;
  double now = 0;
  const auto arrive = [&](double rows_per_s) {
    for (int i = 0; i < 40; ++i) arrivals.count(rows_per_s / 10, now += 0.1);
    return rows_within(0.1, arrivals.per_second(), 0, 10000);
  };
  CHECK(arrive(1000) == doctest::Approx(100).epsilon(0.02));
  CHECK(arrive(1000000) == 10000);
  CHECK(rows_within(0.1, arrivals.per_second(), 0.099 / 1000, 10000) == doctest::Approx(1000).epsilon(0.02));
}

TEST_CASE("a watermark follows the disorder within its bounds, and never goes back") {
  Watermark watermark(5, 2000);
  std::mt19937 random(1);
  core::Time now = 0;
  const auto late_of = [&](int disorder) {
    int late = 0;
    for (int i = 0; i < 20000; ++i) {
      const core::Time before = watermark.time();
      const core::Time time = ++now - static_cast<int>(random() % (disorder + 1));
      late += time < before ? 1 : 0;
      watermark.observe(time);
      REQUIRE(watermark.time() >= before);
    }
    return late;
  };
  CHECK(late_of(100) == 0);
  CHECK(watermark.lateness() < 200);
  CHECK(late_of(0) == 0);
  CHECK(watermark.lateness() == 5);
  CHECK(late_of(400) < 400);
  late_of(10000);
  CHECK(watermark.lateness() == 2000);
}

/// Blocks of 10 kB and 5,000 rows, which take 1 ms on the link and `work` at the receiver, and leave every `period`.
Profile profile_of(double period, double work) {
  Profiler profiler;
  double link_free = 0;
  double now = 0;
  for (int block = 1; block <= 200; ++block) {
    const double sent = std::max(block * period, link_free);
    link_free = sent + 1e-3;
    profiler.block_began(now = std::max(now, sent));
    profiler.block_arrived(10000, now = std::max(now, link_free));
    profiler.decoded(work / 4, work / 8);
    profiler.block_ran(5000, now += work);
  }
  return profiler.report(now).value();
}

TEST_CASE("the profiler tells the link's speed from the sender's and its own") {
  CHECK(profile_of(1e-4, 4e-4).bytes_per_s == doctest::Approx(1e7).epsilon(0.02));
  const Profile idle = profile_of(0.01, 4e-4);
  CHECK(idle.bytes_per_s == doctest::Approx(1e7).epsilon(0.02));
  CHECK(idle.rows_per_s == doctest::Approx(5e5).epsilon(0.02));
  CHECK(idle.receiver_pace == doctest::Approx(2));
  CHECK(idle.query_ns == doctest::Approx(60));
  CHECK(profile_of(1e-4, 5e-3).bytes_per_s == 0);
}

TEST_CASE("advice that is no profile is ignored") {
  Profile profile{1e7, 1, 20, 0};
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&profile);
  CHECK(read_profile(bytes, sizeof profile));
  CHECK(!read_profile(bytes, sizeof profile - 1));
  for (const float figure : {-1.0F, 1e30F, std::numeric_limits<float>::quiet_NaN()}) {
    profile.bytes_per_s = figure;
    CHECK(!read_profile(bytes, sizeof profile));
  }
}

}  // namespace
}  // namespace eplc::test

#include <doctest/doctest.h>

#include <functional>
#include <random>

#include "runtime/host/load/balancer.h"
#include "runtime/host/load/rate_meter.h"
#include "runtime/host/load/strain_meters.h"
#include "tests/unit/load/models.h"

namespace eplc::host {
namespace {

using doctest::Approx;
using Peaks = std::vector<double>;

/// When it moves, if it is asked every 100 ms and each move succeeds.
std::vector<core::Time> moves_under(core::Time until, const std::function<Peaks(core::Time, std::uint32_t)>& peaks,
                                    bool is_late = false) {
  Balancer balancer;
  std::vector<core::Time> moves;
  std::uint32_t cut = 0;
  for (core::Time now = 0; now < until; now += 100) {
    if (const auto chosen = balancer.choose(now, cut, peaks(now, cut), is_late)) {
      cut = *chosen;
      moves.push_back(now);
    }
  }
  return moves;
}

TEST_CASE("it moves once for a lasting overload, at once if rows are late, and back when all is calm") {
  const auto peaks = [](core::Time now, std::uint32_t) { return now < 10'000 ? Peaks{1.2, 0.7} : Peaks{0.3, 0.2}; };
  CHECK(moves_under(100'000, peaks) == std::vector<core::Time>{1000, 40'000});
  CHECK(moves_under(100'000, peaks, true) == std::vector<core::Time>{0, 40'000});
}

TEST_CASE("it stays for a spike, for a small gain, and for noise about the threshold") {
  CHECK(moves_under(60'000, [](core::Time now, std::uint32_t) {
          return Peaks{now % 5000 < 800 ? 2 : 0.5, 0.4};
        }).empty());
  CHECK(moves_under(60'000, [](core::Time, std::uint32_t) { return Peaks{1.2, 1.1}; }).empty());
  std::mt19937 random(3);
  std::uniform_real_distribution<double> near(0.75, 0.95);
  CHECK(moves_under(600'000, [&](core::Time, std::uint32_t) { return Peaks{near(random), near(random)}; }).empty());
}

TEST_CASE("when every move is a disappointment, moves grow ever rarer") {
  const auto moves =
      moves_under(3'600'000, [](core::Time, std::uint32_t cut) { return cut == 0 ? Peaks{2, 0.5} : Peaks{0.5, 2}; });
  CHECK(moves.size() < 16);
  CHECK(moves.back() - moves[moves.size() - 2] > 500'000);
}

TEST_CASE("work that moves takes along its real cost, but not the slowness of its node") {
  std::vector<LoadModel> cuts(2, test::borealis());
  cuts[0].resources[0].per_row = cuts[1].resources[1].per_row = {{0, 0.002}};
  cuts[0].resources[1].per_row = cuts[1].resources[0].per_row = {{1, 0.0001}};
  const Rates rates{1, 100, 100};
  const Peaks slowed = peaks_of(cuts, 0, rates, {{8, 2, 0}, {5, 5, 0}});
  CHECK(slowed[0] == Approx(1.6));
  CHECK(slowed[1] == Approx(0.05 + (2 * 0.19)));
  CHECK(peaks_of(cuts, 0, rates, {{8, 2, 0}, {20, 5, 0}})[1] > slowed[0]);
}

TEST_CASE("a rate is steady under chance, and follows a jump at once") {
  std::mt19937 random(4);
  RateMeter meter;
  double worst = 0;
  for (int n = 0; n < 300; ++n) {
    meter.count(std::poisson_distribution(0.5)(random), 0.1);
    if (n > 200) worst = std::max(worst, std::abs(meter.rate() - 5));
  }
  CHECK(worst < 1.5);
  meter.count(100, 0.1);
  CHECK(meter.rate() == Approx(1000));
  meter.count(0, 0.1);
  CHECK(meter.rate() == 0);
}

Strain strain_after(const ProcessorMeter::Sample& sample, bool stated = false) {
  ProcessorMeter meter({0, 0, 1, stated}, 0);
  for (int n = 0; n < 50; ++n) meter.take(sample, 0.1);
  return meter.strain();
}

TEST_CASE("a processor is judged by its own time until it falls behind") {
  const Strain waiting_for_its_disk = strain_after({0.1, 0, 0.02, 0.1});
  CHECK(waiting_for_its_disk.factor == Approx(2));
  CHECK(waiting_for_its_disk.backlog == 0);
  const Strain slowed = strain_after({0.1, 0, 0.01, 0.05});
  CHECK(slowed.factor == Approx(20));
  CHECK(slowed.own_factor == Approx(2));
  CHECK(slowed.backlog == Approx(2.5));
  const Strain catching_up = strain_after({0.1, 0, 0.1, 10});
  CHECK(catching_up.factor == Approx(0.1));
  CHECK(catching_up.backlog == 0);
  CHECK(strain_after({0.1, 0, 0.1, 10}, true).factor == 1);
}

TEST_CASE("a node that was slowed is trusted again once it keeps up, however full its time") {
  ProcessorMeter meter({}, 0);
  for (int n = 0; n < 10; ++n) meter.take({0.1, 0, 0.01, 0.05}, 0.1);
  meter.take({0.1, 0, 0.01, 1}, 0.1);
  for (int n = 0; n < 80; ++n) meter.take({0.1, 0, 0.01, 0.1}, 0.1);
  CHECK(meter.strain().factor == Approx(1).epsilon(0.01));
}

TEST_CASE("a link that carries less than planned is found out, unless its receiver is the cause") {
  for (const bool is_to_blame : {true, false}) {
    LinkMeter meter({0, 1, 10'000}, 0.3);
    for (std::uint64_t n = 0; n < 100; ++n) meter.take({0.1, 0.1, 200 * n, 100 * n, is_to_blame}, 0.2);
    CHECK(meter.strain().factor == Approx(is_to_blame ? 10 : 1));
    CHECK((meter.strain().backlog > 4) == is_to_blame);
  }
}

}  // namespace
}  // namespace eplc::host

#include "placement/calibration/calibration.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace eplc::placement {
namespace {

const std::map<std::string, double> kTruth{{"idle", 2},        {"event", 0.01},  {"frame", 5},
                                           {"tail_power", 12}, {"tail_time", 3}, {"byte", 0.02}};

Profile rough_profile() {
  const Figure rough{{1, 0.1, 10}};
  return {.idle_mw = rough,
          .event_mj = rough,
          .instruction_mj = rough,
          .radios = {{LinkType::ble, {rough, rough, rough, rough}}}};
}

/// Measured with 1% of noise.
PowerLog log_of(unsigned seed, double least_bursts, bool fixed_frame_size) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  PowerLog log{"meter.csv"};
  for (int load = 0; load < 20; ++load) {
    const double events = log.demands["events"].emplace_back(between(0, 500));
    const double bursts = log.demands["bursts"].emplace_back(between(least_bursts, least_bursts + 0.7));
    const double frames = log.demands["frames"].emplace_back(bursts * between(1, 4));
    const double bytes = log.demands["bytes"].emplace_back(frames * (fixed_frame_size ? 200 : between(10, 200)));
    const double mw = 2 + (0.01 * events) + (5 * frames) + (0.02 * bytes) + (12 * std::min(1.0, 3 * bursts));
    log.power_mw.push_back(mw * std::normal_distribution(1.0, 0.01)(random));
  }
  return log;
}

Finding finding(const Calibration& calibration, const std::string& key) {
  return *std::ranges::find(calibration.findings, key, &Finding::key);
}

TEST_CASE("the intervals of a fit hold the true figures about 19 times in 20") {
  int held = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Calibration fitted = calibrate(rough_profile(), LinkType::ble, log_of(seed, 0, false));
    for (const auto& [key, truth] : kTruth) {
      const Finding found = finding(fitted, key);
      REQUIRE(found.undetermined.empty());
      CHECK(found.value.high - found.value.low < truth);
      held += found.value.low <= truth && truth <= found.value.high ? 1 : 0;
    }
  }
  CHECK(held >= 108);
}

TEST_CASE("what the loads cannot tell apart keeps its figure, with the reason") {
  Profile base = rough_profile();
  base.radios[LinkType::ble].byte_mj.value = {0.01, 0.001, 0.1};
  const Calibration same_size = calibrate(base, LinkType::ble, log_of(1, 0, true));
  CHECK(finding(same_size, "byte").undetermined.starts_with("no row tells it from 'frame'"));
  CHECK(same_size.profile.radios.at(LinkType::ble).byte_mj.basis == Basis::assumed);
  CHECK(finding(same_size, "frame").value.mean == doctest::Approx(5 + (200 * 0.01)).epsilon(0.05));
  CHECK(finding(same_size, "instruction").undetermined == "there is no column instructions_per_s");

  const Calibration never_asleep = calibrate(base, LinkType::ble, log_of(1, 2, false));
  CHECK(!finding(never_asleep, "tail_time").undetermined.empty());
  CHECK(finding(never_asleep, "tail_power").undetermined.starts_with("no row tells it from 'idle'"));
}

TEST_CASE("two rows give one figure") {
  const Calibration fitted = calibrate(rough_profile(), {}, {"meter.csv", {3, 4.1}, {{"events", {1, 2}}}});
  CHECK(finding(fitted, "idle").undetermined.empty());
  CHECK(finding(fitted, "event").undetermined == "there are too few rows");
}

}  // namespace
}  // namespace eplc::placement

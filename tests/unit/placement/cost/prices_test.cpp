#include "placement/cost/prices.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "placement/system/system_file.h"

namespace eplc::placement {
namespace {

using doctest::Approx;
constexpr ir::Outlook kMean = ir::Outlook::mean;

/// Two nodes and a link between them.
struct Pair {
  Pair(const std::string& sender, const std::string& link) {
    const std::string text =
        fmt::format(R"({{ "nodes": {{ "a": {{ "profile": "{}" }}, "b": {{ "profile": "server" }} }},
      "links": [{{ "from": "a", "to": "b", {} }}], "sources": {{}}, "outputs": {{}} }})",
                    sender, link);
    ir::Sources sources;
    ir::Diagnostics diagnostics;
    system = read_system(sources.add("system.json", text), sources, diagnostics);
    for (const ir::Diagnostic& diagnostic : diagnostics.all()) errors += render(diagnostic, sources);
  }

  const Transport& transport() const { return system.value().links[0].transport; }
  LinkPrice price(const Traffic& traffic, LinkUse use, ir::Outlook outlook = kMean) const {
    return price_link(traffic, use, transport(), (*system)[0], (*system)[1], outlook);
  }
  LinkPrice price(double rows_per_s, double row_bytes, std::int64_t batch_ms, bool regular = true) const {
    const ir::Estimate rows{.inserts = rows_per_s,
                            .deliveries = rows_per_s,
                            .regular = regular,
                            .row_values = 1,
                            .row_bytes = {row_bytes, row_bytes, row_bytes}};
    return price(traffic_of(rows, transport(), {batch_ms}), {{batch_ms}});
  }

  std::optional<System> system;
  std::string errors;
};

TEST_CASE("LoRaWAN airtime follows Semtech's formula") {
  CHECK(Lora{.spreading_factor = 7}.airtime_s(0) == Approx(0.046336));
  CHECK(Lora{.spreading_factor = 10}.airtime_s(51) == Approx(0.698368));
  CHECK(Lora{.spreading_factor = 12}.airtime_s(51) == Approx(2.793472));
}

TEST_CASE("the region and the spreading factor decide the payload and the duty cycle") {
  const auto payload = [](const char* keys) {
    return Pair("stm32l476", fmt::format(R"("type": "lorawan", {})", keys)).transport().payload_bytes;
  };
  CHECK(payload(R"("spreading_factor": 12)") == 51);
  CHECK(payload(R"("spreading_factor": 9)") == 115);
  CHECK(payload(R"("region": "us915")") == 11);
  CHECK(payload(R"("region": "US915", "spreading_factor": 8)") == 125);

  const LinkPrice full = Pair("stm32l476", R"("type": "lorawan", "loss": 0)").price(1, 48, 3'600'000);
  CHECK(full.airtime == Approx(0.698).epsilon(0.01));
  CHECK(full.load == Approx(100 * full.airtime));
  CHECK(full.load_limit == "duty cycle");
  CHECK(full.sender.bytes_mw == Approx(95.7 * full.airtime));
  const Pair fair("stm32l476", R"("type": "lorawan", "loss": 0, "daily_airtime": "30 s")");
  CHECK(fair.price(1, 48, 3'600'000).load == Approx(full.airtime * 86400 / 30));
}

TEST_CASE("a link's faults are named") {
  const auto fault = [](const char* keys) { return Pair("stm32l476", keys).errors; };
  CHECK(fault(R"("type": "lorawan", "region": "US915", "spreading_factor": 12)").find("from 7 to 10 in US915") !=
        std::string::npos);
  CHECK(fault(R"("type": "lorawan", "payload": "52 B")").find("from 11 B to 51 B") != std::string::npos);
  CHECK(fault(R"("type": "ble", "region": "EU868")").find("only a lorawan link") != std::string::npos);
  CHECK(fault(R"("type": "ble", "loss": 1)").find("from 0 to 0.9") != std::string::npos);
}

TEST_CASE("a result shares a frame with the next only if it may wait that long") {
  const Pair pebble("pebble", R"("type": "ble")");
  CHECK(pebble.price(1 / 120.0, 2, 119'999).frames_per_s == Approx(1 / 120.0).scale(0));
  CHECK(pebble.price(1 / 120.0, 2, 120'000).frames_per_s == Approx(1 / 240.0).scale(0));
  CHECK(pebble.price(1 / 120.0, 2, 60'000, false).frames_per_s == Approx(1 / 180.0).scale(0));
}

TEST_CASE("wake-ups, tails, acknowledgements, retries and money each have their term") {
  const Pair lte("phone", R"("type": "lte", "loss": 0.5, "price_per_mb": 2)");
  const LinkPrice rare = lte.price(0.01, 100, 1);
  CHECK(rare.sender.wake_mw == Approx(0.01 * (315 + 1.3)));
  CHECK(rare.sender.tail_mw == Approx(0.01 * 11.576 * 1060));
  CHECK(rare.sender.ack_mw > 0);
  CHECK(rare.sender.retry_mw == Approx((0.01 * 1.3) + rare.sender.bytes_mw + rare.sender.ack_mw));
  CHECK(rare.money_per_month == Approx(2 * (rare.bytes_per_s + (0.01 * 85)) * kSecondsPerMonth * 2e-6));
  CHECK(lte.price(10, 100, 1).sender.tail_mw == Approx(1060));
  CHECK(Pair("phone", R"("type": "lte", "acknowledged": false)").price(0.01, 100, 1).sender.ack_mw == 0);
}

TEST_CASE("no price falls when traffic rises, and the concave price is never above the real one") {
  std::mt19937 random(1);
  const auto rate = [&] { return std::pow(10, std::uniform_real_distribution(-4.0, 3.0)(random)); };
  const auto traffic = [&] {
    const double deliveries = rate();
    return Traffic{rate(), deliveries, rate(), std::min(deliveries, rate()), random() % 2 == 0 ? rate() : 0};
  };
  for (const char* type : {"ble", "lorawan", "wifi", "lte"}) {
    const Pair pair("esp32", fmt::format(R"("type": "{}")", type));
    for (int trial = 0; trial < 300; ++trial) {
      LinkUse use{{trial % 3 * 30'000}, trial % 2 == 0, rate()};
      Traffic some = traffic();
      const double before = pair.price(some, use).sender.power_mw();
      CHECK(pair.price(some, use, ir::Outlook::low).sender.power_mw() <= before);
      CHECK(pair.price(some, use, ir::Outlook::high).sender.power_mw() >= before);
      const double after = pair.price(some += traffic(), use).sender.power_mw();
      CHECK(after >= before);
      use.full_share = trial % 5 / 4.0;
      CHECK(pair.price(some, use).sender.power_mw() <= after);
    }
  }
}

TEST_CASE("doubles are dear on a microcontroller, and floats where it has no FPU") {
  const auto count = [](const char* operation, Processor processor) {
    return operation_named(operation).instructions.at(ir::index(processor));
  };
  CHECK(count("multiply.double", Processor::cortex_m4) > 5 * count("multiply.float", Processor::cortex_m4));
  CHECK(count("multiply.float", Processor::cortex_m3) > 3 * count("multiply.float", Processor::cortex_m4));
  CHECK(count("multiply.double", Processor::aarch64) < 5);
}

}  // namespace
}  // namespace eplc::placement

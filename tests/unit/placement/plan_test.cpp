#include <doctest/doctest.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "placement/search/enumerate.h"
#include "placement/search/search.h"
#include "tests/unit/placement/planned.h"

namespace eplc::placement::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kSteps = R"(create schema Accel(x short, y short, z short);
insert into Peak select * from Accel
  match_recognize (measures A.x as x pattern (A B) define A as A.x + A.y + A.z > 900, B as B.x <= 100);
@name('steps') select count(*) as steps from Peak#time_batch(60 sec);)";

TEST_CASE("the step counter runs on the watch, which sends once a batch") {
  const Planned planned(kSteps, watch_and_cloud());
  const Plan plan = planned.plan();
  CHECK(device_of(plan, "aggregate") == "watch");
  CHECK(plan.devices[0].graph.fixed);
  CHECK_FALSE(plan.devices[1].graph.fixed);
  CHECK(plan.links[0].batch_ms == 60000 - 100);
  CHECK_FALSE(plan.links[0].progress);

  const Json report = Json::parse(plan.json);
  CHECK(report["search"]["gap"] == 0);
  CHECK(report["chosen"]["outputs"]["steps"]["latency_ms"] == 60000);
  const Json life = report["chosen"]["nodes"]["watch"]["battery_h"];
  CHECK(life["low"] < life["mean"]);
  CHECK(life["mean"] < life["high"]);
  CHECK(life["mean"] > report["baseline"]["nodes"]["watch"]["battery_h"]["mean"]);
  CHECK(plan.json == Planned(kSteps, watch_and_cloud()).plan().json);

  const Plan raw = planned.plan({Goal::Kind::last});
  CHECK(device_of(raw, "match") == "cloud");
  CHECK(raw.links[0].progress);
  CHECK(raw.id != plan.id);
}

TEST_CASE("a Pebble that sends one message in 120 s draws what PATH2iot's formula gives") {
  const std::string system =
      replaced(replaced(replaced(watch_and_cloud(), "nrf52840", "pebble"), "60 s", "119 s"), "10 Hz", "25 Hz");
  const Json report = Json::parse(Planned(replaced(kSteps, "60 sec", "120 sec"), system).plan().json);
  const Json parts = report["chosen"]["nodes"]["watch"]["parts_mw"];
  CHECK(parts["idle"] == 1.78);
  CHECK(parts["sensing"] == 0.06);
  CHECK(parts["wake"].get<double>() + parts["tail"].get<double>() ==
        doctest::Approx((5.06 + (12.12 * 10)) / 120).epsilon(0.02));
}

TEST_CASE("each limit rejects with its reason") {
  const std::string schema = "create schema A(x int, s string);\n";
  const auto rejections = [&](const std::string& query, const char* watch = "") {
    std::string all;
    const Json report = Json::parse(Planned(schema + query, watch_and_cloud("", watch)).plan({}, true).json);
    for (const Json& other : report["alternatives"]) all += other["rejected"].get<std::string>() + "\n";
    return all;
  };
  CHECK(contains(rejections("select x from A where s regexp 'a+';"), "watch: the filter at q.epl:2 needs regular"));
  CHECK(contains(rejections("select sum(x) from A#time(1 sec);"), "watch: the window at q.epl:2 has no bound"));
  CHECK(contains(rejections("select sum(x) from A#length(9000);", R"("ram": "24 KiB")"), "of RAM, has 24 KiB"));

  const auto failure = [&](const std::string& system) {
    return Planned(schema + "select x from A;", system).failure();
  };
  CHECK(contains(failure(watch_and_cloud("", R"("min_life": "90 years")")), "and must last 90 years"));
  CHECK(contains(failure(watch_and_cloud("", R"("ram": "100 B")")), "of RAM, has 100 B"));
  CHECK(contains(failure(replaced(watch_and_cloud(), "60 s", "50 ms")), "takes 100 ms to arrive, and may take 50 ms"));
  CHECK(contains(failure(replaced(watch_and_cloud(), "ble\" }", R"(ble", "bandwidth": "0.1 B/s" })")),
                 "and its link carries 0.1 B/s"));
  CHECK(contains(failure(replaced(watch_and_cloud(), "10 Hz", "10 MHz")), "of its processor"));
}

TEST_CASE("an alarm does not wait for another output's batch") {
  const Planned planned("create schema A(x int); @name('alarm') select x from A where x > 9; select x from A;", R"({
    "nodes": { "watch": { "profile": "nrf52840", "battery": "1 mAh" }, "phone": { "profile": "phone" },
               "cloud": { "profile": "server" } },
    "links": [ { "from": "watch", "to": "phone", "type": "ble" }, { "from": "phone", "to": "cloud", "type": "lte" } ],
    "sources": { "*": { "at": "watch", "rate": "10 Hz" } },
    "outputs": { "*": { "to": "cloud", "max_latency": "100 s" }, "alarm": { "to": "phone", "max_latency": "1 s" } } })");
  const Plan plan = planned.plan();
  CHECK(plan.links[0].batch_ms == 900);
  CHECK(Json::parse(plan.json)["chosen"]["outputs"]["alarm"]["latency_ms"] <= 1000);
}

TEST_CASE("a cut that could reorder rows is refused") {
  // On one machine `Fast` always reaches the pattern before `Slow`, which is one insert deeper.
  const Planned planned(R"(create schema A(x int);
    insert into Step select x from A where x > 1;
    insert into Slow select x from Step where x > 2;
    insert into Fast select x from A where x > 3;
    select * from pattern [every f=Fast -[1]> s=Slow];)",
                        watch_and_cloud(), false);
  const Catalog& catalog = planned.study->catalog;
  const Problem& problem = catalog.spaces.front().problem;
  const auto place_of = [&](const Candidate& candidate, std::string_view name) {
    for (const ir::NodeId id : problem.graph.nodes.ids()) {
      const auto* stream = std::get_if<ir::Stream>(&problem.graph[id].op);
      if (stream != nullptr && stream->name == name) return candidate.placement[problem.unit_of[id]];
    }
    return DeviceId{9};
  };
  std::set<std::vector<DeviceId>> legal;
  for (const Candidate& candidate : list_candidates(catalog, Aim::least(catalog.measures, 0), SIZE_MAX).candidates) {
    if (candidate.value < kInfinite)
      legal.insert({place_of(candidate, "Step"), place_of(candidate, "Slow"), place_of(candidate, "Fast")});
  }
  CHECK(legal == std::set<std::vector<DeviceId>>{{0, 0, 0}, {1, 1, 1}});
}

TEST_CASE("operators that share state or timers stay together") {
  const auto reasons = [](const std::string& query) {
    return Json::parse(Planned("create schema A(x int);" + query, watch_and_cloud()).plan().json)["together"].dump();
  };
  CHECK(contains(reasons("create variable int v = 0; on A set v = x; select v from A;"), "they share a variable"));
  CHECK(contains(reasons("select (select max(x) from A#length(2)) from A;"), "they share a window or a table"));
  CHECK(contains(reasons("select sum(x) from A#time(1 sec) output last every 2 sec;"), "timers must fire in order"));
  CHECK(contains(reasons("create context C partition by x from A; context C select count(*) from A;"), "one context"));
  CHECK(reasons("select sum(x) from A#time(1 sec);") == "[]");
}

TEST_CASE("the report names transcendental functions, and keeps the user's text as text") {
  const Plan plan = Planned("create schema A(x double); @name('<blink>') select Math.sin(x) from A; // </td><script>",
                            watch_and_cloud())
                        .plan();
  CHECK(Json::parse(plan.json)["transcendental"][0]["function"] == "sin");
  CHECK(contains(plan.html, "&#60;script&#62;"));
  CHECK_FALSE(contains(plan.html, "<script>"));
  CHECK_FALSE(contains(plan.html, "<blink>"));
}

TEST_CASE("a hundred statements share the watch's RAM") {
  std::string query;
  for (int i = 0; i < 100; ++i) {
    query += fmt::format(
        "create schema S{0}(x long, y long); select sum(x * y) from S{0}#length({1}) having sum(x * y) = 7;\n", i,
        5 + i);
  }
  const Planned planned(query, watch_and_cloud("", R"("ram": "64 KiB")"));
  const Json report = Json::parse(planned.plan().json);
  const Json watch = report["chosen"]["nodes"]["watch"];
  CHECK(watch["ram_bytes"] <= 64 * 1024);
  CHECK(watch["ram_bytes"] > 62 * 1024);
  CHECK(watch["power_mw"]["mean"] < report["baseline"]["nodes"]["watch"]["power_mw"]["mean"]);
  CHECK(report["search"]["gap"] < 0.01);
}

}  // namespace
}  // namespace eplc::placement::test

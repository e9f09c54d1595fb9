#include <doctest/doctest.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "placement/advice/why_not.h"
#include "tests/unit/placement/planned.h"

namespace eplc::placement::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kVitals = R"(create schema V(hr int, steps int);
  @name('alarm') select hr from V where hr = 200;
  @name('total') select sum(steps) as steps from V#time_batch(10 min);)";

/// A watch, a phone and a server, with more members for the file, for `alarm`, and for the list of links.
std::string wearer(const std::string& file = "", const std::string& alarm = "", const std::string& links = "") {
  return fmt::format(R"({{
    "nodes": {{ "watch": {{ "profile": "nrf52840", "battery": "130 mAh" }}, "phone": {{ "profile": "phone" }},
                "mast": {{ "profile": "rpi4", "forward_only": true }}, "cloud": {{ "profile": "server" }} }},
    "links": [ {{ "from": "watch", "to": "phone", "type": "ble" }}, {{ "from": "phone", "to": "cloud", "type": "lte" }}, {} ],
    "sources": {{ "*": {{ "at": "watch", "rate": "0.1 Hz" }} }},
    "outputs": {{ "*": {{ "to": "cloud", "max_latency": "1 h" }}, "alarm": {{ {} }} }}, {} }})",
                     links, alarm, file);
}

Json chosen_for(const std::string& query, const std::string& system, const PlanRequest& request = {}) {
  return Json::parse(Planned(query, system).choose(request).plan.json)["chosen"];
}

constexpr Goal kLast{Goal::Kind::last};

TEST_CASE("a rare alarm flushes its link, which otherwise keeps its batch") {
  const std::string system = wearer(R"("estimates": { "alarm": { "passes": 0.0001 } })", R"("max_latency": "1 s")");
  const Plan plan = Planned(kVitals, system).plan();
  const Json chosen = Json::parse(plan.json)["chosen"];
  CHECK(chosen["outputs"]["alarm"]["latency_ms"] == 400);
  CHECK(plan.links[0].batch_ms > 600'000);
  REQUIRE(plan.links[0].channels.size() == 2);
  CHECK(plan.links[0].channels[0].urgent);
  CHECK_FALSE(plan.links[0].channels[1].urgent);
  CHECK_FALSE(Planned(kVitals, wearer()).plan().links[0].channels[0].urgent);
  CHECK(Planned(kVitals, wearer("", R"("urgent": true)")).plan().links[0].channels[0].urgent);
}

TEST_CASE("an urgent output's timers stay before a link that batches") {
  const std::string query =
      replaced(kVitals, "select hr from V where hr = 200", "select max(hr) from V#time_batch(1 hour)");
  const Json report = Json::parse(Planned(query, wearer("", R"("max_latency": "1 s")")).plan({}, true).json);
  CHECK(contains(report["alternatives"].dump(), "would learn the time only with each batch of watch -> phone"));
  CHECK(report["chosen"]["outputs"]["alarm"]["latency_ms"] <= 1000);
}

TEST_CASE("each output takes its own route, and a forwarder runs nothing") {
  const std::string lora = R"({ "from": "watch", "to": "mast", "type": "lorawan", "spreading_factor": 7 },
                              { "from": "mast", "to": "cloud", "type": "ethernet" })";
  const auto types = [&](const std::string& system) {
    const Json chosen = chosen_for(kVitals, system);
    CHECK_FALSE(contains(chosen["operators"].dump(), "mast"));
    std::string all;
    for (const Json& link : chosen["links"]) all += link["type"].get<std::string>() + " ";
    return all;
  };
  const std::string system = wearer("", R"("to": "phone", "max_latency": "1 s")", lora);
  CHECK(types(system) == "ble lte ");
  CHECK(types(replaced(system, R"("profile": "phone")", R"("profile": "phone", "battery": "1 Ah")")) ==
        "ble lorawan ethernet ");
}

TEST_CASE("an offline output is computed before any intermittent link") {
  CHECK(device_of(Planned(kVitals, wearer()).plan(kLast), "filter") == "cloud");
  const Plan plan = Planned(kVitals, wearer("", R"("offline": true)")).plan(kLast);
  CHECK(device_of(plan, "filter") == "phone");
  CHECK(device_of(plan, "aggregate") == "cloud");
}

TEST_CASE("a private field stays, with all that depends on it, unless that is released") {
  const auto system = [](const char* terms, const char* alarm = "") {
    return wearer(fmt::format(R"("private": {{ "V.hr": {{ {} }} }})", terms), alarm);
  };
  const std::string failure = Planned(kVitals, system("")).failure();
  CHECK(contains(failure, "reveal V.hr, which must stay on watch"));
  CHECK(contains(failure, R"(smallest change that fits: add "alarm" to "release")"));
  CHECK(device_of(Planned(kVitals, system(R"("release": ["alarm"])")).plan(kLast), "filter") == "watch");

  const Plan plan = Planned(kVitals, system(R"("stays_on": "phone")", R"("to": "phone")")).plan(kLast);
  const ir::Graph& cloud = plan.devices.back().graph;
  for (const ir::Node& node : cloud.nodes) {
    for (const ir::ColumnId column : node.output) CHECK(cloud[column].name != "hr");
  }

  const auto leaks = [&](const std::string& statements) {
    return contains(Planned("create schema V(hr int, steps int);" + statements, system("")).failure(), "reveal V.hr");
  };
  CHECK_FALSE(leaks("@name('alarm') select steps + 1 from V;"));
  CHECK(leaks("@name('alarm') select steps from V where hr > 120;"));
  CHECK(leaks("@name('alarm') select avg(hr) from V#time_batch(1 hour);"));
  CHECK(leaks("@name('alarm') select count(*) from V#unique(hr);"));
  CHECK(leaks("insert into W select hr * 2 as twice from V; @name('alarm') select twice from W;"));
  CHECK(leaks("create variable int last = 0; on V set last = hr; @name('alarm') select last from V;"));
  CHECK(leaks("@name('alarm') select (select max(hr) from V#length(3)) from V;"));
  CHECK(leaks("@name('alarm') select b.steps from pattern [every a=V -> b=V(hr > a.hr)];"));
  CHECK(leaks("create context C partition by hr from V; @name('alarm') context C select count(*) from V;"));
  CHECK(leaks(
      "create window W#length(2) as V; insert into W select * from V; on V as v delete from W where W.hr = v.steps;"
      "@name('alarm') select count(*) from W;"));
}

TEST_CASE("a pin holds, and a name that fits nothing is an error") {
  CHECK(device_of(Planned(kVitals, wearer()).plan(), "aggregate") != "phone");
  for (const char* name : {"total", "total:aggregate", "q.epl:3", "q.epl:3:window", "aggregate"}) {
    CHECK(device_of(Planned(kVitals, wearer(fmt::format(R"("pins": {{ "{}": "phone" }})", name))).plan(),
                    "aggregate") == "phone");
  }
  CHECK(contains(Planned(kVitals, wearer(R"("pins": { "totl": "phone" })")).errors, "did you mean 'total'?"));
  CHECK(contains(Planned(kVitals, wearer(R"("private": { "V.rh": {} })")).errors,
                 "no input stream has the field 'V.rh'"));
  CHECK(
      contains(Planned(kVitals, wearer(R"("pins": { "total": "mast" })")).failure(), R"(remove "total" from "pins")"));
}

TEST_CASE("each objective wins by its own measure, and the Pareto front has no point that another beats") {
  const auto report = [](Objective objective) {
    return Json::parse(Planned(kVitals, wearer()).choose({.objective = objective}).plan.json);
  };
  const Json frugal = report(Objective::battery);
  const Json quick = report(Objective::latency);
  CHECK(quick["chosen"]["outputs"]["total"]["latency_ms"] == 400);
  CHECK(quick["chosen"]["nodes"]["watch"]["power_mw"]["mean"] > frugal["chosen"]["nodes"]["watch"]["power_mw"]["mean"]);
  const Json& front = frugal["pareto"];
  REQUIRE(front.size() > 2);
  CHECK(front.front()["latency_ms"] == 400);
  for (const Json& a : front) {
    for (const Json& b : front) {
      const auto is_less = [&](const char* key) { return a[key] < b[key]; };
      CHECK_FALSE((is_less("battery_mw") && is_less("power_mw") && is_less("latency_ms") && is_less("bytes_per_s") &&
                   is_less("money_per_month")));
    }
  }
}

/// The text between the last two quotes on the line that begins so.
std::string suggested(const std::string& failure, const std::string& start) {
  REQUIRE_MESSAGE(contains(failure, start), failure);
  const std::size_t begin = failure.find(start) + start.size();
  return failure.substr(begin, failure.find('"', begin) - begin);
}

TEST_CASE("the smallest change fits, and a slightly smaller one does not") {
  const std::string query = "create schema A(x int); @name('big') select sum(x) from A#length(2000);";
  const auto system = [](const std::string& watch) {
    return watch_and_cloud("", watch, R"("pins": { "big": "watch" })");
  };
  const std::string failure = Planned(query, system(R"("ram": "8 KiB")")).failure();
  const std::string ram = suggested(failure, R"(smallest change that fits: set "ram" of watch to ")");
  CHECK(Planned(query, system(fmt::format(R"("ram": "{}")", ram))).failure() == "");
  CHECK(Planned(query, system(fmt::format(R"("ram": "{} KiB")", std::stod(ram) * 0.98))).failure() != "");
  CHECK(contains(failure, R"(or: remove "big" from "pins")"));

  const std::string both = Planned(query, watch_and_cloud("", R"("ram": "100 B", "min_life": "90 years")")).failure();
  CHECK(contains(both, R"(smallest change that fits: set "ram" of watch to)"));
  CHECK(contains(both, R"(, and set "min_life" of watch to)"));
}

TEST_CASE("more latency is offered where it saves the battery") {
  const std::string query = "create schema A(x int); @name('all') select x from A;";
  const auto system = [](const std::string& latency) {
    return replaced(replaced(watch_and_cloud("", R"("min_life": "48 h")"), "nrf52840", "pebble"), "60 s", latency);
  };
  const std::string latency =
      suggested(Planned(query, replaced(system("2 s"), "10 Hz", "1 Hz")).failure(), R"(set "max_latency" of all to ")");
  CHECK(Planned(query, replaced(system(latency), "10 Hz", "1 Hz")).failure() == "");
  CHECK(Planned(query, replaced(system(fmt::format("{} s", std::stod(latency) * 0.95)), "10 Hz", "1 Hz")).failure() !=
        "");
}

TEST_CASE("why not") {
  const auto answer = [](const std::string& question, const std::string& query = kVitals) {
    return Json::parse(Planned(query, wearer()).choose({.why_not = {question}}).plan.json)["why_not"][0]["answer"]
        .dump();
  };
  CHECK(contains(answer("total:aggregate@cloud"), "more from batteries"));
  CHECK(contains(answer("total@watch"), "already"));
  CHECK(contains(answer("total@mast"), "only forwards"));
  CHECK(contains(answer("1@phone"), "The system file puts the source"));
  const std::string big =
      answer("window@watch", "create schema V(x long); @name('alarm') select sum(x) from V#length(90000);");
  CHECK(contains(big, "of RAM, has 256 KiB"));
  CHECK(contains(big, "It would fit if you set"));
  for (const char* bad : {"total", "totl@watch", "total@wach", "99@watch", "@"})
    CHECK_THROWS_AS(answer(bad), BadQuestion);
}

TEST_CASE("a lock keeps what has not changed, and never moves it to make room") {
  const std::string query = "create schema A(x int); @name('kept') select max(x) from A#length_batch(100);";
  const Lock lock = Planned(query, watch_and_cloud()).choose({.goal = kLast}).lock;
  const std::string more = query + "create schema B(x int); select max(x) from B#length_batch(100);";
  const Plan plan = Planned(more, replaced(watch_and_cloud(), "60 s", "90 s"), true, &lock).plan();
  CHECK(device_of(plan, "aggregate", 0) == "watch");
  CHECK(device_of(plan, "aggregate", 1) == "cloud");
  CHECK(plan.links[0].batch_ms == lock.links.begin()->second.batch_ms);
  const std::string failure = Planned(query, replaced(watch_and_cloud(), "60 s", "30 s"), true, &lock).failure();
  CHECK(contains(failure, "no longer fits"));
  CHECK(contains(failure, "--replan"));
}

}  // namespace
}  // namespace eplc::placement::test

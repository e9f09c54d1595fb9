#include "placement/system/system_file.h"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "placement/system/profile_file.h"
#include "targets/embedded.h"
#include "tests/unit/placement/planned.h"

namespace eplc::placement::test {
namespace {

constexpr const char* kQuery = "create schema A(id string, x int); @name('big') select id from A where x > 0;";

constexpr const char* kSystem = R"({
"nodes": { "w": { "profile": "nrf52840" }, "c": { "profile": "server" } },
"links": [ { "from": "w", "to": "c", "type": "ble" } ],
"sources": { "*": { "at": "w" } },
"outputs": { "*": { "to": "c" } }
})";

struct Fault {
  const char* from;
  std::string to;
  /// The start of the first diagnostic, and its hint.
  const char* message;
  const char* hint = "";
};

void check_fault(const std::string& errors, const Fault& fault) {
  CAPTURE(errors);
  CHECK(errors.find(fault.message) < errors.find('\n'));
  CHECK(errors.find(fault.hint) != std::string::npos);
}

System read(const std::string& text) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const auto system = read_system(sources.add("s.json", text), sources, diagnostics);
  if (!system) FAIL(render(diagnostics.all().front(), sources));
  return *system;
}

TEST_CASE("every fault of a system file is reported at its place") {
  const auto node = [](const char* members) { return fmt::format(R"("nrf52840", {})", members); };
  const auto source = [](const char* members) { return fmt::format(R"("at": "w", {})", members); };
  const auto link = [](const char* members) { return fmt::format(R"("ble", {})", members); };
  const char* in_node = R"("nrf52840")";
  const char* in_source = R"("at": "w")";
  const char* in_link = R"("ble")";
  std::string many_nodes;
  for (int i = 0; i < 64; ++i) many_nodes += fmt::format(R"("n{}": {{}}, )", i);
  const std::vector<Fault> faults{
      {"{\n", "\xFF\xFE{", "s.json:1:1: error: this file is UTF-16", "UTF-8"},
      {"\n}", "\n}}", "s.json:6:2: error: unexpected text after the end"},
      {"\n}", "/* \n}", "s.json:5:34: error: this comment never ends"},
      {in_node, std::string(40, '['), "values nest more than 32 deep"},
      {"} },\n", "} }\n", "s.json:2:74: error: expected ',' or '}'"},
      {in_source, source(R"("rate": 10 Hz)"), "expected ',' or '}'", "a quantity goes in quotes"},
      {R"("links")", "links", "s.json:3:1: error: expected a key in double quotes"},
      {R"("links":)", R"("links")", "s.json:3:8: error: expected ':' after the key"},
      {in_source, source(R"("at": "c")"), "s.json:4:32: error: 'at' is given twice"},
      {in_link, "ble", "s.json:3:46: error: expected a value", "double quotes"},
      {in_link, "\"ble", "s.json:3:46: error: this string never ends"},
      {in_link, R"("b\le")", "s.json:3:48: error: unknown escape"},
      {in_link, R"("\u12")", "expected four hexadecimal digits"},
      {"{\n", R"({"format": 2,)", "this eplc reads format 1, not 2"},
      {R"("links")", R"("lnks")", "s.json:3:1: error: a system file has no key 'lnks'", "did you mean 'links'?"},
      {R"("profile": "nrf52840")", "", "s.json:2:17: error: a node needs 'profile'"},
      {R"({ "profile": "nrf52840" })", "3", "a node must be an object"},
      {R"([ { "from": "w", "to": "c", "type": "ble" } ])", "{}", "'links' must be an array"},
      {in_node, "3", "'profile' must be a string"},
      {in_node, R"("nrf5284")", "s.json:2:30: error: there is no built-in profile", "did you mean 'nrf52840'?"},
      {in_node, R"("none.json")", "cannot read the profile 'none.json'"},
      {R"("w": {)", R"("../w": {)", "'../w' cannot name a node"},
      {R"("w": {)", R"("C": { "profile": "rpi4" }, "w": {)", "'C' and 'c' would give their programs the same name"},
      {R"("w": {)", many_nodes + R"("w": {)", "a system may have 64 nodes at most"},
      {in_node, node(R"("operators": ["filtr"])"), "there is no kind of operator 'filtr'", "did you mean 'filter'?"},
      {in_node, node(R"("count": 1.5)"), "'count' must be a whole number"},
      {in_node, node(R"("count": "1")"), "'count' must be a number"},
      {in_node, node(R"("ram": 24)"), "'ram' must be a size with its unit", "24 KiB"},
      {in_node, node(R"("ram": "24 Hz")"), "'ram' must be a size, and 'Hz' is no unit of that", "KiB"},
      {in_node, node(R"("ram": "2,5 KiB")"), "'ram' has a comma in its number"},
      {in_node, node(R"("ram": "-1 B")"), "'ram' must not be negative"},
      {in_node, node(R"("ram": "1e30 B")"), "'ram' is too large"},
      {in_node, node(R"("ram": "0 B")"), "'ram' must be more than zero"},
      {in_node, node(R"("battery": "0 mAh")"), "'battery' must be more than zero"},
      {in_node, node(R"("min_life": "2 d")"), "'min_life' needs a 'battery'"},
      {R"("to": "c", "type")", R"("to": "d", "type")", "s.json:3:33: error: there is no node 'd'", "choose from w, c"},
      {in_link, R"("bluetooth")", "'type' cannot be 'bluetooth'", "choose from ble, lorawan"},
      {in_link, link(R"("payload": "4 B")"), "'payload' must be from"},
      {" ]", R"(, { "from": "c", "to": "w", "type": "ble" } ])", "this link closes a loop"},
      {"\"server\" } },\n\"links\": [", R"("pebble" }, "x": { "profile": "server" } },
         "links": [ { "from": "c", "to": "x", "type": "lte" },)",
       "the profile 'pebble' of 'c' has no figures for lte"},
      {in_source, source(R"("rate": "2 Hz", "max_rate": "1 Hz")"), "'max_rate' is below 'rate'"},
      {in_source, source(R"("fields": { "x": { "range": [5, 1] } })"), "'range' must be the lowest and the highest"},
      {in_source, source(R"("fields": { "ID": { "keys": 4 } })"), "no input stream has a field 'ID'",
       "did you mean 'id'?"},
      {in_source, source(R"("device_key": "serial")"), "no input stream has a field 'serial'"},
      {R"("*": { "at": "w" })", R"("A": { "at": "w", "fields": { "y": {} } })", "'A' has no field 'y'"},
      {R"("*": { "at")", R"("a": {}, "*": { "at")", "the queries have no input stream 'a'", "did you mean 'A'?"},
      {R"("*": { "to")", R"("bog": {}, "*": { "to")", "the queries have no output 'bog'", "did you mean 'big'?"},
      {"{\n", R"({ "capacities": { "q.epl:7": {} },)", "the queries have no statement 'q.epl:7'", "q.epl:1"},
      {in_source, "", "s.json:4:12: error: nothing says where 'A' comes from"},
      {R"("*": { "to": "c" })", "", "s.json:5:12: error: nothing says where 'big' goes"},
      {R"("from": "w", "to": "c")", R"("from": "c", "to": "w")",
       "no links lead from 'w' to 'c', where the output 'big'"},
  };
  CHECK(Planned(kQuery, kSystem).errors == "");
  for (const Fault& fault : faults) check_fault(Planned(kQuery, replaced(kSystem, fault.from, fault.to)).errors, fault);
}

TEST_CASE("sources that must meet need links that do") {
  const Planned planned("create schema A(x int); create schema B(y int); select x, y from A#lastevent, B#lastevent;",
                        R"({ "nodes": { "a": { "profile": "rpi4" }, "b": { "profile": "rpi4" } },
                             "sources": { "A": { "at": "a" }, "B": { "at": "b" } }, "outputs": { "*": { "to": "b" } } })");
  CHECK(planned.errors.find("no links lead from both") != std::string::npos);
}

TEST_CASE("a file as people save it reads as a clean one") {
  const System system = read(
      "\xEF\xBB\xBF// a comment\r\n"
      R"({ "nodes": { "hub-1": { "profile": "rpi4", }, /* first */
    "\u0077": { "profile": "pebble", "ram": "24kib", "battery": "130MAH", "min_life": "2 Days", "count": 1 } },
    "links": [ { "from": "w", "to": "hub-1", "type": "ble", "bandwidth": "8 kbit/s" }, ],
    "sources": { "*": { "rate": "30/min", "fields": { "*": { "length": "16 B" } } } }, "outputs": {} })");
  REQUIRE(system.size() == 2);
  CHECK(system[0].name == "w");
  CHECK(system.links[0].to == 1);
  CHECK(system[0].ram_bytes == 24 * 1024);
  CHECK(*system[0].battery_mj == doctest::Approx(130 * 3600 * 3.7));
  CHECK(system[0].min_life_s == 2 * 86400);
  CHECK(system.links[0].transport.bytes_per_s == 1000);
  CHECK(system.links[0].transport.payload_bytes == 244);
  CHECK(system.sources[0].value.rate_hz == 0.5);
  CHECK(system.sources[0].value.fields[0].value.length == 16);
}

TEST_CASE("our own words take any spelling, but bits are not bytes") {
  const auto link = [](const std::string& keys) {
    return read(replaced(replaced(kSystem, "nrf52840", "nRF52840"), R"("ble")", keys)).links.at(0);
  };
  CHECK(link(R"("Wi-Fi")").type == LinkType::wifi);
  CHECK(link(R"("BLE", "delay": "2\u00a0mins")").transport.delay_s == 120);
  for (const auto& [unit, bytes] : {std::pair{"Mb/s", 1e6}, {"Mbps", 1e6}, {"MB/s", 8e6}, {"MBps", 8e6}}) {
    CHECK(link(fmt::format(R"("ble", "bandwidth": "8 {}")", unit)).transport.bytes_per_s == bytes);
  }
}

TEST_CASE("every built-in profile and link type loads") {
  CHECK(built_in_profiles() ==
        std::vector<std::string>{"esp32", "nrf52840", "pebble", "phone", "rk3399", "rpi4", "server", "stm32l476"});
  for (const std::string& name : built_in_profiles()) {
    const Profile profile = read(replaced(kSystem, "nrf52840", name))[0].profile;
    CHECK(profile.name == name);
    for (const auto& [type, radio] : profile.radios) {
      CHECK(read(replaced(replaced(kSystem, "ble", to_string(type)), "nrf52840", name)).links[0].type == type);
    }
  }
}

TEST_CASE("a user's profile is read, and its faults point into it") {
  const std::filesystem::path path = std::filesystem::temp_directory_path() / fmt::format("board-{}.json", getpid());
  const std::string profile(targets::embedded_file("targets/wearable/profiles/pebble.json").value());
  const std::string system = replaced(kSystem, "nrf52840", path.string());
  const std::vector<Fault> faults{
      {R"("idle")", R"("sleep")", ".json:12:3: error: a profile has no key 'sleep'", "a profile needs 'idle'"},
      {R"("value": "1.78 mW", "low": "1.743 mW")", R"("value": "0 mW")", "'value' must be more than zero"},
      {"1.743 mW", "2 mW", "the value of 'idle' must lie between 'low' and 'high'"},
      {R"("low": "24 KiB", )", "", "'ram' is assumed, so it needs 'low' and 'high'"},
      {"cortex_m3", "x86_64", "the wearable target has no port to x86_64"},
      {R"("ble": "pebble")", R"("ble": "peble")", "there is no built-in radio 'peble'", "did you mean 'pebble'?"},
      {R"("ble": "pebble")", R"("ble": {})", "a radio needs 'frame'"},
  };
  for (const Fault& fault : faults) {
    std::ofstream(path) << replaced(profile, fault.from, fault.to);
    check_fault(Planned(ir::Graph{}, system).errors, fault);
  }
  std::ofstream(path) << replaced(profile, "1.78 mW", "1.8 mW");
  CHECK(read(system)[0].profile.idle_mw.value.mean == 1.8);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace eplc::placement::test

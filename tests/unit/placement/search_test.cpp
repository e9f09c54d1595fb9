#include "placement/search/search.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "placement/model/verdict.h"
#include "tests/unit/placement/planned.h"

namespace eplc::placement::test {
namespace {

using ir::NodeId;

/// Programs of one long column, with branches, merges and state, on small systems.
class Generator {
 public:
  explicit Generator(std::uint32_t seed) : random_(seed) {}

  ir::Graph graph(std::uint32_t operators, std::uint32_t sources) {
    graph_ = {};
    graph_.statements.add({});
    column_ = graph_.columns.add({"x", ir::kLong});
    std::vector<NodeId> ends;
    ends.reserve(sources + operators);
    for (std::uint32_t i = 0; i < sources; ++i)
      ends.push_back(add(ir::Source{fmt::format("S{}", i), {{"x", column_}}}, {}));
    for (std::uint32_t i = 0; i < operators; ++i) {
      const NodeId input = below(4) == 0 ? any_node() : ends[below(ends.size())];
      std::erase(ends, input);
      ends.push_back(add_operator(input));
    }
    for (std::size_t i = 0; i < ends.size(); ++i) add(ir::Sink{fmt::format("out{}", i), {{"x", column_}}}, {ends[i]});
    return graph_;
  }

  /// Two sensors, a hub and a server, and sometimes a second way from a sensor to the server.
  std::string system() {
    const std::string shortcut = one_of(
        {"", "", R"({ "from": "a", "to": "c", "type": "lte" },)", R"({ "from": "a", "to": "b", "type": "wifi" },)",
         R"({ "from": "a", "to": "mast", "type": "lorawan" }, { "from": "mast", "to": "c", "type": "ethernet" },)"});
    const std::vector<std::string> words{
        shortcut.empty() ? one_of({"pebble", "nrf52840"}) : one_of({"esp32", "nrf52840"}),
        one_of({"2 KiB", "3 KiB", "5 KiB", "64 KiB"}),
        one_of({"1 h", "1 h", "30 h", "100 d"}),
        one_of({R"("phone")", R"("phone", "battery": "1 Ah")", R"("rpi4")"}),
        shortcut,
        one_of({"250 kbit/s", "250 kbit/s", "20 B/s"}),
        one_of({"wifi", "lte"}),
        one_of({"0.01 Hz", "1 Hz", "50 Hz"}),
        one_of({"a", "a", "b", "side"}),
        one_of({"0.1 Hz", "5 Hz", "80 Hz"}),
        one_of({"2 s", "100 s"}),
        one_of({"", "", R"("max_latency": "1 s")", R"("max_latency": "10 s")", R"("offline": true)"})};
    std::string text = R"({
      "nodes": { "a": { "profile": "?", "ram": "?", "battery": "100 mAh", "min_life": "?" }, "b": { "profile": ? },
                 "side": { "profile": "esp32" }, "mast": { "profile": "rpi4", "forward_only": true }, "c": { "profile": "server" } },
      "links": [ ? { "from": "a", "to": "b", "type": "ble", "bandwidth": "?" }, { "from": "b", "to": "c", "type": "?" },
                 { "from": "side", "to": "b", "type": "wifi" } ],
      "sources": { "S0": { "at": "a", "rate": "?" }, "*": { "at": "?", "rate": "?", "max_rate": "100 Hz" } },
      "outputs": { "*": { "to": "c", "max_latency": "?" }, "out0": { ? } } })";
    for (const std::string& word : words) text = replaced(text, "?", word);
    return text;
  }

 private:
  std::size_t below(std::size_t n) { return random_() % n; }
  const char* one_of(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }
  NodeId any_node() { return static_cast<NodeId>(below(graph_.nodes.size())); }
  ir::ExprId expr(ir::ExprKind kind, ir::Type type) { return graph_.exprs.add({std::move(kind), type}); }
  ir::ExprId number(std::int64_t value) { return expr(ir::Literal{value}, ir::kLong); }
  NodeId add(ir::Op op, std::vector<NodeId> inputs) {
    const bool delivers = !std::holds_alternative<ir::Sink>(op);
    return graph_.nodes.add({std::move(op), std::move(inputs), delivers ? ir::Schema{column_} : ir::Schema{}});
  }

  NodeId add_operator(NodeId input) {
    const auto size = static_cast<std::int64_t>(1 + below(200));
    switch (below(6)) {
      case 0:
        return add(ir::Window{{ir::KeepLast{number(size)}}}, {input});
      case 1:
        return add(ir::Window{{ir::KeepBatch{.period = number(10 * size)}}}, {input});
      case 2:
        if (const NodeId other = any_node(); other != input) return add(ir::Stream{"merged"}, {input, other});
        [[fallthrough]];
      default:
        const ir::Function test = below(2) == 0 ? ir::Function::equal : ir::Function::less;
        const ir::Call call{test, {expr(ir::ColumnRef{column_}, ir::kLong), number(size)}};
        return add(ir::Filter{expr(call, ir::kBoolean)}, {input});
    }
  }

  std::mt19937 random_;
  ir::Graph graph_;
  ir::ColumnId column_{};
};

/// Tries every stop for every unit under every scheme, and knows nothing of lattices, bounds or dominance.
struct BruteForce {
  Catalog& catalog;
  const Aim& aim;
  Placement placement;
  double best = kInfinite;

  void run(const Space& space) {
    const UnitId unit = placement.size();
    if (unit == space.units()) return judge_all(space);
    for (const DeviceId device : space.devices_of(unit)) {
      const auto is_before = [&](UnitId feeder) { return space.problem.system.leads(placement[feeder], device); };
      if (!std::ranges::all_of(space.problem.feeders[unit], is_before)) continue;
      placement.push_back(device);
      run(space);
      placement.pop_back();
    }
  }

  void judge_all(const Space& space) {
    for (const Scheme& scheme : catalog.schemes) {
      if (&scheme.space == &space) best = std::min(best, judge(scheme, placement, aim, catalog.measures).value);
    }
  }
};

Aim aim_of(const Measures& measures, std::uint32_t seed) {
  Aim aim = Aim::least(measures, seed % 2 == 0 ? 0 : seed / 2 % Measures::kFirstLimit);
  if (seed % 7 != 0) return aim;
  std::ranges::fill(aim.weights, 0);
  aim.goal = {static_cast<Goal::Kind>(1 + (seed % 3)), seed};
  aim.rank_weight = 1;
  return aim;
}

/// The best is at least its bound, and at most its value.
void check_brackets(const SearchResult& result, double best, double rounding) {
  CHECK(result.best.value >= best * (1 - 1e-12));
  if (result.found()) CHECK(result.best.value * (1 - result.gap) <= best * (1 + rounding));
  if (!result.found() && best < kInfinite) CHECK(result.gap > 0);
}

TEST_CASE("a minimum cut is the least total over all assignments") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    constexpr std::size_t kVariables = 8;
    MinCut cut;
    for (std::size_t i = 2; i < kVariables; ++i) cut.add_variable();
    std::vector<std::tuple<std::size_t, std::size_t, double>> penalties;
    for (int i = 0; i < 20; ++i) {
      const auto [when, unless, penalty] = penalties.emplace_back(std::tuple{
          random() % kVariables, random() % kVariables, random() % 10 == 0 ? kInfinite : double(random() % 9)});
      cut.penalise(when, unless, penalty);
    }
    double least = kInfinite;
    for (std::size_t bits = 1; bits < 1U << kVariables; bits += 4) {
      double total = 0;
      for (const auto& [when, unless, penalty] : penalties)
        total += (bits >> when & ~(bits >> unless) & 1) != 0 ? penalty : 0;
      least = std::min(least, total);
    }
    CHECK(cut.solve() == least);
  }
}

TEST_CASE("the search agrees with brute force, and one that is cut short states its gap") {
  const char* asked = std::getenv("EPLC_PROBLEMS");
  const std::uint32_t problems = asked != nullptr ? std::stoul(asked) : 60;
  std::uint32_t feasible = 0;
  std::uint32_t by_cbc = 0;
  for (std::uint32_t seed = 0; seed < problems; ++seed) {
    CAPTURE(seed);
    Generator generate(seed);
    const ir::Graph graph = generate.graph(3 + (seed % 4), 1 + (seed % 3 / 2));
    const std::string system = generate.system();
    const Planned planned(graph, system);
    REQUIRE(planned.errors == "");
    Catalog& catalog = planned.study->catalog;
    const Aim aim = aim_of(catalog.measures, seed);
    BruteForce brute{catalog, aim};
    for (const Space& space : catalog.spaces) brute.run(space);
    feasible += brute.best < kInfinite ? 1 : 0;

    const SearchResult found = search(catalog, aim, {});
    CHECK(found.gap == 0);
    check_brackets(found, brute.best, 1e-9);
    if (found.found())
      CHECK(objections_to(*found.best.scheme, found.best.placement, catalog.bans_of(found.best.scheme->space)).empty());
    check_brackets(search(catalog, aim, {.for_proof = 0, .most = 600'000}), brute.best, 1e-9);

    const Planned without_lattice(graph, system, {.arcs = 0});
    const SearchResult cut = search(without_lattice.study->catalog, aim, {});
    check_brackets(cut, brute.best, 1e-6);
    by_cbc += cut.used_cbc ? 1 : 0;
  }
  MESSAGE(feasible, " of ", problems, " problems were feasible, and CBC took part in ", by_cbc);
  CHECK(feasible > problems / 3);
  CHECK(feasible < problems);
  CHECK(by_cbc > 0);
}

}  // namespace
}  // namespace eplc::placement::test

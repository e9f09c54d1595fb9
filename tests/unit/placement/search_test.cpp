#include "placement/search/search.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "placement/search/min_cut.h"
#include "tests/unit/placement/planned.h"

namespace eplc::placement::test {
namespace {

using ir::NodeId;

/// Programs of one long column, with branches, merges and state, on small trees of devices.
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
    for (const NodeId end : ends) add(ir::Sink{fmt::format("out{}", ir::index(end)), {{"x", column_}}}, {end});
    return graph_;
  }

  std::string system() {
    const auto one_of = [&](std::initializer_list<const char*> choices) {
      return choices.begin()[below(choices.size())];
    };
    return fmt::format(R"({{
      "nodes": {{ "a": {{ "profile": "{}", "ram": "{}", "battery": "100 mAh", "min_life": "{}" }},
                  "b": {{ "profile": "{}" }}, "side": {{ "profile": "esp32" }}, "c": {{ "profile": "server" }} }},
      "links": [ {{ "from": "a", "to": "b", "type": "ble" }}, {{ "from": "b", "to": "c", "type": "{}" }},
                 {{ "from": "side", "to": "b", "type": "wifi" }} ],
      "sources": {{ "S0": {{ "at": "a" }}, "*": {{ "at": "{}", "rate": "{}", "max_rate": "100 Hz" }} }},
      "outputs": {{ "*": {{ "to": "c", "max_latency": "{}" }} }} }})",
                       one_of({"pebble", "nrf52840"}), one_of({"3 KiB", "8 KiB", "64 KiB"}), one_of({"1 h", "30 h"}),
                       one_of({"phone", "rpi4"}), one_of({"wifi", "lte"}), one_of({"a", "a", "b", "side"}),
                       one_of({"0.1 Hz", "5 Hz", "80 Hz"}), one_of({"1 s", "100 s"}));
  }

 private:
  std::size_t below(std::size_t n) { return random_() % n; }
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

/// Tries every device for every unit, knowing nothing of reaches.
struct BruteForce {
  const Problem& problem;
  Judge judge;
  Placement placement;
  std::size_t count = 0;

  void run() {
    const UnitId unit = placement.size();
    if (unit == problem.units.size()) {
      ++count;
      judge.consider(placement);
      return;
    }
    const auto home = problem.deployment.homes.find(problem.units[unit].nodes.front());
    for (DeviceId device = 0; device < problem.system.size(); ++device) {
      bool allowed = home == problem.deployment.homes.end() || home->second == device;
      for (const UnitId feeder : problem.feeders[unit]) allowed &= problem.system.reaches(placement[feeder], device);
      if (!allowed) continue;
      placement.push_back(device);
      run();
      placement.pop_back();
    }
  }
};

double rank_of(const SearchResult& result) {
  return result.candidates.front().objection ? kInfinite : result.candidates.front().rank;
}

bool same(double a, double b) { return a == b || std::abs(a - b) <= 1e-11 * std::min(a, b); }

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

TEST_CASE("enumeration and branch and bound agree with brute force, and a cut-short search states its gap") {
  int feasible = 0;
  int pruned = 0;
  for (std::uint32_t seed = 0; seed < 160; ++seed) {
    CAPTURE(seed);
    Generator generate(seed);
    const ir::Graph graph = generate.graph(3 + (seed % 4), 1 + (seed % 3 / 2));
    const Planned planned(graph, generate.system());
    REQUIRE(planned.errors == "");
    const Problem& problem = *planned.problem;
    const Goal goal{seed % 2 == 0 ? Goal::Kind::cheapest : static_cast<Goal::Kind>(seed / 2 % 4), seed};
    BruteForce brute{problem, Judge(problem, goal)};
    brute.run();
    const double best = brute.judge.best_rank();

    const SearchResult all = search(problem, goal);
    CHECK(all.exhaustive);
    CHECK(all.candidates.size() == brute.judge.take_candidates().size());
    CHECK(rank_of(all) == best);

    const SearchResult bounded = search(problem, goal, {.placements = 0});
    CHECK(bounded.gap == 0);
    CHECK(same(rank_of(bounded), best));

    const SearchResult hasty = search(problem, goal, {.placements = 0, .relaxed_units = 1});
    if (rank_of(hasty) != kInfinite) CHECK(rank_of(hasty) * (1 - hasty.gap) <= best * (1 + 1e-11));
    if (rank_of(hasty) == kInfinite && best != kInfinite) CHECK(hasty.gap > 0);

    feasible += best != kInfinite ? 1 : 0;
    pruned += bounded.candidates.size() < all.candidates.size() ? 1 : 0;
  }
  CHECK(feasible > 80);
  CHECK(feasible < 160);
  CHECK(pruned > 80);
}

}  // namespace
}  // namespace eplc::placement::test

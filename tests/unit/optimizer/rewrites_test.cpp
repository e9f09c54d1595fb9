// What each rewrite does to a query, and where it must stop. That rows stay the same is left to tests/cases, which
// run with and without the optimizer.
#include <doctest/doctest.h>

#include <algorithm>

#include "frontend/frontend.h"
#include "ir/printer.h"
#include "ir/verifier.h"
#include "ir/walk.h"
#include "optimizer/optimizer.h"
#include "optimizer/value_range.h"

namespace eplc::optimizer {
namespace {

class Optimized {
 public:
  /// `noisy(int)` is a host function that is not pure.
  explicit Optimized(const std::string& statements) {
    ir::Sources sources;
    const ir::FileId file =
        sources.add("q.epl", "create schema S(k string, a int, b int, x short, y short, d double);" + statements);
    frontend::Options options;
    options.host.overloads.push_back(
        {"noisy", {.name = "noisy", .parameters = {{ir::kInt, "int"}}, .result = {{ir::kInt, "int"}}}});
    ir::Diagnostics diagnostics;
    const auto bound = frontend::build_graph(sources, {file}, options, diagnostics);
    REQUIRE_MESSAGE(bound.has_value(), ir::render(diagnostics.all().front(), sources));
    graph = optimize(*bound);
    ir::verify(graph);
  }

  /// The operators in order, less the projections, which the binder is free to add.
  std::string kinds() const {
    std::string all;
    for (const ir::Node& node : graph.nodes) {
      if (!std::holds_alternative<ir::Project>(node.op))
        all += (all.empty() ? "" : " ") + std::string(ir::kind_name(node.op));
    }
    return all;
  }

  /// The printed graph without the numbers of columns.
  std::string text() const {
    std::string printed = ir::print(graph);
    for (std::size_t at = 0; (at = printed.find('#', at)) != std::string::npos;) {
      printed.erase(at, printed.find_first_not_of("0123456789", at + 1) - at);
    }
    return printed;
  }

  template <class Kind>
  ir::NodeId first() const {
    const auto found =
        std::ranges::find_if(graph.nodes, [](const ir::Node& node) { return std::holds_alternative<Kind>(node.op); });
    REQUIRE(found != graph.nodes.end());
    return static_cast<ir::NodeId>(found - graph.nodes.begin());
  }

  ir::Graph graph;
};

std::string kinds(const std::string& statements) { return Optimized(statements).kinds(); }

void check_has(const std::string& statements, const std::string& part, bool wanted = true) {
  const std::string text = Optimized(statements).text();
  CHECK_MESSAGE((text.find(part) != std::string::npos) == wanted, "'", part, "' in\n", text);
}
void check_lacks(const std::string& statements, const std::string& part) { check_has(statements, part, false); }

TEST_CASE("constants fold, unless they fail") {
  check_has("select a from S where a > 2 * 5 and 1 < 2;", "keep (a > 10)");
  check_has("select case when 1 = 2 then a else coalesce(null, b) end as v from S;", "[v: b]");
  check_has("select 'a' || 'b' as v from S;", "v := \"ab\"");
  check_has("select a % 4 as v from S;", "(a % 4)");
  check_has("select 1 % 0 as v from S;", "remainder(1, 0)");
  check_has("select a % b = 0 and false as v from S;", "remainder(a, b)");
  check_lacks("select Math.pow(d, 2) + Math.pow(d * d, 0.5) as v from S;", "pow");
  check_has("select Math.pow(d, 0.5) as v from S;", "pow");
}

TEST_CASE("what nothing reads goes") {
  check_has("insert into D select a, b + 1 as c, k || k as kk from S; select a from D;", "S -> [a]");
  CHECK(kinds("insert into D select sum(a) as n from S#length(9);") == "source");
  check_has("select p.a from pattern [every p=S -> [2] q=S];", "S -> [a]");
  check_has("insert into D select max(a) as m, median(b) as n from S#length(9); select m from D;", "S -> [a]");
  check_has("create context C initiated by S as s terminated after 1 sec; context C select context.s.b from S;",
            "S -> [b]");
  check_has("create schema Unread(z int); select a from S;", "source() Unread");
}

TEST_CASE("what can be noticed stays") {
  check_has("insert into D select a, a % b as c from S; select a from D;", "remainder(a, b)");
  check_has("insert into D select noisy(a) as c from S;", "noisy(a)");
}

TEST_CASE("a window on a shared stream stores only its own columns") {
  const Optimized query("select sum(a) from S#length(9); select * from S;");
  CHECK(ir::stored_columns(query.graph, query.first<ir::Window>()).size() == 1);
}

TEST_CASE("filters move towards their source") {
  CHECK(kinds("select sum(a) from S#time(1 sec) where b > 0;") == "source filter window aggregate pick sink");
  CHECK(kinds("insert into D select a + b as s, a from S; select s from D where a > 0;") ==
        "source filter stream sink");
  CHECK(
      kinds("create schema T(k string, n int); select a from S#length(9), T#time(1 sec) where S.k = T.k and n > 0;") ==
      "source source window filter window join pick sink");
  check_has("insert into D select Math.sqrt(a*a + b*b) as r from S; select r from D where r > 5;",
            "keep (r_part >= 26)");
}

TEST_CASE("filters stop where a rejected row is seen") {
  for (const std::string window :
       {"length(9)", "time_batch(1 sec)", "unique(k)", "ext_timed(a * 1L, 9)", "time_accum(1 sec)"}) {
    CHECK_MESSAGE(kinds("select a from S#" + window + " where b > 0;").starts_with("source window"), window);
  }
  CHECK(kinds("select prev(1, a) from S#time(1 sec) where b > 0;").starts_with("source window filter"));
  CHECK(kinds("create variable int v; select sum(a) from S#time(1 sec) where b > v;")
            .starts_with("source window filter"));
  CHECK(kinds("select sum(a) from S#time(1 sec) where a % b > 0;").starts_with("source window filter"));
  check_has("insert into D select noisy(b) as n, a from S; select n from D where a > 0;", "project(n0) n := noisy(b)");
  CHECK(kinds("insert into D select a from S; select a from D where a > 0; select a from D;") ==
        "source stream filter sink sink");
}

TEST_CASE("a projection splits where its cheap part narrows the row") {
  check_has("select Math.sqrt(a*a + b*b) as r from S;", "r := sqrt(cast<double>(r_part))");
  check_lacks("select Math.sqrt(x * x) as r from S;", "r_part");
}

TEST_CASE("the step counter needs no floating point and stores no row") {
  const std::string steps =
      "insert into Ed select Math.pow(x*x + y*y, 0.5) as ed, a from S;"
      "insert into Step select a from Ed"
      "  match_recognize (measures A.a as a pattern (A B) define A as A.ed > 10650, B as B.ed <= 10650);"
      "select count(*) from Step#time_batch(120 sec);";
  check_has(steps, "A as (ed_base >= 113422501), B as ((ed_base >= 0) && (ed_base <= 113422500))");
  check_lacks(steps, "double");
  check_has(steps, "pass_through");
  CHECK(Optimized(steps).graph.nodes.size() == 8);
  CHECK(kinds(steps) == "source stream match stream window aggregate sink");
}

TEST_CASE("a root stays if its value is used") {
  check_lacks("insert into D select Math.sqrt(a) as r from S; select avg(r) from D#length(9) where r > 2;", "r_base");
  check_lacks("select a from S where Math.sqrt(a) between 2 and 3;", "sqrt");
  check_has("select a from S where Math.log(a) > 2;", "log");
}

TEST_CASE("a batch is streamed only when nobody could tell") {
  check_has("select k, max(a) from S#length_batch(9) where b > 0 group by k;", "pass_through");
  for (const std::string query :
       {"select irstream max(a) from S#length_batch(9);", "select b, max(a) from S#length_batch(9);",
        "select maxever(a) from S#length_batch(9);", "select max(a) from S#groupwin(k)#length_batch(9);",
        "create variable int v; select max(a + v) from S#length_batch(9);"}) {
    check_lacks(query, "pass_through");
  }
}

TEST_CASE("a subquery by equalities reads a running aggregate") {
  check_lacks("select (select sum(q.a) from S#time(1 sec) q where q.k = s.k and q.b > 0) from S s;", " over ");
  check_lacks("select d > all (select d from S#length(99)), a in (select b from S#length(99)) from S;", " over ");
  check_lacks("select (select max(a) from S#keepall) from S;", "window");
  check_has("select (select sum(q.a) from S#time(1 sec) q where q.a > s.a) from S s;", " over ");
  check_has("select (select sum(q.a) from S#unique(k) q where q.k = s.k) from S s;", " over ");
}

TEST_CASE("ranges follow columns through filters and streams") {
  const Optimized query("insert into D select a * 2 + x % 2 as n from S(a >= 0 and a < 8); select sum(n) from D;");
  const ir::NodeId stream = query.first<ir::Stream>();
  CHECK(column_ranges(query.graph)[stream].at(query.graph[stream].output.front()) == ValueRange{-1, 15});
}

}  // namespace
}  // namespace eplc::optimizer

#include "ir/verifier.h"

#include <doctest/doctest.h>

#include "ir/diagnostics.h"
#include "ir/printer.h"

namespace eplc::ir {
namespace {

/// `select count(*) from S(x > 0)#length(3)`.
struct Program {
  Graph graph;
  ColumnId x = graph.columns.add({"x", kInt});
  ColumnId n = graph.columns.add({"n", kLong});
  ExprId read_x = graph.exprs.add({ColumnRef{x}, kInt});
  ExprId zero = graph.exprs.add({Literal{std::int64_t{0}}, kInt});
  ExprId three = graph.exprs.add({Literal{std::int64_t{3}}, kLong});
  ExprId positive = graph.exprs.add({Call{Function::greater, {read_x, zero}}, kBoolean});
  NodeId source = graph.nodes.add({Source{"S", {{"x", x}}}, {}, {x}});
  NodeId filter = graph.nodes.add({Filter{positive}, {source}, {x}});
  NodeId window = graph.nodes.add({Window{{KeepLast{three}}}, {filter}, {x}});
  NodeId aggregate = graph.nodes.add({Aggregate{.results = {{n, {}}}}, {window}, {n}});
  NodeId sink = graph.nodes.add({Sink{"out", {{"n", n}}}, {aggregate}, {}});

  std::string complaint() const {
    try {
      verify(graph);
      return "";
    } catch (const Bug& bug) {
      return bug.what();
    }
  }
};

TEST_CASE_FIXTURE(Program, "a graph is printed a node to a line") {
  CHECK(print(graph) ==
        "n0 = source() S -> [x#0]\n"
        "n1 = filter(n0) keep (x#0 > 0) -> [x#0]\n"
        "n2 = window(n1) [last 3L] -> [x#0]\n"
        "n3 = aggregate(n2) [n#1 := count()] changed_groups -> [n#1]\n"
        "n4 = sink(n3) out [n: n#1] -> []\n");
}

TEST_CASE_FIXTURE(Program, "the verifier names the node and the rule") {
  REQUIRE(complaint().empty());
  const auto expect = [&](const std::string& text) { CHECK(complaint() == "invalid graph at " + text); };
  SUBCASE("operand types") {
    graph.exprs[positive].kind = Call{Function::greater, {read_x, three}};
    expect("n1 (filter): there is no greater(int, long) that gives boolean");
  }
  SUBCASE("a condition's type") {
    graph.nodes[filter].op = Filter{zero};
    expect("n1 (filter): 0 is not of type boolean");
  }
  SUBCASE("a literal's range") {
    graph.exprs[zero].kind = Literal{std::int64_t{1} << 31};
    expect("n1 (filter): a literal is no value of its type");
  }
  SUBCASE("an aggregate's type") {
    graph.columns[n].type = kInt;
    expect("n3 (aggregate): an aggregate function does not have these types");
  }
  SUBCASE("a column that is not delivered") {
    graph.nodes[source].output = {};
    expect("n1 (filter): x#0 is not in scope");
  }
  SUBCASE("a row's column after its group") {
    graph.nodes[aggregate].output = {n, x};
    expect("n3 (aggregate): x#0 is not in scope");
  }
  SUBCASE("a size that reads the row") {
    graph.nodes[window].op = Window{{KeepLast{graph.exprs.add({Call{Function::cast, {read_x}}, kLong})}}};
    expect("n2 (window): x#0 is not in scope");
  }
  SUBCASE("order") {
    graph.nodes[filter].inputs = {window};
    expect("n1 (filter): it comes before its input");
  }
  SUBCASE("arity") {
    graph.nodes[window].inputs = {source, filter};
    expect("n2 (window): it has the wrong number of inputs");
  }
  SUBCASE("contexts") {
    graph.nodes[window].context = graph.contexts.add({"C"});
    expect("n2 (window): an input is in another context");
  }
  SUBCASE("statements") {
    graph.nodes[filter].statement = StatementId{1};
    expect("n2 (window): it stands apart from the other nodes of its statement");
  }
  SUBCASE("a fold over no window") {
    graph.nodes[window].op = Window{{KeepLast{graph.exprs.add({Fold{WindowRows{filter}, {}}, kLong})}}};
    expect("n2 (window): it refers to a node of the wrong kind");
  }
  SUBCASE("a join of a stream with itself") {
    graph.nodes[window] = {Join{{{}, {}}}, {source, filter}, {x}};
    expect("n2 (join): two sides share a column");
  }
}

TEST_CASE("what a call needs depends on its types") {
  using enum Function;
  CHECK(info(remainder, std::vector{kInt, kInt}, kInt).can_fail);
  CHECK(info(remainder, std::vector{kDouble, kDouble}, kDouble).infix == "%");
  CHECK_FALSE(info(cast, std::vector{kInt}, kDouble).takes_env);
  CHECK_FALSE(info(cast, std::vector{kString}, kInt).needs.operating_system);
  CHECK(info(cast, std::vector{kString}, kDouble).needs.operating_system);
  CHECK(info(cast, std::vector{kInt}, kString).uses_scratch);
  CHECK(info(split, std::vector{kString, kString}, list_of(kString)).needs.regexp);
}

TEST_CASE("functions of any number of operands check them all") {
  using enum Function;
  CHECK(accepts(choose, std::vector{kBoolean, kInt, kBoolean, kInt, kInt}, kInt));
  CHECK_FALSE(accepts(choose, std::vector{kBoolean, kLong, kBoolean, kInt, kInt}, kInt));
  CHECK_FALSE(accepts(choose, std::vector{kBoolean, kBoolean, kBoolean, kBoolean}, kBoolean));
  CHECK(accepts(logical_or, std::vector{kBoolean, kBoolean, kBoolean}, kBoolean));
  CHECK_FALSE(accepts(coalesce, std::vector{kInt, kInt, kLong}, kInt));
  CHECK(accepts(list_make, {}, list_of(kInt)));
  CHECK_FALSE(accepts(list_make, std::vector{kInt, kInt}, list_of(kLong)));
}

}  // namespace
}  // namespace eplc::ir

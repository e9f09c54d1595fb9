// Which optimized queries can run apart for each `id`. That the rows then agree is left to tests/system/fleet_test.py.
#include "ir/partitioning.h"

#include <doctest/doctest.h>

#include "optimizer/optimizer.h"
#include "tests/unit/frontend/program.h"

namespace eplc::ir {
namespace {

/// The name of the key that it finds: empty if any would do, and `none` if none does.
std::string key_of(const std::string& statements) {
  const frontend::test::Program program(frontend::test::kSchemas + statements);
  REQUIRE_MESSAGE(program.graph.has_value(), program.report());
  const Graph graph = optimizer::optimize(program.graph.value());
  const std::optional<SourceKeys> keys = find_partition_keys(graph);
  if (!keys) return "none";
  return keys->empty() ? "" : graph[keys->begin()->second].name;
}

TEST_CASE("work that is tied to one key can be partitioned by it") {
  CHECK(key_of("select x + 1 from A(x > 2)").empty());
  CHECK(key_of("select k, sum(x) from A#time(5 sec) group by k") == "k");
  for (const char* query : {
           "select id, avg(d) from A#groupwin(id)#length(10) group by id",
           "insert into C select id as n, x from A; select n, max(x) from C group by n",
           "select a.x, b.y from A#unique(id) a, B#time(1 sec) b where a.id = b.id",
           "select (select sum(y) from B#keepall b where b.id = a.id) from A a",
           "select b.y from pattern [every a=A -> b=B(id = a.id) where timer:within(1 sec)]",
           "create context C partition by id from A; context C select count(*) from A#length_batch(3)",
           ("create table T(id int primary key, n count(*)); into table T select count(*) as n from A group by id; "
            "select T[id].n from B"),
       }) {
    CHECK_MESSAGE(key_of(query) == "id", query);
  }
}

TEST_CASE("whatever lets one key's rows affect another's cannot") {
  for (const char* query : {
           "select id, avg(d) from A#length(10) group by id",
           "select id, avg(d) from A#time_batch(1 sec) group by id",
           "select id, avg(d) from A#ext_timed(ts, 1 sec) group by id",
           "select id, sum(x) from A group by rollup(id)",
           "select id % 2, sum(x) from A group by id % 2",
           "select id, sum(x) from A group by id output last every 1 sec",
           "select id, sum(x) as s from A#time(1 sec) group by id order by s limit 1",
           "select id, prev(1, x) from A#time(1 sec)",
           "select a.x from A#unique(id) a, B#unique(id) b where a.id = b.y",
           "select a.x from A#unique(id) a left outer join B#unique(id) b on a.x = b.y where a.id = b.id",
           "select b.y from pattern [every (a=A -> b=B(id = a.id))]",
           "select b.y from pattern [every a=A -> (b=B(id = a.id) and not A(x = 1))]",
           "create context C partition by id from A; context C select context.id, count(*) from A",
           "create variable int v = 0; on B set v = y; select id, sum(x + v) from A group by id",
           ("create window W#keepall as A; insert into W select * from A; on B update W set id = y where W.id = B.id; "
            "select id, count(*) from W group by id"),
       }) {
    CHECK_MESSAGE(key_of(query) == "none", query);
  }
}

}  // namespace
}  // namespace eplc::ir

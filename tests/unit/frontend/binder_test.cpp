// What the rows of a run cannot show: types, state sizes, fingerprints and the graph's ends.
#include <doctest/doctest.h>

#include "ir/printer.h"
#include "tests/unit/frontend/program.h"

namespace eplc::frontend::test {
namespace {

Program bound(const std::string& statements, std::vector<Define> defines = {}) {
  Program program(kSchemas + statements, std::move(defines));
  REQUIRE_MESSAGE(program.graph.has_value(), program.report());
  return program;
}

/// `name:type` for each field of the last output.
std::string columns(const Program& program) {
  std::string text;
  const ir::Sink sink = program.all<ir::Sink>().back();
  for (const ir::Field& field : sink.fields) {
    const std::string type = field.is_struct ? "event" : ir::to_string((*program.graph)[field.column].type);
    text += (text.empty() ? "" : " ") + field.name + ":" + type;
  }
  return text;
}

std::uint64_t last_fingerprint(const std::string& statements, std::vector<Define> defines = {}) {
  const Program program = bound(statements, std::move(defines));
  return (program.graph->statements.end() - 1)->fingerprint;
}

TEST_CASE("columns have Esper's names and types") {
  const std::pair<const char*, const char*> examples[] = {
      {"select x + 1L, x / 2, -x, 2f * 2f, x * 2f from A", "x+1:long x/2:double -1*x:int 2.0*2.0:float x*2.0:double"},
      {"select (x + 1) * 1e10, k || 'x', x not in (1, 2) from A",
       "(x+1)*1.0E10:double k||\"x\":string x not in (1,2):boolean"},
      {"select COUNT(*), sum(x), avg(distinct x), window(k) from A#length(2)",
       "count(*):long sum(x):int avg(distinct x):double window(k):string[]"},
      {"select Math.round(x) a, Math.signum(x) b, Math.max(x, 1f) c from A", "a:long b:float c:float"},
      {"select (select y from B#lastevent), exists (select * from B#lastevent) from A", "y:int subselect_2:boolean"},
      {"select -2147483648 a, 2147483648 b, 0x10 c, 1 min 1 sec d from A", "a:int b:long c:int d:double"},
      {"select b from pattern [A -> b=B]", "b:event id:int k:string y:int"},
      {"select scale(x) a, scale(ts) b, scale(1f) c, store(x) d from A", "a:int b:double c:double d:boolean"},
      {"select rms(x) a from A", "a:double"},
      {"select stops[0].at a, stops.countOf() b from com.acme.Fix", "a:long b:int"},
      {"create schema S(a Optional<Integer>, b java.util.UUID, c java.time.Instant, e List); select * from S",
       "a:int b:string c:long e:dynamic"},
      {"select extra? a, x? b from A", "a:dynamic b:int"},
  };
  for (const auto& [query, expected] : examples) CHECK(columns(bound(query)) == expected);
}

TEST_CASE("a unique index adds a key only where rows could clash") {
  const auto rules = [](const std::string& statements) {
    return bound(statements).all<ir::Window>().front().retention.size();
  };
  CHECK(rules("create table T(id int primary key, k string); create unique index I on T(k)") == 2);
  CHECK(rules("create table T(id int primary key, k string); create index I on T(k)") == 1);
  CHECK(rules("create window W#unique(k) as A; create unique index I on W(k, x)") == 1);
}

TEST_CASE("spellings of one query give one graph") {
  const auto operators = [](const std::string& query) { return ir::print(*bound(query).graph); };
  const std::pair<const char*, const char*> examples[] = {
      {"select x from A#length(3)", "SELECT x FROM A.win:length(3);;"},
      {"select x from A#length(3)", "select x from A [range 3 slide 1]"},
      {"select x from A#length(3)", "select `x` from A() [rows 3] -- it's SQL; fine\r\n"},
      {"select x from A#groupwin(k)#length(3)", "select x from A.std:groupby(k).win:length(3).std:merge(k)"},
      {"select Math.abs(x) a, Math.max(x, 1) b, current_timestamp c from A",
       "import static java.lang.Math.*; select abs(x) a, Integer.max(x, 1) b, System.currentTimeMillis() c from A"},
      {"select x from A output at (0, *, *, *, *, 5)", "select x from A output at (0, *, *, *, *, 5, 'UTC')"},
      {"select x from A#unique(k)", "select x from A [partition by k rows 1]"},
      {"select x from A#time(90)", "select x /* ; ' */ from A#time(1 min 30 sec)"},
      {"select x from A#time(90)", "\xEF\xBB\xBFselect\u00A0x from A [range 1.5 minutes]"},
      {"select x from A where x <= 1 and k != 'a' and d = 0", "select x from A(x ≤ 1, k <> \"\\u0061\", d == 0)"},
      {"insert into C select x as count from A", "(select x count from A) as C"},
  };
  for (const auto& [first, second] : examples) CHECK(operators(first) == operators(second));
}

TEST_CASE("-D gives constants, parameters and initial values") {
  CHECK(columns(bound("select A a, B b, C c, ?:D:long d, ?:E:string e, ?:F:short[] f from Fix",
                      {{"A", "1"}, {"B", "1.5"}, {"C", "lab"}, {"D", "2"}, {"E", "3"}, {"F", "1,2"}})) ==
        "a:int b:double c:string d:long e:string f:short[]");
  const Program program = bound("create variable double cap = 1", {{"cap", "7"}});
  const ir::Graph& graph = *program.graph;
  CHECK(std::get<ir::Literal>(graph[graph.variables.begin()->initial].kind).value == ir::Value(7.0));
}

TEST_CASE("a source is optional if nobody reads it, or statements feed it") {
  const std::vector<ir::Source> sources =
      bound("create schema C(id int); insert into C select id from A; select id from C").all<ir::Source>();
  REQUIRE(sources.size() == 3);
  CHECK_FALSE(sources[0].optional);
  CHECK(sources[1].optional);
  CHECK(sources[2].optional);
}

TEST_CASE("a host function can be a source") {
  const ir::Source source =
      bound("insert into Gps select fixes(25) from Anywhere; select east from Gps").all<ir::Source>().back();
  CHECK(source.name == "Gps");
  CHECK(source.generator.has_value());
}

TEST_CASE("a dynamic field reaches its source through other streams, and is not output by *") {
  const Program program = bound("insert into C select * from B; select *, cast(unit?, string) as u from C");
  CHECK(program.all<ir::Source>().back().fields.back().name == "unit");
  CHECK(columns(program) == "id:int k:string y:int u:string");
}

TEST_CASE("a partial match keeps only what is asked of it, and no list for a running aggregate") {
  const Program program = bound(
      "select * from A match_recognize (measures P.id as a, sum(Q.x) as s, Q[1].id as b pattern (P Q+ R) define R as "
      "R.x > P.x)");
  const std::vector<ir::ColumnId> registers = program.all<ir::Match>().at(0).registers;
  CHECK(registers.size() == 5);  // P.id, P.x, the sum, Q[1].id and the rows of Q
  for (const ir::ColumnId column : registers) CHECK_FALSE((*program.graph)[column].type.list);
}

TEST_CASE("a fingerprint changes with what the statement's state depends on") {
  const std::string counter = "select count(*) from C#length(N)";
  const std::uint64_t original = last_fingerprint("insert into C select x from A;" + counter, {{"N", "3"}});
  CHECK(original ==
        last_fingerprint("insert into C select x from A; select count( * ) // why\nfrom C#length(N)", {{"N", "3"}}));
  CHECK(original == last_fingerprint("insert into C select x + 1 as x from A;" + counter, {{"N", "3"}}));
  CHECK(original != last_fingerprint("insert into C select d as x from A;" + counter, {{"N", "3"}}));
  CHECK(original != last_fingerprint("insert into C select x from A;" + counter, {{"N", "4"}}));
}

TEST_CASE("a slide reports the groups that were fed, and a snapshot all") {
  using OnTick = ir::Aggregate::OnTick;
  const std::string query = "select ts, k, sum(x) from A [range 10 slide 5] group by k";
  CHECK(bound(query).all<ir::Aggregate>().at(0).on_tick == OnTick::fed_groups);
  CHECK(bound(query + " output snapshot").all<ir::Aggregate>().at(0).on_tick == OnTick::all_groups);
}

}  // namespace
}  // namespace eplc::frontend::test

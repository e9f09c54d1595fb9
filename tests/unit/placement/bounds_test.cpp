#include <doctest/doctest.h>

#include "tests/unit/placement/planned.h"

namespace eplc::placement::test {
namespace {

constexpr const char* kSchemas = "create schema A(k int, x double, s string, on_ boolean); create schema B(k int);\n";
constexpr const char* kDeclared = R"("max_rate": "20 Hz", "fields": { "k": { "keys": 5 }, "s": { "length": 12 } })";

ir::Room room(const std::string& query, const char* kind, const char* source = "", const char* file = "") {
  return Planned(kSchemas + query, watch_and_cloud(source, "", file)).room(kind);
}

bool says(const ir::Room& room, std::string_view text) { return room.unbounded.find(text) != std::string::npos; }

TEST_CASE("windows are bounded by their size, or by max_rate and never by rate") {
  CHECK(room("select irstream x from A#length(7);", "window").capacity.rows == 7);
  CHECK(room("select irstream x from A#length_batch(7);", "window").capacity.rows == 14);
  CHECK(room("select irstream x from A#time(10 sec);", "window", kDeclared).capacity.rows == 201);
  CHECK(room("select irstream x from A#time(10 sec);", "window", R"("max_rate": "10 Hz", "burst": 8)").capacity.rows ==
        108);
  CHECK(room("select irstream x from A#time(10 sec)#length(3);", "window").capacity.rows == 3);
  CHECK(room("select irstream x from A#groupwin(k)#length(3);", "window", kDeclared).capacity.rows == 15);
  CHECK(says(room("select irstream x from A#time(10 sec);", "window"),
             "declare 'max_rate' of A, or 'rows' for \"q.epl:2\""));
}

TEST_CASE("a batch passes its burst on") {
  const char* query = "insert into C select x from A#length_batch(50); select irstream x from C#time(1 sec);";
  const Planned planned(kSchemas + std::string(query), watch_and_cloud(kDeclared));
  CHECK(planned.room("window", 1).capacity.rows >= 50 + 20);
  CHECK(planned.room("window", 1).capacity.rows <= 50 + 22);
}

TEST_CASE("keys come from declarations, ranges, types, or the rows that can be there") {
  CHECK(room("select k, count(*) from A group by k;", "aggregate", kDeclared).capacity.keys == 5);
  CHECK(room("select k, on_, count(*) from A group by k, on_;", "aggregate", kDeclared).capacity.keys == 15);
  CHECK(room("select k, count(*) from A group by k;", "aggregate", R"("fields": { "k": { "range": [1, 8] } })")
            .capacity.keys == 9);
  CHECK(room("select count(*) from A group by k % 4;", "aggregate").capacity.keys == 8);
  CHECK(room("select k, count(*) from A#length(10) group by k;", "aggregate").capacity.keys == 11);
  CHECK(says(room("select k, count(*) from A group by k;", "aggregate"), "'keys' of A.k"));
}

TEST_CASE("an aggregate keeps rows only if its functions need them") {
  CHECK(room("select sum(x), max(x) from A;", "aggregate").unbounded == "");
  CHECK(room("select count(*) from A#time_batch(1 min);", "window").unbounded == "");
  CHECK(room("select count(*) from A#time_batch(1 min);", "aggregate").unbounded == "");
  CHECK(room("select max(x) from A#length(9);", "aggregate").capacity.rows == 10);
  CHECK(room("select count(distinct k) from A;", "aggregate", kDeclared).capacity.rows == 5);
  CHECK(room("select count(distinct current_timestamp) from A#length(9);", "aggregate").unbounded != "");
  CHECK(room("select max(current_timestamp) from A#length(9);", "aggregate").unbounded != "");
  CHECK(room("select first(current_timestamp), window(current_timestamp) from A#length(9);", "aggregate").unbounded ==
        "");
  CHECK(says(room("select median(x) from A;", "aggregate"), "'keys' of A.x"));
}

TEST_CASE("empty batches do not count towards output that is due by rows") {
  CHECK(room("select sum(x) from A#time_batch(1 sec) output every 3 events;", "hold", kDeclared).unbounded == "");
  CHECK(room("select sum(x) from A#time_batch(1 sec, 'FORCE_UPDATE') output every 3 events;", "hold", kDeclared)
            .unbounded != "");
}

TEST_CASE("partial matches follow from the automaton") {
  const auto match = [](const std::string& rest, const char* window = "") {
    return room(std::string("select * from A") + window + " match_recognize (measures P.x as x " + rest + ");",
                "match");
  };
  CHECK(match("pattern (P Q) define P as P.x > 1, Q as Q.x > P.x").capacity.rows == 2);
  CHECK(match("pattern (P Q+ R) define P as P.x > 1, R as R.x < 0").capacity.rows == 3);
  CHECK(says(match("pattern (P Q+ R) define R as R.x < P.x"), "'rows'"));
  CHECK(match("pattern (P Q+ R) define R as R.x < P.x", "#length(5)").unbounded == "");
}

TEST_CASE("a pattern is bounded by its guards") {
  const auto pattern = [](const std::string& text, const char* source = "") {
    return room("select a.k from pattern [" + text + "];", "pattern", source);
  };
  CHECK(pattern("every (a=A -> B)").unbounded == "");
  CHECK(pattern("every a=A -[4]> B").unbounded == "");
  CHECK(room("select a[1].k from pattern [[1:3] a=A until B];", "pattern").text.bytes == 3 * 8);
  CHECK(says(pattern("every a=A -> B", kDeclared), "declare 'rows'"));
  CHECK(says(pattern("every a=A -> B where timer:within(2 sec)"), "'max_rate' of A"));
  CHECK(pattern("every a=A -> (timer:interval(2 sec) and not B)", kDeclared).capacity.rows >= 41 * 4);
}

TEST_CASE("strings in state need a length") {
  CHECK(says(room("select irstream s from A#length(4);", "window"), "'length' of A.s"));
  CHECK(room("select irstream s from A#unique(k);", "window").unbounded ==
        "has no bound on the rows that it holds or the length of its text; declare 'keys' of A.k and 'length' of A.s, "
        "or 'length' and 'rows' for \"q.epl:2\" under 'capacities'");
  const ir::TextCapacity text = room("select irstream s from A#length(4);", "window", kDeclared).text;
  CHECK(text.bytes == 12);
  CHECK(text.count >= 5);
  CHECK(room("select s || s as t from A;", "project", kDeclared).text.scratch >= 24);
}

TEST_CASE("capacities stand in where nothing can be inferred, and nowhere else") {
  const char* capacities = R"("capacities": { "w": { "rows": 30 } })";
  CHECK(room("@name('w') select irstream x from A#ext_timed(k, 1 sec);", "window", "", capacities).capacity.rows == 30);
  CHECK(room("@name('w') select irstream x from A#length(50);", "window", "", capacities).capacity.rows == 50);
}

TEST_CASE("a context multiplies the state in it") {
  const char* plain = "select irstream x from A#length(100);";
  const std::string inside = std::string("create context C partition by k from A; context C ") + plain;
  CHECK(room(inside, "window", kDeclared).ram_bytes == 5 * room(plain, "window").ram_bytes);
  CHECK(says(room(inside, "window"), "the partitions of its context; declare 'keys' of A.k"));
}

}  // namespace
}  // namespace eplc::placement::test

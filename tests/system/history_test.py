"""Histories and loaded tables: on one machine, placed, and on running nodes."""

import json
import random
import shutil
import sqlite3
import unittest
from contextlib import closing
from pathlib import Path
from typing import Any

from ports import free_port
from servers import Field, Running, wait_for
from workbench import EPLC, Result, Workbench

SCHEMAS = "@Keep(1 day) create schema A(k int, v double); @Keep(1 day) create schema B(k int, s string);\n"
FORGETFUL = """
    select irstream k, sum(v) as total from A#time(40 msec) group by k;
    select irstream count(*) as n from B#time_batch(25 msec, 3L);
    select a.v, b.s from A#time(9 msec) a, B#time(12 msec) b where a.k = b.k;
    insert rstream into Late select k, v from A#time(30 msec);
    select s, (select max(v) from Late#time(20 msec)) as most from B;"""
# Each of these depends on how the run began.
MINDFUL = """
    select sum(v) as total from A#length(50);
    select a.v from pattern [every a=A(k = 1) -> B(k = 2)];
    select count(*) as n from B#time_batch(33 msec);
    select count(*) as n from pattern [every timer:interval(70 msec)];"""
TABLE = """
    create schema T(room string, celsius double);
    @Load(sqlite: 'plant.db', table: 'the "rooms"', refresh: 20 msec)
    create table Rooms(room string primary key, floor int, open boolean);
    @name('joined') select t.room as room, floor, open from T t left outer join Rooms r on t.room = r.room;"""


def event(stream: str, time: int, **fields: object) -> dict[str, Any]:
    return {"stream": stream, "time": time, "event": fields}


def mixed_events(count: int) -> list[dict[str, Any]]:
    """Several share each millisecond."""
    dice = random.Random(1)
    return [event("A", 1000 + i // 3, k=dice.randrange(4), v=dice.choice([None, dice.random()])) if dice.random() < 0.5
            else event("B", 1000 + i // 3, k=dice.randrange(4), s=dice.choice([None, "", "x\n"])) for i in range(count)]


class Stores(Workbench):
    def eplc(self, *command: object, **options: Any) -> Result:
        return self.succeed(EPLC, *command, cwd=self.folder, **options)

    def rows(self, queries: str, *options: object) -> list[Any]:
        printed = self.eplc("run", self.write("q.epl", queries), *options).stdout
        return [json.loads(line) for line in printed.splitlines()]

    def fails(self, reason: str, queries: str, *options: object) -> None:
        self.refuse(reason, EPLC, "run", self.write("q.epl", queries), *options, cwd=self.folder)

    def sql(self, file: str, script: str) -> None:
        with closing(sqlite3.connect(self.folder / file)) as database:
            database.executescript(script)

    def kept(self, file: str = "h.db") -> dict[str, Any]:
        return {row["stream"]: row for row in map(json.loads, self.eplc("history", file, "--json").stdout.splitlines())}

    def rooms(self, rows: str) -> None:
        self.sql("plant.db", f'''BEGIN; CREATE TABLE IF NOT EXISTS "the ""rooms"""(Room, "Floor", open);
                                 DELETE FROM "the ""rooms"""; INSERT INTO "the ""rooms""" VALUES {rows}; COMMIT''')


class Keeping(Stores):
    def test_every_type_comes_back_with_either_codec(self) -> None:
        full: dict[str, Any] = {
            "b": True, "y": -128, "l": -2**63, "f": 0.1, "d": "NaN", "s": "\u6e29\n", "xs": [1, None],
            "ss": ["a", None], "p": {"x": 1}, "ps": [{"x": 2}, {"x": None}], "o": {"any": [1]}}
        rows = [full, dict.fromkeys(full), {**full, "xs": [], "s": ""}] * 5
        log = self.log([event(stream, 5, **row) for stream in "ST" for row in rows])
        given = self.rows("""create schema P(x int);
            @Keep(1 day) create schema S(b boolean, y byte, l long, f float, d double, s string, xs int[], ss string[],
                                         p P, ps P[], o object);
            @Keep(1 day, goal: size) create schema T copyfrom S;
            select * from S; select * from T""", "--input", log, "--keep", "h.db")
        self.assertEqual([row["event"] for row in given], 2 * rows)
        self.assertEqual(self.rows("select * from S; select * from T", "--past", "h.db"), given)

    def test_rows_expire_and_summaries_outlast_them(self) -> None:
        log = self.log([event("S", time, k=time % 2, v=time) for time in range(1000)])
        queries = "@Keep(80 msec) @Summary(Sums, every: 100 msec, by: k, keep: 1 day) create schema S(k int, v int)"
        self.rows(queries, "--input", log, "--keep", "h.db", "--drain")
        self.assertLessEqual(self.kept()["S"]["rows"], 92)
        left = self.rows("select v from S", "--past", "h.db")
        self.assertEqual([row["time"] for row in left], list(range(919, 1000)))
        sums = self.rows("select * from Sums(k = 1)", "--past", "h.db")
        self.assertEqual((len(sums), sums[0]), (10, event("out1", 100, k=1, began=0, count=50, v_min=1, v_avg=50.0,
                                                          v_max=99, v_sum=2500)))
        too_early = self.eplc("run", self.write("q.epl", "select v from S"), "--past", "h.db", "--from", 900)
        self.assertIn("before 919 have expired", too_early.stderr)

    def test_a_run_keeps_all_or_nothing_and_nothing_twice(self) -> None:
        queries = "@Keep(1 day) create schema S(v int)"
        log = self.log([event("S", 1, v=1), event("S", 2, v=2**40)])
        self.fails("out of range", queries, "--input", log, "--keep", "h.db")
        log = self.log([event("S", 1, v=1), event("S", 2, v=2)])
        self.rows(queries, "--input", log, "--keep", "h.db")
        self.fails("has rows of 'S' up to 2", queries, "--input", log, "--keep", "h.db")
        self.rows("@Keep(1 day) create schema S(w string, v long)", "--input", self.log([event("S", 3, v=3, w="new")]),
                  "--keep", "h.db")
        self.assertEqual([row["event"] for row in self.rows("select * from S", "--past", "h.db")],
                         [{"w": None, "v": 1}, {"w": None, "v": 2}, {"w": "new", "v": 3}])
        self.fails("has kept 'v' as long", "create schema S(v int); select v from S", "--past", "h.db")

    def test_a_history_of_format_1_opens(self) -> None:
        shutil.copy(Path(__file__).with_name("format_1.history"), self.folder / "h.db")
        self.assertEqual(self.rows("select * from S; select * from T", "--past", "h.db"),
                         [event("out2", 5, v=0.5), event("out1", 5, s="a", xs=[1, None]), event("out2", 7, v=None)])
        self.sql("h.db", "PRAGMA user_version = 2")
        self.fails("has format 2", "select * from S", "--past", "h.db")


class Travel(Stores):
    def setUp(self) -> None:
        super().setUp()
        self.events = mixed_events(3000)
        self.input = self.log([{"time": 990}, *self.events, {"time": 2100}])
        self.rows(SCHEMAS.replace("1 day", "1200 msec"), "--input", self.input, "--keep", "h.db")

    def test_any_moment_gives_the_rows_of_a_run_that_was_always_going(self) -> None:
        for queries in (FORGETFUL, MINDFUL, "select k, count(*) as n from B#time_batch(25 msec, 3L) group by k"):
            whole = self.rows(SCHEMAS + queries, "--input", self.input)
            self.assertEqual(self.rows(queries, "--past", "h.db"), whole)
            for begin, end in ((1001, 1030), (1503, 1777), (1990, 9999)):
                self.assertEqual(self.rows(queries, "--past", "h.db", "--from", begin, "--until", end),
                                 [row for row in whole if begin <= row["time"] < end])

    def test_a_seek_reads_nothing_that_lies_before(self) -> None:
        self.sql("h.db", "UPDATE blocks SET data = 'spoilt' WHERE last_time < 1400")
        self.assertGreater(len(self.rows(FORGETFUL, "--past", "h.db", "--from", 1460)), 1000)
        self.fails("is damaged", MINDFUL, "--past", "h.db", "--from", 1460)
        cold = self.rows("select count(*) as n from A", "--past", "h.db", "--from", 1460, "--cold")
        self.assertEqual(cold[-1]["event"]["n"],
                         sum(one["stream"] == "A" and one["time"] >= 1460 for one in self.events))

    def test_input_goes_on_from_the_past(self) -> None:
        whole = self.rows(SCHEMAS + MINDFUL, "--input", self.input)
        rest = self.log([*(one for one in self.events if one["time"] >= 1600), {"time": 2100}])
        self.assertEqual(self.rows(MINDFUL, "--past", "h.db", "--input", rest),
                         [row for row in whole if row["time"] >= 1600])

    def test_a_table_of_the_past_has_no_row_of_the_future(self) -> None:
        found = self.rows("""create schema Ask(k int); @Load(past: A, last: 50 msec)
            create table Seen(k int primary key, _time long); select Seen[k]._time as at from Ask""",
                          "--past", "h.db", "--input", self.log([event("Ask", 1500, k=2)]))
        latest = max(one["time"] for one in self.events
                     if one["stream"] == "A" and one["event"]["k"] == 2 and one["time"] < 1500)
        self.assertEqual(found, [event("out1", 1500, at=latest)])


class Tables(Stores):
    def test_text_is_read_as_numbers_and_faults_are_named(self) -> None:
        log = self.log([event("T", 1, room="lab"), event("T", 1, room="7"), event("T", 2, room="hall")])
        self.fails("plant.db", TABLE, "--input", log)
        self.rooms("('lab', ' 2', 'yes'), (7, 3.0, 0)")
        self.assertEqual([list(row["event"].values()) for row in self.rows(TABLE, "--input", log)],
                         [["lab", 2, True], ["7", 3, False], ["hall", None, None]])
        for rows, reason in (("('a', 1, 1), ('a', 2, 1)", "row 2: an earlier row"),
                             ("('a', 'x', 1)", "needs a number, not 'x'")):
            self.rooms(rows)
            self.fails(reason, TABLE, "--input", log)

    def test_placed_and_killed_it_gives_and_keeps_the_same(self) -> None:
        queries = "@Keep(1 day) " + TABLE
        self.rooms("('r0', 1, 1), ('r2', 2, 0)")
        log = self.log([event("T", time // 2, room=f"r{time % 3}", celsius=time) for time in range(200)])
        alone = self.rows(queries, "--input", log)
        self.assertEqual(self.rows(queries, "--input", log, "--keep", "h.db", "--system", self.servers(), "--faults",
                                   "kill=2,seed=1"), alone)
        self.assertEqual(self.rows(queries, "--past", "h.db"), alone)

    def test_a_fleet_joins_a_table_and_keeps_its_rows(self) -> None:
        queries = "@Keep(1 day) " + TABLE
        self.rooms("('r0', 1, 1), ('r2', 2, 0)")
        log = self.log([event("T", 300 * time, room=f"r{time % 3}", celsius=time) for time in range(50)])
        system = self.write("fleet.json", json.dumps({
            "nodes": {"probe": {"profile": "rpi4", "count": 3}, "cloud": {"profile": "server"}},
            "links": [{"from": "probe", "to": "cloud", "type": "wifi"}],
            "sources": {"*": {"at": "probe", "device_key": "room"}}, "outputs": {"*": {"to": "cloud"}}}))
        alone = self.rows(queries, "--input", log)
        self.assertEqual(self.rows(queries, "--input", log, "--keep", "h.db", "--system", system), alone)
        self.assertEqual(self.rows(queries, "--past", "h.db", "--system", system, "--from", 3000), alone[10:])


class Nodes(Field, Stores):
    QUERIES = "@Keep(1 day) @Summary(Sums, every: 1 sec, keep: 1 sec) " + TABLE
    SYSTEM = {"nodes": {"edge": {"profile": "server", "state": "edge"},
                        "cloud": {"profile": "server", "state": "cloud", "history": "h.db"}},
              "links": [{"from": "edge", "to": "cloud", "type": "ethernet"}],
              "sources": {"*": {"at": "edge", "read": "stdin", "idle": "1 h"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "50 ms"}}}

    def start(self) -> tuple[Running, Running]:
        self.rooms("('lab', 1, 1), ('hall', 2, 1)")
        port = free_port()
        return self.node("edge", "--to", f"tcp:127.0.0.1:{port}"), self.node("cloud", "--from", f"listen:{port}")

    def test_a_change_of_the_database_reaches_later_rows_also_after_a_kill(self) -> None:
        edge, cloud = self.start()
        edge.send({"ts": 1, "room": "lab"})
        self.assertEqual(cloud.result()["event"]["floor"], 1)
        self.rooms("('lab', 5, 1)")
        self.await_figure("cloud", 'table_rows{table="Rooms"}', 1)
        edge.send({"ts": 2, "room": "lab"}, {"ts": 3, "room": "hall"})
        self.assertEqual([cloud.result()["event"]["floor"] for _ in range(2)], [5, None])
        cloud.kill()
        self.rooms("('hall', 9, 1)")
        cloud.start()
        edge.send({"ts": 4, "room": "lab"}, {"ts": 5, "room": "hall"})
        self.assertEqual((edge.finish(), cloud.finish()), (0, 0))
        floors = {row["time"]: row["event"]["floor"] for row in cloud.rest()}
        self.assertEqual({1: 1, 2: 5, 3: None, **floors}, {1: 1, 2: 5, 3: None, 4: None, 5: 9})

    def test_each_row_is_kept_once_and_can_be_followed(self) -> None:
        edge, cloud = self.start()
        edge.send({"ts": 0, "celsius": 0})
        wait_for(lambda: self.figures("cloud").get("rows_out_total"))
        self.await_figure("cloud", 'spool_bytes{to="history:h.db"}', 0)
        follower = self.launch(EPLC, "run", self.write("q.epl", "select count(*) as n, celsius from T"),
                               "--past", "h.db", "--follow", "--from", 100, "--until", 1500)
        for time in range(1, 1501):
            edge.send({"ts": time, "celsius": time})
            if time % 300 == 0:
                cloud.kill()
                cloud.start()
            if time % 10 == 0:
                wait_for(lambda: cloud.result()["time"] == time)
        self.assertEqual(follower.finish(), 0, follower.log)
        self.assertEqual([row["event"] for row in follower.rest()],
                         [{"n": n + 1, "celsius": n} for n in range(100, 1500)])
        wait_for(lambda: self.kept()["Sums"]["rows"] == 0)
        with closing(sqlite3.connect(self.folder / "h.db")) as history:
            self.assertEqual(history.execute("SELECT name, rows FROM streams ORDER BY name").fetchall(),
                             [("Sums", 1), ("T", 1501)])


if __name__ == "__main__":
    unittest.main()

"""Running nodes under more load than they can bear. Their costs are stated, so the tests themselves take little."""

import json
import os
import sqlite3
import time
import unittest
from collections.abc import Callable
from contextlib import closing
from typing import Any
from unittest import mock

from ports import free_port
from servers import PATIENCE, Field, Running, text_so_far
from workbench import EPLC


class Overloaded(Field):
    """Events of S arise on `a`, and results are due on `b`."""

    def start_nodes(self, *sinks: str) -> None:
        port = free_port()
        self.b = self.node("b", "--from", f"listen:{port}", *(f"--write={sink}" for sink in sinks))
        self.a = self.node("a", "--to", f"tcp:localhost:{port}", "--read", "S=stdin")
        self.sent: list[dict[str, int]] = []

    def feed(self, hz: int, until: Callable[[], object]) -> None:
        """In step with the wall clock, but for pauses of the test."""
        deadline = time.monotonic() + PATIENCE
        while not until():
            self.assertLess(time.monotonic(), deadline, self.a.log + self.b.log)
            start = self.sent[-1]["ts"] if self.sent else 0
            rows = [{"ts": start + 1000 * (n + 1) // hz, "id": len(self.sent) + n} for n in range(hz // 20)]
            self.a.send(json.dumps(rows))
            self.sent += rows
            time.sleep(0.05)

    def feed_for(self, hz: int, milliseconds: int) -> None:
        end = milliseconds + (self.sent[-1]["ts"] if self.sent else 0)
        self.feed(hz, lambda: self.sent and self.sent[-1]["ts"] >= end)

    def restart(self, node: Running) -> None:
        self.await_figure("a.state", "rows_in_total", len(self.sent))
        node.kill()
        node.start()

    def results(self) -> list[Any]:
        self.assertEqual((self.a.finish(), self.b.finish()), (0, 0), self.a.log + self.b.log)
        return self.b.rest()


def two_nodes(link: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"nodes": {name: {"profile": "server", "state": name + ".state"} for name in "ab"},
            "links": [{"from": "a", "to": "b", "type": "ethernet", **link}],
            "sources": {"S": {"at": "a", "rate": "20 Hz"}}, "outputs": {"*": {"to": "b"}}, **more}


class Shedding(Overloaded):
    QUERIES = """create schema S(ts long, id long);
        @name('total') select count(*) as n from S output last every 100 events;
        @name('light') insert into T select id * 2 as twice from S;
        @name('heavy') @quality(loss = {{0, 1}, {1, 0}}) select twice / 2 as id from T;"""
    SYSTEM = two_nodes({}, costs={"light": "1 ms", "heavy": "10 ms"}, pins={"total": "a", "light": "a", "heavy": "b"})
    KEEP = 'drop_keep{drop="0",for="heavy"}'

    def keep(self) -> float:
        return self.figures("a.state").get(self.KEEP, 1)

    def overload(self) -> None:
        self.feed(200, lambda: abs(self.keep() - 0.5) < 0.05)

    def test_a_parent_sheds_for_its_child_through_kills_until_the_load_falls(self) -> None:
        self.start_nodes()
        self.feed_for(40, 500)
        self.overload()
        self.restart(self.a)
        self.feed_for(200, 500)
        self.restart(self.b)
        self.feed(200, lambda: abs(self.figures("b.state").get('shed{output="heavy"}', 0) - 0.5) < 0.05)
        self.feed(200, lambda: abs(self.figures("a.state").get('load{of="b"}', 0) - 1) < 0.1)
        self.feed(40, lambda: self.keep() == 1)
        calm = len(self.sent)
        self.feed_for(40, 500)
        self.await_figure("a.state", "rows_in_total", len(self.sent))
        shed = self.figures("a.state")['drop_shed_total{drop="0",for="heavy"}']
        results = self.results()

        totals = {row["event"]["n"]: row.get("shed") for row in results if row["stream"] == "total"}
        self.assertEqual(totals, dict.fromkeys(range(100, len(self.sent) + 1, 100)))
        marks = {row["event"]["id"]: row.get("shed", 0) for row in results if row["stream"] == "heavy"}
        self.assertEqual(len(marks) + shed, len(self.sent))
        self.assertEqual([marks.get(n) for n in [*range(19), *range(calm, len(self.sent))]], [0] * (19 + 20))
        # A stall sheds rows that no result stands for, so shedding_test.py holds marks to counts, on the virtual clock.
        self.assertLess(min(abs(mark - 0.5) for mark in marks.values()), 0.1)

    def test_a_node_without_the_solver_is_told_what_to_keep(self) -> None:
        self.write("libClp.so.1", "")
        self.start_nodes("heavy=sqlite:results.db", "heavy=file:results.jsonl")
        self.a.kill()
        with mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(self.folder)):
            self.a.start()
        self.feed(200, lambda: self.figures("a.state").get('shedding{by="receiver"}'))
        self.overload()
        self.feed(200, lambda: '"shed"' in text_so_far(self.folder / "results.jsonl"))
        self.b.kill()
        self.feed(200, lambda: self.figures("a.state").get('shedding{by="even_shares"}'))
        self.feed(400, lambda: abs(self.keep() - 0.25) < 0.05)

        self.b.start()
        self.results()
        lines = map(json.loads, (self.folder / "results.jsonl").read_text().splitlines())
        with closing(sqlite3.connect(self.folder / "results.db")) as database:
            self.assertEqual(database.execute("SELECT id, _shed FROM heavy ORDER BY rowid").fetchall(),
                             [(line["event"]["id"], line.get("shed")) for line in lines])


class Balancing(Overloaded):
    QUERIES = """create schema S(ts long, id long);
        @name('sums') insert into T select id, sum(id) as total from S#length(50);
        @name('out') @quality(loss = {{0, 1}, {1, 0}}) select id, total from T;"""
    SYSTEM = two_nodes({"balance": True}, costs={"sums": "2 ms"})
    SYSTEM["nodes"]["a"]["cpu"] = "30%"
    PLACE = "first"

    def test_an_overloaded_node_hands_a_window_to_its_neighbour_before_it_sheds(self) -> None:
        self.start_nodes()
        self.feed_for(40, 1500)
        self.assertEqual(self.figures("a.state")["cut"], 0)
        self.feed(200, lambda: self.figures("b.state").get("cut"))
        self.restart(self.a)
        self.feed_for(200, 2500)
        self.assertAlmostEqual(self.figures("a.state")['load{of="b"}'], 0.4, delta=0.15)
        self.assertEqual(sum("moving operators" in line for line in self.a.log), 1)
        rows = self.write("S.jsonl", "".join(json.dumps(row) + "\n" for row in self.sent))
        alone = self.succeed(EPLC, "run", self.built / "q.epl", "--input", f"S={rows}").stdout
        self.assertEqual(self.results(), [json.loads(line) for line in alone.splitlines()])


if __name__ == "__main__":
    unittest.main()

"""Load shedding in plans, and on the virtual clock."""

import itertools
import json
import random
import re
import sys
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench import EPLC, Workbench, call

EXAMPLE = Path("examples/shedding").resolve()
QUERIES = EXAMPLE / "queries.epl"
ANY_LOSS = {"loss": [[0, 1], [1, 0]]}
BRANCHES = """create schema S(id int, v int);
    @name('all') select id, v + 1 as w from S;
    @name('some') select id, v * 2 as w from S;"""


def example() -> dict[str, Any]:
    system: dict[str, Any] = json.loads(re.sub(r"(?m)^ *//.*", "", (EXAMPLE / "system.json").read_text()))
    return system


def pair(outputs: dict[str, Any], **more: Any) -> dict[str, Any]:
    """Events arise on `a` at 100 Hz, and results are due on `b`."""
    return {"nodes": {"a": {"profile": "server"}, "b": {"profile": "server"}},
            "links": [{"from": "a", "to": "b", "type": "ethernet"}],
            "sources": {"*": {"at": "a", "rate": "100 Hz"}}, "outputs": {"*": {"to": "b"}, **outputs}, **more}


def best_corner(rates: list[int], limits: Sequence[tuple[float, float, float]]) -> float:
    """The most rows kept, where each limit (a, b, c) says a * keep1 + b * keep2 <= c."""
    lines = [*limits, (1, 0, 1), (0, 1, 1), (-1, 0, 0), (0, -1, 0)]
    corners = [((c * e - b * f) / (a * e - b * d), (a * f - c * d) / (a * e - b * d))
               for (a, b, c), (d, e, f) in itertools.combinations(lines, 2) if a * e != b * d]
    return max(rates[0] * x + rates[1] * y for x, y in corners if all(a * x + b * y <= c + 1e-9 for a, b, c in lines))


class Shedding(Workbench):
    def command(self, verb: str, queries: str | Path, system: dict[str, Any]) -> list[object]:
        file = queries if isinstance(queries, Path) else self.write("q.epl", queries)
        return [EPLC, verb, file, "--system", self.write("system.json", json.dumps(system))]

    def plan(self, queries: str | Path, system: dict[str, Any]) -> Any:
        return json.loads(self.succeed(*self.command("plan", queries, system), "-o", "-").stdout)["chosen"]

    def keeps(self, queries: str | Path, system: dict[str, Any]) -> dict[str, float]:
        return {",".join(drop["outputs"]): round(drop["keep"], 2) for drop in self.plan(queries, system)["shedding"]}

    def run_on(self, log: Path, queries: str | Path, system: dict[str, Any], *more: str) -> tuple[list[Any], str]:
        done = self.succeed(*self.command("run", queries, system), "--input", log, *more)
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


class Plans(Shedding):
    def test_the_example_gives_the_table_of_borealis(self) -> None:
        page = self.folder / "plan.html"
        summary = self.succeed(EPLC, "plan", QUERIES, "--system", EXAMPLE / "system.json", "-o", page).stdout
        self.assertRegex(summary, r"app1 +9% +25%\n +app2 +64% +58%")
        self.assertRegex(page.read_text(), r"app1.*?>9%.*?>25%(?s:.*?)app2.*?>64%.*?>58%")
        drops = self.plan(QUERIES, example())["shedding"]
        self.assertEqual([(drop["stream"], drop["node"]) for drop in drops], [("Stream1", "A"), ("Stream2", "A")])
        for drop, keep, local in zip(drops, (10 / 11, 4 / 11), (3 / 4, 5 / 12)):
            self.assertAlmostEqual(drop["keep"], keep, 3)
            self.assertAlmostEqual(drop["local_keep"], local, 3)

    def test_other_rates_costs_and_capacities_give_the_best_corner(self) -> None:
        chance = random.Random(1)
        for _ in range(12):
            rates = [chance.randint(1, 300) for _ in range(2)]
            costs = [chance.randint(1, 9) for _ in range(4)]
            shares = [chance.randint(5, 150) for _ in range(2)]
            system = example()
            system["costs"] = {name: f"{cost} ms" for name, cost in zip(system["costs"], costs)}
            for source, node, rate, share in zip(system["sources"].values(), system["nodes"].values(), rates, shares):
                source["rate"], node["cpu"] = f"{rate} Hz", f"{share}%"
            limits = [(rates[0] * costs[2 * n], rates[1] * costs[2 * n + 1], 10.0 * shares[n]) for n in range(2)]
            x, y = (drop["keep"] for drop in self.plan(QUERIES, system)["shedding"])
            self.assertAlmostEqual((rates[0] * x + rates[1] * y) / best_corner(rates, limits), 1, 2, system)
            self.assertTrue(all(a * x + b * y <= c for a, b, c in limits), system)

    def test_operators_are_placed_so_as_to_lose_least(self) -> None:
        system = example()
        del system["pins"]
        self.assertEqual(self.keeps(QUERIES, system), {"app1": 0.4, "app2": 1})

    def test_a_narrow_link_is_shed_for_by_what_rows_are_worth(self) -> None:
        system = example()
        system["costs"] = {}
        system["nodes"] = {name: {"profile": "server"} for name in "AB"}
        needed = self.plan(QUERIES, system)["links"][0]["bytes_per_s"]
        system["links"][0]["bandwidth"] = f"{0.75 * needed} B/s"
        system["outputs"]["app2"] = {"quality": {"loss": [[0, 5], [1, 0]]}}
        chosen = self.plan(QUERIES, system)
        self.assertEqual(chosen["shedding"][1]["keep"], 1)
        self.assertAlmostEqual(chosen["shedding"][0]["keep"], 0.5, delta=0.05)
        self.assertLessEqual(chosen["links"][0]["load"], 1)

    def test_drops_sit_where_only_outputs_with_curves_need_the_rows(self) -> None:
        heavy = {"costs": {"all": "5 ms", "some": "10 ms"}, "pins": {"all": "b", "some": "b"}}
        self.assertEqual(self.keeps(BRANCHES, pair({"some": {"quality": ANY_LOSS}}, **heavy)), {"some": 0.5})
        both = {name: {"quality": ANY_LOSS} for name in ("all", "some")}
        self.assertEqual(self.keeps(BRANCHES, pair(both, **heavy)), {"all,some": 1, "all": 1, "some": 0.5})
        setting = "create schema S(v int); create variable int top = 0; on S set top = v; select v, top from S;"
        drops = self.plan(setting, pair({"out1": {"quality": ANY_LOSS}}))
        shed = drops["shedding"][0]["operator"]
        self.assertEqual([op["kind"] for op in drops["operators"] if shed in op["inputs"]], ["project"])

    def test_nothing_is_shed_beyond_what_curves_allow(self) -> None:
        system = example()
        for quality, hint in ((False, 'set "cpu" of B to "41%"'), ({"loss": [[0, 1], ["20%", 0]]}, "even with all")):
            system["outputs"]["*"]["quality"] = quality
            failed = call(*self.command("plan", QUERIES, system))
            self.assertEqual(failed.returncode, 3)
            self.assertIn(hint, failed.stderr)

    def test_an_annotation_declares_a_curve_and_the_system_file_overrides_it(self) -> None:
        query = "create schema S(v int); @quality(delay = {{200 msec, 1}, {2 sec, 0}}) select v + 1 as w from S;"
        chosen = self.plan(query, pair({}, costs={"out1": "40 ms"}))
        self.assertEqual((round(chosen["shedding"][0]["keep"], 2), chosen["outputs"]["out1"]["max_latency_ms"]),
                         (0.25, 200))
        self.assertEqual(self.plan(query, pair({"out1": {"quality": False}}))["shedding"], [])

    def test_curves_that_make_no_sense_are_refused(self) -> None:
        for quality, reason in (({}, "needs a curve"), ({"loss": [[0, 1]]}, "have 2 to"),
                                ({"loss": [[0, 0], [1, 1]]}, "never rise"), ({"loss": [[0, 1], [50, 0]]}, "from 0 to"),
                                ({"delay": [[1, 1], [2, 0]]}, "unit"), ({"loss": [0, 1]}, "a point is"),
                                ({"value": [[0, 0], [1, 1]]}, "go together"),
                                ({"value": [[0, 0], [1, 1]], "field": "vv"}, "numeric field 'vv'")):
            self.refuse(reason, *self.command("plan", BRANCHES, pair({"some": {"quality": quality}})))
        self.refuse("no statement or operator 'x'", *self.command("plan", BRANCHES, pair({}, costs={"x": "1 ms"})))
        for statement, reason in (("@quality(loss={{0,1},{1,0}}) insert into T select v from S", "only an output"),
                                  ("@quality(loss={{1,1},{0,0}}) select v from S", "rising order"),
                                  ("@quality(lose={{0,1},{1,0}}) select v from S", "'loss ='")):
            self.refuse(reason, EPLC, "check", self.write("q.epl", f"create schema S(v int); {statement};"))


def longest_wait(rows: list[Any]) -> float:
    """In ms, if the example's nodes took these rows in turn, at its costs and capacities."""
    free = [0.0, 0.0]
    longest = 0.0
    for row in rows:
        done = row["time"]
        for node, takes in enumerate({"app1": (10, 5), "app2": (2.5, 15)}[row["stream"]]):
            done = free[node] = max(done, free[node]) + takes
        longest = max(longest, done - row["time"])
    return longest


class Runs(Shedding):
    def streams(self, *phases: str) -> Path:
        return self.write("streams.jsonl", self.succeed(sys.executable, EXAMPLE / "streams.py", *phases).stdout)

    def counting(self, seconds: int, hz: int) -> Path:
        chance = random.Random(2)
        return self.log([{"stream": "S", "time": 1000 * n // hz, "event": {"id": n, "v": chance.randrange(100)}}
                         for n in range(seconds * hz)])

    def test_twice_the_capacity_keeps_the_limit_only_with_shedding(self) -> None:
        log = self.streams("3:20:20", "20:100:100", "3:20:20")
        rows, notes = self.run_on(log, QUERIES, example())
        self.assertLess(self.plan(QUERIES, example())["outputs"]["app1"]["latency_ms"] + longest_wait(rows), 1000)
        self.assertNotIn("warning", notes)
        for output, keep in (("app1", 10 / 11), ("app2", 4 / 11)):
            steady = [row["shed"] for row in rows if row["stream"] == output and 8000 <= row["time"] < 23000]
            self.assertAlmostEqual(len(steady) / 1500, keep, delta=0.005)
            self.assertAlmostEqual(sum(steady) / len(steady), 1 - keep, delta=0.01)
        calm = [row for row in rows if not 2900 <= row["time"] < 24000]
        self.assertEqual((len(calm), [row for row in calm if "shed" in row]), (2 * 58 + 80, []))
        self.assertEqual(self.run_on(log, QUERIES, example(), "--faults=kill=3,drop=0.05,seed=2")[0], rows)

        unshed = example()
        unshed["outputs"]["*"]["quality"] = False
        unshed["sources"] = {"*": {"at": "A", "rate": "20 Hz"}}
        rows, notes = self.run_on(log, QUERIES, unshed)
        self.assertGreater(longest_wait(rows), 19000)
        self.assertRegex(notes, r"warning: results of 'app1' would take up to 2\d.* may take 1 s")

    def test_a_branch_on_a_later_node_is_shed_alike_every_time_and_its_neighbour_not_at_all(self) -> None:
        system = pair({"some": {"quality": ANY_LOSS}}, costs={"all": "1 ms", "some": "4 ms"},
                      pins={"all": "b", "some": "b"})
        self.assertEqual(self.plan(BRANCHES, system)["shedding"][0]["node"], "b")
        log = self.counting(10, 400)
        rows, _ = self.run_on(log, BRANCHES, system)
        self.assertEqual([(row["event"]["id"], row.get("shed")) for row in rows if row["stream"] == "all"],
                         [(n, None) for n in range(4000)])
        self.assertAlmostEqual(sum(row["stream"] == "some" for row in rows), 1500, delta=50)
        self.assertEqual(self.run_on(log, BRANCHES, system, "--faults=kill=3,seed=1")[0], rows)

    def test_the_least_useful_values_go_first_and_a_window_says_what_it_lacks(self) -> None:
        query = """create schema S(id int, v int);
            @name('tally') @quality(field = 'v', value = {{0, 0}, {100, 1}})
            select count(*) as n, count(*, v >= 75) as high from S#time_batch(5 sec, 0L);"""
        log = self.counting(11, 200)
        rows, _ = self.run_on(log, query, pair({}, costs={"tally": "10 ms"}))
        alone = self.succeed(EPLC, "run", self.folder / "q.epl", "--input", log).stdout.splitlines()
        self.assertEqual([row["event"]["high"] for row in rows], [json.loads(line)["event"]["high"] for line in alone])
        for row in rows:
            self.assertAlmostEqual(row["event"]["n"], 500, delta=30)
            self.assertAlmostEqual(row["shed"], 1 - row["event"]["n"] / 1000, delta=0.02)

    def test_the_devices_of_a_fleet_shed_for_their_cloud(self) -> None:
        system = pair({"out1": {"quality": ANY_LOSS}}, costs={"out1": "5 ms"}, pins={"out1": "b"})
        system["nodes"]["a"]["count"] = 100
        system["sources"]["*"].update(device_key="v", rate="4 Hz")
        query = "create schema S(id int, v int); select id + 1 as n, v from S;"
        self.assertEqual([(drop["node"], round(drop["keep"], 1)) for drop in self.plan(query, system)["shedding"]],
                         [("a", 0.5)])
        rows, notes = self.run_on(self.counting(20, 400), query, system)
        self.assertAlmostEqual(len(rows), 4000, delta=150)
        self.assertAlmostEqual(rows[-1]["shed"], 0.5, delta=0.03)
        self.assertNotIn("warning", notes)


if __name__ == "__main__":
    unittest.main()

"""Links that carry batches of columns give the rows of one node, and the plan says where they are used."""

import json
import random
import unittest
from typing import Any

from workbench import EPLC, Result, Workbench, call

SCHEMA = "create schema A(ts long, k short, name string, v double, ok boolean);\n"
FILTERED = """select name, k, avg(v) as mean
    from A(ok and name like 'd%1' and (k is null or k > 3) and v > k)#time(1 sec)
    group by name, k;"""
IN_CHUNKS = "select ts, k, sum(v) as total from A(k != 4 and ok)#length(100) group by k;"
SEVERAL = """select irstream k, max(v) as peak from A#time_batch(2 sec) group by k;
    select a.name as name, b.v as v from A(k = 1)#unique(name) as a, A(k = 2)#length(5) as b where a.name = b.name;"""


def rows() -> str:
    """The first half has no nulls."""
    draw = random.Random(1)
    lines = ["ts,k,name,v,ok"]
    for i in range(30_000):
        cells = [draw.randrange(9), f"d{draw.randrange(30)}", draw.randrange(2000) / 100, i // 50 % 3 > 0]
        lines.append(f"{i // 2}," + ",".join("" if i > 15_000 and draw.random() < 0.05 else str(c) for c in cells))
    return "\n".join(lines) + "\n"


def chain(*links: dict[str, Any], rate: str = "10 Hz") -> dict[str, Any]:
    names = [f"n{i}" for i in range(len(links) + 1)]
    return {"nodes": {name: {"profile": "server"} for name in names},
            "links": [{"from": a, "to": b, "type": "ethernet", **link} for a, b, link in zip(names, names[1:], links)],
            "sources": {"*": {"at": names[0], "rate": rate}},
            "outputs": {"*": {"to": names[-1], "max_latency": "10 s"}}}


class Columns(Workbench):
    def eplc(self, command: str, query: str, system: dict[str, Any] | None, *options: str, status: int = 0) -> Result:
        placed = ["--system", self.write("system.json", json.dumps(system))] if system else []
        done = call(EPLC, command, self.write("query.epl", SCHEMA + query), *placed, *options, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def codecs(self, query: str, system: dict[str, Any], place: str = "last") -> list[str]:
        self.eplc("plan", query, system, "--place", place, "-o", "plan.json")
        return [link["codec"] for link in json.loads((self.folder / "plan.json").read_text())["chosen"]["links"]]

    def same_rows(self, query: str, system: dict[str, Any], place: str, *options: str) -> None:
        self.write("a.csv", rows())
        self.assertEqual(self.codecs(query, system, place), [f"columns ({link['codec']})" for link in system["links"]])
        common = ["--input", "A=a.csv", "--drain"]
        expected = self.eplc("run", query, None, *common).stdout.splitlines()
        placed = self.eplc("run", query, system, "--place", place, *common, *options).stdout.splitlines()
        self.assertGreater(len(expected), 100)

        def stream(line: str) -> str:
            return line.split(",")[0]
        self.assertEqual(sorted(placed, key=stream), sorted(expected, key=stream))

    def test_filters_and_groups_at_the_receiver(self) -> None:
        self.same_rows(FILTERED, chain({"codec": "zstd"}, {"codec": "adaptive", "threads": 2}), "last")

    def test_removed_rows_timers_and_several_channels(self) -> None:
        self.same_rows(SEVERAL, chain({"codec": "adaptive"}, {"codec": "rice"}), "first")

    def test_lost_frames_and_killed_nodes(self) -> None:
        self.same_rows(IN_CHUNKS, chain({"codec": "adaptive"}), "last",
                       "--faults", "drop=0.2,repeat=0.1,reorder=0.1,kill=2,seed=1")

    def test_the_planner_chooses_them_for_fast_links(self) -> None:
        self.assertEqual(self.codecs(FILTERED, chain({})), ["light"])
        fast = chain({}, {"codec": "light"}, {"payload": "500 B"}, rate="100 kHz")
        self.assertEqual(self.codecs(FILTERED, fast), ["columns (adaptive)", "light", "light"])

    def test_a_wish_that_the_placement_rules_out_is_noted(self) -> None:
        summary = self.eplc("plan", "select window(k) as ks from A#length(3);", chain({"codec": "delta"}), "--place",
                            "first").stdout
        self.assertIn("carries rows, not columns in 'delta': it carries an array", " ".join(summary.split()))

    def test_keys_that_do_not_go_together(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({"codec": "dictionery"}, "did you mean 'dictionary'?"),
            ({"codec": "none", "payload": "500 B"}, "'payload' is for frames of rows"),
            ({"threads": 2}, "'threads' goes with a codec of columns")]
        for link, message in cases:
            self.assertIn(message, self.eplc("plan", FILTERED, chain(link), status=1).stderr)


if __name__ == "__main__":
    unittest.main()

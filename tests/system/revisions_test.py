"""Revisions and healed partitions: the results that stand are those of a run on the corrected input."""

import json
import os
import re
import unittest
from typing import Any

from revised_input import FORGETFUL, KEYED, LASTING, OF_FLEET, SCHEMA, VARIED, Line, parse, revised_log, standing
from workbench import EPLC, Result, Workbench, call

SEEDS = int(os.environ.get("EPLC_TEST_SEEDS", 1))
HISTORY = 3000


def system(nodes: dict[str, Any], links: str, a: Any, b: Any, **more: object) -> dict[str, Any]:
    ends = [link.split(">") for link in links.split()]
    return {"nodes": {name: {"profile": "server", **node} for name, node in nodes.items()},
            "links": [{"from": near, "to": far, "type": "ble" if "profile" in nodes[near] else "ethernet"}
                      for near, far in ends],
            "sources": {"A": a, "B": b}, "outputs": {"*": {"to": "cloud", "max_latency": "200 ms"}}, **more}


CHAIN = system({"near": {}, "middle": {}, "cloud": {}}, "near>middle middle>cloud", {"at": "near"}, {"at": "near"})
FORK = system({"left": {}, "right": {}, "cloud": {"deadline": "300 ms"}}, "left>cloud right>cloud", {"at": "left"},
              {"at": "right"})
RELAY = system({"near": {}, "cloud": {}}, "near>cloud", {"at": "near"}, {"at": "cloud"})
DEVICE = {"at": "sensor", "device_key": "k"}
FLEET = system({"sensor": {"count": 5}, "gateway": {"count": 2, "deadline": "200 ms"}, "cloud": {"deadline": "200 ms"}},
               "sensor>gateway gateway>cloud", DEVICE, DEVICE)


def row(time: int, v: int, **more: object) -> Line:
    return {"stream": "A", "time": time, "event": {"k": 1, "v": v}, **more}


class Revising(Workbench):
    def attempt(self, query: str, lines: list[Line], *options: object) -> Result:
        self.log(lines)
        return call(EPLC, "run", self.write("q.epl", query).name, "--input", "log.jsonl", *options, cwd=self.folder)

    def results(self, query: str, lines: list[Line], *options: object) -> list[Line]:
        done = self.attempt(query, lines, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return parse(done.stdout)

    def placed(self, plan: dict[str, Any], place: str) -> tuple[object, ...]:
        return "--system", self.write("system.json", json.dumps(plan)), "--place", place

    def assert_stand(self, results: list[Line], expected: list[Line]) -> None:
        got, wanted = standing(results), standing(expected)
        self.assertEqual((sorted(got - wanted)[:3], sorted(wanted - got)[:3]), ([], []), "(too many, missing)")

    def check(self, query: str, seeds: int, *options: object, size: int = 400) -> None:
        for seed in range(seeds * SEEDS):
            with self.subTest(seed=seed, options=options):
                log, corrected = revised_log(seed, size, HISTORY)
                both = [(), ("--drain",), ("--start", 1000), ("--drain",)][seed % 4]
                results = self.results(query, log, "--history", HISTORY, *both, *options)
                self.assertIn("retract", {result.get("kind") for result in results})
                self.assertFalse(any("tentative" in result for result in results))
                self.assert_stand(results, self.results(query, corrected, *both))


class OneNode(Revising):
    def test_windows_joins_and_patterns_of_each_key(self) -> None:
        self.check(KEYED, 12, size=800)

    def test_windows_joins_and_patterns_of_all_keys(self) -> None:
        self.check(FORGETFUL, 12, size=800)

    def test_contexts_tables_variables_and_output_clauses(self) -> None:
        self.check(LASTING, 12)

    def test_every_other_kind_of_state(self) -> None:
        self.check(VARIED, 4)

    def test_saved_state_holds_the_history(self) -> None:
        self.check(KEYED, 2, "--checkpoint-every", 7)
        self.check(LASTING, 2, "--checkpoint-every", 7)

    def test_lateness_and_threads_change_nothing(self) -> None:
        self.check(LASTING, 4, "--lateness", 100, "--threads", 2)

    def test_without_revisions_it_prints_what_a_plain_run_does(self) -> None:
        _, log = revised_log(1, 400, HISTORY)
        kept, plain = self.attempt(LASTING, log, "--history", HISTORY), self.attempt(LASTING, log)
        self.assertEqual((kept.stdout, kept.stderr), (plain.stdout, plain.stderr))

    def test_a_loss_is_taken_back_with_its_row(self) -> None:
        log = [row(1, 0, id=1), row(2, 0, id=2), row(1, 5, id=1, kind="replace")]
        self.assertIn("1 row was lost", self.attempt(LASTING, log, "--history", HISTORY).stderr)


SUMS = SCHEMA + "@name('sum') select sum(v) as v from A#length(2);"


class Lines(Revising):
    def test_only_what_is_no_longer_true_is_retracted(self) -> None:
        log = [*(row(n, n, id=n) for n in range(1, 6)), row(2, 10, id=2, kind="replace")]
        corrections = [(r.get("kind"), r["time"], r["event"]["v"]) for r in self.results(SUMS, log, "--history", 9)[5:]]
        self.assertEqual(corrections, [("retract", 2, 3), ("retract", 3, 5), (None, 2, 11), (None, 3, 13)])

    def test_a_bad_revision_is_named(self) -> None:
        log = [row(100, 1, id="a"), row(105, 2, id="b"), row(107, 3, id="c"),
               {"time": 107, "id": "c", "kind": "delete"}]
        for line, message in [(row(105, 1, id="x", kind="replace"), "no row of A has the id 'x'"),
                              (row(107, 1, id="c", kind="replace"), "no row of A has the id 'c'"),
                              (row(108, 1, id="b"), "id 'b' is taken by the row at time 105"),
                              (row(106, 1, id="b", kind="delete"), "has the time 105, not 106"),
                              (row(105, 1, kind="replace"), 'needs the "id"'),
                              (row(105, 1, id="b", kind="retract"), "a line of kind 'retract' cannot be input"),
                              (row(90, 1), "17 ms back, older than the history of 9 ms")]:
            with self.subTest(message):
                done = self.attempt(SUMS, [*log, line], "--history", 9)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, r"^log\.jsonl:5:\d+: error: .*" + re.escape(message))
                self.assertEqual(sum(standing(parse(done.stdout)).values()), 2)

    def test_a_revision_needs_a_history(self) -> None:
        done = self.attempt(SUMS, [row(1, 1, id=1), row(1, 2, id=1, kind="replace")])
        self.assertEqual(done.returncode, 1)
        self.assertIn("--history DURATION", done.stderr)

    def test_csv_and_flat_json_carry_revisions_and_csv_prints_what_stands(self) -> None:
        flat: list[Line] = [{"ts": 1, "id": 7, "v": 1}, {"ts": 2, "id": 8, "v": 2}, {"ts": 3, "v": 4},
                            {"ts": 1, "id": 7, "kind": "replace", "v": 10}, {"ts": 2, "id": 8, "kind": "delete"}]
        table = "ts,id,kind,v\n1,7,,1\n2,8,,2\n3,,,4\n1,7,replace,10\n2,8,delete,\n"
        for rows in (self.log(flat), self.write("a.csv", table)):
            done = self.succeed(EPLC, "run", self.write("q.epl", SUMS), "--input", f"A={rows}", "--history", 9,
                                "--format", "csv")
            self.assertEqual(done.stdout, "v\n10\n14\n")

    def test_a_late_row_keeps_the_order_of_its_file(self) -> None:
        first, second = self.write("1.csv", "ts,v\n1,1\n9,8\n5,2\n"), self.write("2.csv", "ts,v\n5,4\n")
        done = self.succeed(EPLC, "run", self.write("q.epl", SUMS), "--input", f"A={first}", "--input", f"A={second}",
                            "--history", 9, "--format", "csv")
        self.assertEqual(done.stdout, "v\n1\n3\n6\n12\n")

    def test_host_code_with_effects_is_refused(self) -> None:
        header = self.write("h.h", "inline int calls = 0;\ninline int next_number(int v) { return v + ++calls; }\n")
        done = self.attempt(SCHEMA + "select next_number(v) from A;", [row(1, 1)], "--host", header, "--history", 9)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"^q\.epl:2:\d+: error: .*not pure")


class Cost(Revising):
    """`--stats` counts the events that ran again."""

    QUERIES = {
        "window": "select k, sum(v) as v from A#time(100 msec) group by k;",
        "shared window": "select s, max(d) as d from A#length(20) group by s;",
        "join": "select a.v as v, b.w as w from A#length(5) a, B#time(50 msec) b where a.v = b.w;",
        "pattern": "select a.v as v from pattern [every a=A -> B(w = a.v) where timer:within(100 msec)];",
    }

    def reruns(self, query: str, size: int, keys: int) -> int:
        """After a row is replaced, one deleted and one inserted, all near the start of the history."""
        log: list[Line] = [{"stream": "AB"[n % 7 == 3], "time": n, "id": n,
                            "event": {"k": n % keys, "v": n % 9, "w": n % 5, "s": "abc"[n % 3], "d": n % 11 / 3}}
                           for n in range(size)]
        log += [{**log[100], "kind": "replace", "event": log[99]["event"]}, {"time": size},
                {**log[200], "kind": "delete"}, {"time": size}, {**log[300], "id": "late"}]
        done = self.attempt(SCHEMA + query, log, "--history", size, "--stats")
        count = re.search(r"(\d+) events ran again", done.stderr)
        assert count, done.stderr
        return int(count[1])

    def test_it_does_not_grow_with_the_history(self) -> None:
        for name, query in self.QUERIES.items():
            with self.subTest(name):
                short = self.reruns(query, 1000, 3)
                self.assertEqual(self.reruns(query, 10_000, 3), short)
                self.assertTrue(0 < short < 1000, short)

    def test_an_aggregate_over_all_time_costs_the_rows_of_one_key(self) -> None:
        query = "select k, sum(v) as v from A group by k;"
        self.assertLess(self.reruns(query, 2000, 100) * 8, self.reruns(query, 2000, 10))


class AcrossLinks(Revising):
    def test_a_chain_of_three(self) -> None:
        self.check(KEYED, 4, *self.placed(CHAIN, "random:1"))

    def test_two_sources(self) -> None:
        self.check(FORGETFUL, 4, *self.placed(FORK, "first"))

    def test_a_node_with_events_and_a_link(self) -> None:
        self.check(LASTING, 4, *self.placed(RELAY, "first"))

    def test_kills_and_spoilt_packets(self) -> None:
        self.check(KEYED, 2, *self.placed(CHAIN, "random:1"), "--faults", "drop=0.1,repeat=0.1,reorder=0.1,kill=4")

    def test_a_fleet(self) -> None:
        self.check(OF_FLEET, 4, *self.placed(FLEET, "first"))
        self.check(OF_FLEET, 1, *self.placed(FLEET, "first"), "--faults", "drop=0.1,reorder=0.1,kill=3")

    def test_a_microcontroller_is_stood_in_for(self) -> None:
        source = {"at": "watch", "max_rate": "100 Hz"}
        watch = system({"watch": {"profile": "nrf52840"}, "cloud": {}}, "watch>cloud", source, source)
        self.check(SCHEMA + "select irstream k, sum(v) as v from A#length(5); select w from B;", 2,
                   *self.placed(watch, "first"))

    def test_a_correction_is_all_that_crosses_for_a_revision(self) -> None:
        log = [row(n, n, id=n) for n in range(3000)]
        sent = [self.attempt(SUMS, lines, *self.placed(RELAY | {"history": "1 h"}, "first"), "--stats").stderr
                for lines in (log, [*log, row(5, 0, id=5, kind="replace")])]
        before, after = (int(re.findall(r"near -> cloud: (\d+) B", text)[0]) for text in sent)
        self.assertTrue(0 < after - before < 200, sent)


class Partitions(Revising):
    def heal(self, query: str, plan: dict[str, Any], who: str, seeds: int) -> list[Line]:
        for seed in range(seeds * SEEDS):
            with self.subTest(seed=seed, who=who):
                log, corrected = revised_log(seed, 400, HISTORY // 3)
                drain = ["--drain"][:seed % 2]
                results = self.results(query, log if seed > 1 else corrected, *self.placed(plan, "first"), "--history",
                                       HISTORY * 3, "--silent", f"{who}@8000..11000", "--silent", f"{who}@15000",
                                       *drain)
                self.assertTrue(any(result.get("tentative") for result in results))
                self.assert_stand(results, self.results(query, corrected, *drain))
        return results

    def test_a_node_that_returns(self) -> None:
        self.heal(FORGETFUL, FORK, "right", 4)
        self.heal(KEYED, FORK, "left", 4)

    def test_a_device_or_all_gateways_of_a_fleet(self) -> None:
        results = self.heal(OF_FLEET, FLEET, "2", 4)
        self.assertIn({"heard": 4, "of": 5}, [result.get("coverage") for result in results])
        self.heal(OF_FLEET, FLEET, "gateway", 4)

    def test_results_go_on_meanwhile(self) -> None:
        _, log = revised_log(0, 400, HISTORY)
        results = self.results(FORGETFUL, log, *self.placed(FORK, "first"), "--history", "1h", "--silent", "right@8000")
        first_retraction = [result.get("kind") for result in results].index("retract")
        self.assertGreater(results[first_retraction - 1]["time"], log[-1]["time"] - 2000)


if __name__ == "__main__":
    unittest.main()

"""Fleets: what the planner lets a class run, and that the simulation gives the rows of one node."""

import json
import random
import re
import sys
import unittest
from pathlib import Path
from typing import Any

import fleet_queries as queries
from workbench import EPLC, STEPS, Workbench

ZONES = Path("examples/zones").resolve()
SCHEMA = "create schema S(id int, zone string, v double);"
MEAN = SCHEMA + "select avg(v) as mean, count(*) as n from S#time_batch(10 sec, 0L);"


def reading(time: int, device: object, v: float, zone: str = "a") -> dict[str, Any]:
    return {"stream": "S", "time": time, "event": {"id": device, "zone": zone, "v": v}}


def rows(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.splitlines()]


class Fleet(Workbench):
    def files(self, query: str, system: dict[str, Any]) -> list[object]:
        return [self.write("query.epl", query), "--system", self.write("system.json", json.dumps(system))]

    def kinds_on(self, node: str, template: str, areas: bool = False) -> set[str]:
        files = self.files(queries.fill(random.Random(1), [template], "int"), queries.system(areas=areas))
        return self.kinds(files, node)

    def kinds(self, files: list[object], node: str) -> set[str]:
        plan = json.loads(self.succeed(EPLC, "plan", *files, "--place", "first", "-o", "-").stdout)
        return {operator["kind"] for operator in plan["chosen"]["operators"] if operator["node"] == node}

    def agree(self, files: list[object], *arguments: object, placed: tuple[object, ...] = ()) -> str:
        alone = self.succeed(EPLC, "run", files[0], *arguments)
        fleet = self.succeed(EPLC, "run", *files, *arguments, *placed, "--stats")
        self.assertTrue(alone.stdout)
        self.assertEqual(queries.by_output(fleet.stdout), queries.by_output(alone.stdout))
        return fleet.stderr


class Placement(Fleet):
    def test_work_for_one_key_runs_on_the_device(self) -> None:
        for template in queries.PER_DEVICE:
            with self.subTest(template):
                self.assertEqual(self.kinds_on("cloud", template), {"sink"})

    def test_batches_are_folded_on_the_device(self) -> None:
        for template in queries.SPLIT:
            with self.subTest(template):
                self.assertIn("combine", self.kinds_on("sensor", template))

    def test_a_window_of_the_fleet_stays_whole(self) -> None:
        self.assertIn("window", self.kinds_on("cloud", "select id, avg(v) from S#length(10) group by id"))

    def test_a_watch_runs_the_step_counter_for_itself(self) -> None:
        system = queries.system()
        system["nodes"]["sensor"]["profile"] = "nrf52840"
        files = self.files(Path(STEPS).read_text(), {**system, "per_device": True})
        self.assertLessEqual({"match", "aggregate"}, self.kinds(files, "sensor"))

    def test_an_area_is_grouped_on_its_gateway(self) -> None:
        by_zone = "select zone, avg(v) from S#time(5 sec) group by zone"
        self.assertIn("aggregate", self.kinds_on("gateway", by_zone, areas=True))
        self.assertIn("aggregate", self.kinds_on("cloud", by_zone))


class Simulation(Fleet):
    def test_rows_and_their_order_are_those_of_one_node(self) -> None:
        dice = random.Random(4)
        templates = [queries.PER_DEVICE[n] for n in (3, 9, 18, 21)] + [queries.SPLIT[n] for n in (1, 7, 8)]
        files = self.files(queries.fill(dice, templates, "string"), queries.system(areas=True))
        log = self.write("log.jsonl", queries.events(dice, "string"))
        self.agree(files, "--input", log, "--drain", placed=("--place", "first"))
        self.agree(files, "--input", log, placed=("--place", "first", "--faults", "drop=0.2,reorder=0.1,kill=9"))

    def test_a_silent_device_does_not_stall_a_result(self) -> None:
        system = queries.system(gateways=2)
        system["nodes"]["sensor"]["count"] = 4
        system["nodes"]["gateway"]["deadline"] = "3 s"
        log = self.log([reading(1000 * second, device, 10 if device == 0 else 20)
                        for second in range(1, 41) for device in range(4)])
        run = self.succeed(EPLC, "run", *self.files(MEAN, system), "--input", log, "--place", "first",
                           "--silent", "0@12000..28000")
        self.assertEqual([(row["time"], row["event"]["mean"], row.get("coverage")) for row in rows(run.stdout)],
                         [(10000, 17.5, None), (20000, 20, {"heard": 3, "of": 4}), (30000, 17.5, None),
                          (40000, 17.5, None)])
        self.assertRegex(run.stderr, "node gateway: 1 row was lost")

    def test_input_that_the_system_cannot_have_is_refused(self) -> None:
        system = queries.system(areas=True)
        files = self.files(SCHEMA + "select v from S;", system)
        crowd = self.log([reading(1, device, 0) for device in range(queries.DEVICES + 1)])
        self.refuse("raise the 'count' of 'sensor'", EPLC, "run", *files, "--input", crowd)
        moves = self.log([reading(1, 1, 0, "a"), reading(2, 2, 0, "b"), reading(3, 1, 0, "b")])
        self.refuse("leave out 'areas' if devices move", EPLC, "run", *files, "--input", moves)

    def test_a_program_for_one_device_runs_for_each(self) -> None:
        query = ("create schema S(v double); create variable double last_mean = 0;"
                 "insert into Mean select avg(v) as mean from S#length(3);"
                 "on Mean set last_mean = mean;"
                 "select count(*) as n, last_mean from Mean(mean > 3)#time_batch(4 sec);")
        dice = random.Random(2)
        log = [reading(300 * step, dice.choice(["x", 7]), dice.randrange(10)) for step in range(100)]
        files = self.files(query, {**queries.system(), "per_device": True})
        results = rows(self.succeed(EPLC, "run", *files, "--input", self.log(log), "--place", "first").stdout)
        for device in ("x", 7):
            own = [line if line["event"]["id"] == device else {"time": line["time"]} for line in log]
            alone = rows(self.succeed(EPLC, "run", files[0], "--input", self.log(own)).stdout)
            self.assertTrue(alone)
            self.assertEqual([row for row in results if row["event"]["id"] == device],
                             [{**row, "event": {**row["event"], "id": device}} for row in alone])

    def test_a_device_sends_on_two_links(self) -> None:
        system = queries.system(gateways=1)
        system["links"] = [{"from": "sensor", "to": "gateway", "type": "wifi"},
                           {"from": "sensor", "to": "cloud", "type": "lte"}]
        system["outputs"]["near"] = {"to": "gateway"}
        files = self.files(MEAN + "@name('near') select id from S(v > 5);", system)
        log = self.log([reading(700 * step, step % 5, step % 9) for step in range(100)])
        stats = self.agree(files, "--input", log)
        self.assertEqual(re.findall(r"sensor -> (\w+)", stats), ["gateway", "cloud"])

    def test_the_example_of_zones(self) -> None:
        log = self.write("log.jsonl", self.succeed(sys.executable, ZONES / "readings.py", 56).stdout)
        stats = self.agree([ZONES / "zones.epl", "--system", ZONES / "system.json"], "--input", log)
        self.assertIn("outdoor: 600 of 600 devices ran", stats)


if __name__ == "__main__":
    unittest.main()

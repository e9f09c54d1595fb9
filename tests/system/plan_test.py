"""`eplc plan` and `eplc diff`: the report and its schema, exit statuses, and lock files."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import jsonschema

EPLC = os.environ["EPLC"]
EXAMPLES = Path("examples").resolve()
SCHEMA = json.loads(Path("docs/plan.schema.json").read_text())

QUERIES = """create schema A(x int, y int);
@name('peak') select max(x) as peak from A#length_batch(100);
insert into Mean select avg(y) as mean from A#length_batch(100);
@name('trend') select max(mean) as top from Mean#length(10);
"""


def system(rate: str = "50 Hz", **watch: str) -> dict[str, Any]:
    return {"nodes": {"watch": {"profile": "nrf52840", "battery": "130 mAh", **watch}, "cloud": {"profile": "server"}},
            "links": [{"from": "watch", "to": "cloud", "type": "ble"}],
            "sources": {"*": {"at": "watch", "rate": rate}},
            "pins": {"trend": "cloud"},
            "outputs": {"*": {"to": "cloud", "max_latency": "60 s"}}}


def closed(schema: Any) -> Any:
    """The schema lets later versions add members; with this one, a member that it does not describe is an error."""
    if not isinstance(schema, dict):
        return schema
    copy = {key: closed(value) for key, value in schema.items()}
    if "properties" in copy and "$ref" not in copy and "mean" not in copy["properties"]:
        copy.setdefault("additionalProperties", False)
    return copy


class PlanTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.prepare()

    def prepare(self, queries: str = QUERIES, devices: dict[str, Any] | None = None) -> None:
        (self.folder / "q.epl").write_text(queries)
        (self.folder / "s.json").write_text(json.dumps(devices or system()))

    def eplc(self, *words: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        result = subprocess.run([EPLC, *map(str, words)], cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def plan(self, *options: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.eplc("plan", "q.epl", "--system", "s.json", *options, status=status)

    def report(self, *options: str) -> Any:
        return json.loads(self.plan("-o", "-", *options).stdout)

    def difference(self, *options: str) -> Any:
        """Between the lock `old` and the one that planning with those options leads to."""
        (self.folder / "new").unlink(missing_ok=True)
        self.plan("--lock", "new", *options)
        return json.loads(self.eplc("diff", "old", "new", "--json").stdout)

    def test_reports_follow_the_schema_and_are_the_same_every_time(self) -> None:
        falls = ["plan", EXAMPLES / "falls/monitor.epl", "--system", EXAMPLES / "falls/system.json", "-o", "-"]
        text = self.eplc(*falls).stdout
        self.assertEqual(text, self.eplc(*falls).stdout)
        for report in (json.loads(text), self.report("--why-not", "peak@cloud", "--objective", "money")):
            jsonschema.validate(report, closed(SCHEMA))

    def test_all_lists_every_graph_and_nothing_better_than_the_plan(self) -> None:
        report = self.report("--all")
        others = report["alternatives"]
        self.assertTrue(report["search"]["exhaustive"])
        self.assertEqual(report["search"]["candidates"], len(others) + 1)
        self.assertEqual(report["search"]["feasible"], sum(other["feasible"] for other in others) + 1)
        self.assertLessEqual({"all", "none"}, {other["rewrites"] for other in others})
        self.assertTrue(all(other["rejected"] for other in others))
        power = [plan["nodes"]["watch"]["power_mw"]["mean"] for plan in [report["chosen"], *others] if plan["feasible"]]
        self.assertEqual(power[0], min(power))

    def test_a_shared_window_is_placed_once(self) -> None:
        self.prepare(QUERIES + "@name('low') select max(x) as peak from A#length_batch(100) having max(x) < 5;")
        self.assertEqual(sum(op["kind"] == "aggregate" for op in self.report()["chosen"]["operators"]), 3)

    def test_exit_statuses(self) -> None:
        self.assertIn("more from batteries", self.plan("--why-not", "peak@cloud").stdout)
        self.assertIn("did you mean 'peak'?", self.plan("--why-not", "peek@cloud", status=2).stderr)
        self.plan("--objective", "speed", status=2)
        self.prepare(devices=system(min_life="90 years"))
        self.assertIn('smallest change that fits: set "min_life" of watch', self.plan(status=3).stderr)

    def test_a_lock_keeps_its_plan_until_a_new_one_is_asked_for(self) -> None:
        raw = self.report("--lock", "old", "--place", "last")["chosen"]["layout"]
        self.assertNotEqual(raw, self.report()["chosen"]["layout"])
        text = (self.folder / "old").read_text()
        self.prepare(devices=system("80 Hz"))
        self.assertEqual(raw, self.report("--lock", "old")["chosen"]["layout"])
        self.assertEqual(text, (self.folder / "old").read_text())

        self.prepare()
        best_h = self.report()["chosen"]["nodes"]["watch"]["battery_h"]["mean"]
        self.prepare(devices=system(min_life=f"{best_h * 0.999} h"))
        self.assertIn("--replan", self.plan("--lock", "old", status=3).stderr)
        self.assertIn("peak: aggregate from cloud to watch", self.plan("--lock", "old", "--replan").stderr)
        self.assertNotEqual(raw, self.report("--lock", "old")["chosen"]["layout"])

    def test_diff_names_what_to_flash_and_what_resets(self) -> None:
        self.plan("--lock", "old")
        self.prepare("// A comment moves every line.\n" + QUERIES)
        self.assertEqual({node["program"] for node in self.difference()["nodes"].values()}, {"keep"})

        self.prepare(QUERIES.replace("#length(10)", "#length(20)"))
        difference = self.difference()
        self.assertEqual(difference["nodes"]["watch"]["program"], "keep")
        self.assertEqual(difference["nodes"]["cloud"],
                         {"program": "flash", "resets": ["trend"], "keeps": [], "drops": []})
        self.assertEqual(difference["links"], [])

        self.prepare(QUERIES.replace("max(x)", "min(x)"))
        difference = self.difference()
        self.assertEqual(difference["nodes"]["watch"],
                         {"program": "flash", "resets": ["peak"], "keeps": ["Mean"], "drops": []})
        self.assertEqual(difference["links"], ["watch -> cloud (ble)"])

    def test_compile_keeps_the_plan_of_its_folder(self) -> None:
        # An ESP32 gets sources only, so nothing is built.
        devices = system()
        devices["nodes"] = {"watch": {"profile": "esp32", "battery": "130 mAh"}, "cloud": {"profile": "esp32"}}
        self.prepare(devices=devices)

        def layout(folder: str, *options: str) -> str:
            self.eplc("compile", "q.epl", "--system", "s.json", "-o", folder, *options)
            return str(json.loads((self.folder / folder / "plan.json").read_text())["chosen"]["layout"])

        raw = layout("v1", "--place", "last")
        self.assertEqual(raw, layout("v1"))
        self.assertNotEqual(raw, layout("v2", "--lock", "v1/plan.lock", "--replan"))
        self.assertIn("Flash cloud, watch.", self.eplc("diff", "v1", "v2").stdout)
        self.assertEqual(raw, layout("v1"))
        self.assertNotEqual(raw, layout("v1", "--replan"))

    def test_a_file_that_is_no_lock_is_refused_and_left_alone(self) -> None:
        before = (self.folder / "s.json").read_text()
        self.assertIn("s.json:1:1: error: this is no lock file", self.plan("--lock", "s.json", status=1).stderr)
        self.plan("--lock", "s.json", "--replan", status=1)
        self.assertEqual(before, (self.folder / "s.json").read_text())
        (self.folder / "later").write_text('{"lock_format": 2}')
        self.assertIn("upgrade eplc", self.eplc("diff", "later", "later", status=1).stderr)


if __name__ == "__main__":
    unittest.main()

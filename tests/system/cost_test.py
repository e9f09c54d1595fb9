"""Prices against PATH2iot and against emulated runs, `eplc calibrate`, plan.html, and the examples that show them."""

import json
import re
import shutil
import sys
import unittest
from pathlib import Path
from typing import Any

from workbench import EPLC, STEPS, WRIST, Workbench, call

PAPER = Path("examples/path2iot").resolve()
PAPER_QUERY = [PAPER / "steps.epl", "--host", PAPER / "pedometer.h", "-D", "THR=1.3"]
FALLS = Path("examples/falls").resolve()
ECG = Path("examples/ecg").resolve()


class Planning(Workbench):
    def plan(self, *arguments: object) -> Any:
        return json.loads(self.succeed(EPLC, "plan", *arguments, "-o", "-").stdout)

    def made(self, script: Path, seed: int = 1) -> Path:
        return self.write(f"{script.stem}{seed}.csv", self.succeed(sys.executable, script, seed).stdout)

    def watch_and(self, profile: str, **watch: str) -> Path:
        return self.write("system.json", json.dumps({
            "nodes": {"watch": {"profile": "nrf52840", "battery": "100 mAh", **watch}, "hub": {"profile": profile}},
            "links": [{"from": "watch", "to": "hub", "type": "ble"}],
            "sources": {"*": {"at": "watch", "rate": "10 Hz"}},
            "outputs": {"*": {"to": "hub", "max_latency": "60 s"}}}))


class Paper(Planning):
    def test_its_eight_watch_programs(self) -> None:
        plan = self.plan(*PAPER_QUERY, "--system", PAPER / "paper.json", "--all")
        self.assertAlmostEqual(plan["chosen"]["nodes"]["watch"]["power_mw"]["mean"], 5.87, delta=0.02)
        powers = [each["nodes"]["watch"]["power_mw"]["mean"] for each in plan["alternatives"]]
        for printed in (26.62, 26.71, 27.05, 27.08, 10.51, 10.60, 5.91):
            self.assertLess(min(abs(power - printed) for power in powers), 0.02, printed)

    def test_the_same_watch_with_all_of_eplc(self) -> None:
        watch = self.plan(*PAPER_QUERY, "--system", PAPER / "system.json")["chosen"]["nodes"]["watch"]
        self.assertLess(watch["power_mw"]["mean"], 3.6)
        self.assertAlmostEqual(sum(watch["parts_mw"].values()), watch["power_mw"]["mean"], places=4)
        self.assertGreater(min(watch["parts_mw"].values()), 0)
        self.assertGreater(watch["parts_mw"]["compute"], 0.09 + 0.34, "no less than the paper's filter and squares")

    def test_its_measurements_give_its_figures(self) -> None:
        fitted = self.folder / "fitted.json"
        said = self.succeed(EPLC, "calibrate", PAPER / "power.csv", "--profile", "pebble", "-o", fitted).stdout
        self.assertRegex(said, r"Not determined.*\n.*byte .*no column bytes_per_s")
        system = (PAPER / "system.json").read_text().replace('"pebble"', '"fitted.json"')
        figures = self.plan(*PAPER_QUERY, "--system", self.write("system.json", system))["profiles"]["watch"]["figures"]
        for name, printed in {"idle_mw": 1.78, "ble_frame_mj": 5.06, "ble_tail_mw": 12.12, "ble_tail_s": 10}.items():
            self.assertTrue(figures[name]["low"] < printed < figures[name]["high"], figures[name])
            self.assertIn("power.csv", figures[name]["source"])

    def test_faults_of_measurements(self) -> None:
        for text, reason in [("power,events_per_s\n1,2\n", "1:1: error: no header names a column of power"),
                             ("power_mw,event_per_s\n1,2\n", "did you mean 'events_per_s'"),
                             ("power_mw;events/s\n1,5;2\n-1;3\n", "3:1: error: a measurement must be from 0"),
                             ("power_mw,events_per_s\n1,2\n", "two rows")]:
            self.refuse(reason, EPLC, "calibrate", self.write("log.csv", text), "--profile", "pebble")


class Samples(Planning):
    def test_predictions_hold_on_another_recording(self) -> None:
        job = [FALLS / "monitor.epl", "--system", self.watch_and("server"), "--place", "last", "--no-optimize"]
        chosen = self.plan(*job, "--sample", f"Accel={self.made(FALLS / 'day.py')}")["chosen"]
        self.assertEqual(chosen["operators"][0]["basis"], "measured")
        self.assertAlmostEqual(chosen["operators"][0]["rows_per_s"], 50)
        other = self.made(FALLS / "day.py", 2)
        stats = self.succeed(EPLC, "run", *job, "--input", f"Accel={other}", "--emulate", "--stats").stderr
        found = re.search(r"(\d+) B of static RAM.* ([\d.]+) instructions(?s:.*) (\d+) B in", stats)
        assert found, stats
        ram, instructions, sent = map(float, found.groups())
        seconds = (len(other.read_text().splitlines()) - 1) / 50
        self.assertGreaterEqual(chosen["nodes"]["watch"]["ram_bytes"], ram)
        self.assertAlmostEqual(chosen["nodes"]["watch"]["instructions_per_event"] / instructions, 1, delta=0.1)
        self.assertAlmostEqual(chosen["links"][0]["bytes_per_s"] * seconds / sent, 1, delta=0.1)

    def test_only_what_was_sampled_is_measured_and_no_sink_is_called(self) -> None:
        self.write("store.h", '#include <cstdio>\ninline void store(int v) { std::fprintf(stderr, "stored %d", v); }')
        query = self.write("q.epl", "create schema A(ts long, v int); create schema B(ts long, v int);\n"
                                    "select store(v) from A(v > 7);\nselect v from B(v > 7);")
        sample = self.write("a.csv", "ts,v\n" + "".join(f"{n * 250},{n % 10}\n" for n in range(400)))
        result = self.succeed(EPLC, "plan", query, "--host", self.folder / "store.h", "--system", self.servers(),
                              "--no-optimize", "--sample", f"A={sample}", "-o", "-")
        self.assertNotIn("stored", result.stderr)
        filters = [each for each in json.loads(result.stdout)["chosen"]["operators"] if each["kind"] == "filter"]
        self.assertEqual([(each["basis"], each["rows_per_s"]) for each in filters],
                         [("measured", 0.8), ("assumed", 0.5)])

    def test_no_value_of_a_sample_reaches_a_generated_file(self) -> None:
        query = self.write("q.epl", "create schema S(ts long, name string, pin int);"
                                    "select name, max(pin) from S group by name;")
        sample = self.write("s.csv", "ts,name,pin\n" + "".join(f"{n * 250},Quixotic,918273645\n" for n in range(400)))
        self.succeed(EPLC, "compile", query, "--system", self.servers(), "--place", "last", "--sample", f"S={sample}",
                     "-o", self.folder / "out")
        self.assertIn('"measured"', (self.folder / "out/plan.json").read_text())
        files = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        self.assertEqual([path for path in files if re.search(b"Quixotic|918273645", path.read_bytes())], [])

    def test_a_sample_that_gives_no_rate(self) -> None:
        job = [EPLC, "plan", STEPS, "--system", WRIST, "--sample"]
        self.refuse("gives no rate", *job, f"Accel={self.write('one.csv', 'ts,x,y,z')}")
        self.assertEqual(call(*job, "Accel=-").returncode, 2)

    def test_an_image_that_is_too_large_is_planned_again(self) -> None:
        query = self.write("q.epl", "create schema S(ts long, v double);\n"
                                    "select v from S(Math.tan(v) + Math.pow(v, 0.3) = 1);")
        job = [query, "--system", self.watch_and("esp32", flash="16 KiB"), "--place", "first"]
        self.assertEqual(self.plan(*job)["chosen"]["operators"][1]["node"], "watch")
        said = self.succeed(EPLC, "compile", *job, "-o", self.folder / "out").stderr
        self.assertRegex(said, "planning again.*watch.*flash")
        self.assertLessEqual(int(re.findall(r"(\d+) B of flash", said)[-1]), 16 * 1024)
        compiled = json.loads((self.folder / "out/plan.json").read_text())
        self.assertEqual(compiled["chosen"]["operators"][1]["node"], "hub")


class Examples(Planning):
    def results(self, query: Path, events: str) -> list[dict[str, Any]]:
        lines = self.succeed(EPLC, "run", query, "--system", query.parent / "system.json", "--input", events).stdout
        return [json.loads(line)["event"] for line in lines.splitlines()]

    def test_falls(self) -> None:
        results = self.results(FALLS / "monitor.epl", f"Accel={self.made(FALLS / 'day.py')}")
        self.assertEqual(sum(each.get("steps", 0) for each in results), 648)
        self.assertEqual([round(each["g"], 1) for each in results if "g" in each], [3.5])

    def test_ecg(self) -> None:
        results = self.results(ECG / "patch.epl", f"Ecg={self.made(ECG / 'heart.py')}")
        self.assertEqual([round(each["bpm"]) for each in results if "bpm" in each], [72, 72, 72, 69, 72])
        self.assertEqual([each["last_beat"] // 1000 for each in results if "last_beat" in each], [199])


class Page(Planning):
    def page(self, statements: str) -> str:
        query = self.write("<i>&.epl", "create schema S(ts long, v int);\r\n" + statements)
        self.succeed(EPLC, "plan", query, "--system", self.watch_and("server"), "-o", self.folder / "plan.html")
        return (self.folder / "plan.html").read_text()

    def assert_operators_lead_to_lines(self, page: str, at_least: int) -> None:
        targets = re.findall(r"""href=['"]#([^'"]+)""", page)
        self.assertGreaterEqual(len(targets), at_least)
        self.assertLessEqual(set(targets), set(re.findall(r"""\bid=['"]?([\w-]+)""", page)))

    def test_a_large_graph(self) -> None:
        page = self.page("".join(f"select v + {n} from S(v > {n});\n" for n in range(40)))
        self.assert_operators_lead_to_lines(page, 120)

    @unittest.skipUnless(shutil.which("chromium"), "needs Chromium")
    def test_what_a_browser_makes_of_it(self) -> None:
        self.page("@name('<img src=x>') select v from S(v > 1); // </code><script>document.write(1)</script>")
        dom = self.succeed("chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom",
                           f"--user-data-dir={self.folder / 'browser'}", (self.folder / "plan.html").as_uri()).stdout
        self.assertEqual(re.findall(r"<section id=\"(\w+)", dom),
                         "graph battery energy pareto resources rejected notes queries figures".split())
        self.assert_operators_lead_to_lines(dom, 3)
        self.assertIn("&lt;script&gt;document.write", dom)
        self.assertNotRegex(dom, r"<(script|img|link|iframe)|https?:")


if __name__ == "__main__":
    unittest.main()

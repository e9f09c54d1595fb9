"""The commands that run on one machine, as a user calls them."""

import json
import os
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
EPLC = Path(os.environ.get("EPLC", ROOT / "build/bin/eplc")).resolve()

SUMS = "create schema S(ts long, v int);\n@name('sums') select sum(v) as total from S#time_batch(10 sec);\n"
ECHO = "create schema S(ts long, v int);\nselect v from S;\n"
ROWS = "ts,v\n1000,1\n2000,2\n12000,4\n"


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = dict(os.environ)
        self.write({"sums.epl": SUMS, "echo.epl": ECHO, "in.csv": ROWS})

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).write_text(text, encoding="utf-8")

    def eplc(self, line: str, status: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
        done = subprocess.run([str(EPLC), *line.split()], cwd=self.folder, env=self.environment, input=stdin,
                              capture_output=True, encoding="utf-8", timeout=300)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def rows(self, line: str) -> list[tuple[Any, ...]]:
        """The time and the values of each result."""
        results = map(json.loads, self.eplc(line).stdout.splitlines())
        return [(result["time"], *result["event"].values()) for result in results]


class Usage(InFolder):
    def test_wrong_usage_is_status_2(self) -> None:
        for line, complaint in {
            "": "name a command",
            "rnu": "did you mean 'run'",
            "run": "FILE is missing",
            "run echo.epl in.csv": "put --input before it",
            "compile echo.epl --sytsem s.json": "did you mean '--system'",
            "run echo.epl": "there is no input",
            "run echo.epl --input S=in.csv --frobnicate": "--frobnicate",
            "run echo.epl --input S=in.csv --format xml": "jsonl or csv",
            "run echo.epl --input S=in.csv --time ts:fortnight": "not a unit",
            "run echo.epl --input S=in.csv --lateness soon": "not a duration",
            "run echo.epl --input S=in.csv --batch-size 0": "from 1 up",
            "run echo.epl --input S=in.csv --output nothing": "they have 'out1'",
            "run echo.epl --input S=in.csv --emulate": "--system",
            "check echo.epl -D THR": "NAME=VALUE",
            "plan echo.epl --system s.json --place best": "random:SEED",
            "plan echo.epl --system in.csv -o ./in.csv": "would replace the input",
            "run echo.epl --input S=in.csv --threads 0": "from 1 up",
        }.items():
            with self.subTest(line):
                done = self.eplc(line, status=2)
                self.assertIn(complaint, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_faults_of_files_are_status_1(self) -> None:
        self.write({"bad.epl": "create schema S(v int);\nselect w from S;"})
        self.assertIn("bad.epl:2:8: error:", self.eplc("check bad.epl", status=1).stderr)
        self.eplc("check bad.epl --syntax-only")
        self.assertIn("cannot read 'none.epl'", self.eplc("check none.epl", status=1).stderr)
        self.assertIn("cannot read 'none.csv'", self.eplc("run echo.epl --input S=none.csv", status=1).stderr)
        self.assertIn("they have 'S'", self.eplc("run echo.epl --input T=in.csv", status=1).stderr)

    def test_a_full_disk_is_status_1(self) -> None:
        with open("/dev/full", "w") as full:
            for line in ("check none.epl", "check echo.epl --print-graph"):
                done = subprocess.run([str(EPLC), *line.split()], cwd=self.folder, stdout=full, stderr=full)
                self.assertEqual(done.returncode, 1, line)

    def test_graph_and_code_can_be_printed(self) -> None:
        self.assertIn("batch period 10000", self.eplc("check sums.epl --print-graph").stdout)
        self.assertIn("// sums.epl:2", self.eplc("run sums.epl --print-code").stdout)


class Replay(InFolder):
    def test_the_clock_starts_and_stops(self) -> None:
        done = self.eplc("run sums.epl --input S=in.csv")
        self.assertEqual(done.stdout, '{"stream":"sums","time":11000,"event":{"total":3}}\n')
        self.assertRegex(done.stderr, r"note: .*sums\.epl:2 still open")
        self.assertEqual(self.rows("run sums.epl --input S=in.csv --drain"), [(11000, 3), (21000, 4)])
        self.assertIn("before the start", self.eplc("run sums.epl --input S=in.csv --start 1500", status=1).stderr)

    def test_a_late_row_stops_the_run_unless_it_is_admitted(self) -> None:
        self.write({"late.csv": "ts,v\n1000,1\n4000,2\n2000,3\n"})
        done = self.eplc("run echo.epl --input S=late.csv --format csv", status=1)
        self.assertEqual(done.stdout, "v\n1\n2\n")
        self.assertRegex(done.stderr, r"(?s)^late\.csv:4:1: error: .*--lateness 2000")
        self.assertEqual(self.rows("run echo.epl --input S=late.csv --lateness 2s"), [(1000, 1), (2000, 3), (4000, 2)])

    def test_inputs_are_merged_and_an_output_is_chosen(self) -> None:
        self.write({"two.epl": ECHO + "create schema T(w int); select w from T;", "t.jsonl": '{"time":1500,"w":9}'})
        line = "run two.epl --input S=in.csv --input T=t.jsonl"
        self.assertEqual(self.rows(line), [(1000, 1), (1500, 9), (2000, 2), (12000, 4)])
        self.assertIn("--output", self.eplc(line + " --format csv", status=2).stderr)
        self.assertEqual(self.eplc(line + " --format csv --output out2").stdout, "w\n9\n")

    def test_a_pipe_is_answered_line_by_line(self) -> None:
        command = [str(EPLC), "run", "echo.epl", "--input", "S=-"]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            for text, value in [(b"ts,v\n1,7\n", 7), (b"2,8\n", 8)]:
                process.stdin.write(text)
                process.stdin.flush()
                self.assertEqual(json.loads(process.stdout.readline())["event"], {"v": value})
        self.assertEqual(process.returncode, 0)

    def test_a_key_that_no_row_has_is_reported(self) -> None:
        self.assertIn("has the key 'v'", self.eplc("run echo.epl --input S=-", stdin='{"ts":1,"value":2}').stderr)
        self.assertEqual(self.eplc("run echo.epl --input S=-", stdin='{"ts":1}\n{"ts":2,"V":2}').stderr, "")

    def test_losses_are_reported(self) -> None:
        self.write({"mod.epl": "create schema S(v int); select 8 % (v - 2) as r from S;"})
        self.assertIn("1 row was lost: an integer was divided", self.eplc("run mod.epl --input S=in.csv").stderr)

    def test_a_runaway_cascade_is_an_error(self) -> None:
        self.write({"loop.epl": "create schema S(v int); insert into S select v from S; select v from S(v < 0);"})
        self.assertIn("keep inserting", self.eplc("run loop.epl --input S=in.csv", status=1).stderr)

    def test_bench_counts_one_pass(self) -> None:
        figures = json.loads(self.eplc("bench sums.epl --input S=in.csv --json").stdout)
        self.assertEqual((figures["events"], figures["results"]), (3, 1))
        self.assertGreater(figures["events_per_cpu_s"], 0)


class Cache(InFolder):
    LINE = "run echo.epl --input S=in.csv"
    EXPECTED = [(1000, 1), (2000, 2), (12000, 4)]

    def setUp(self) -> None:
        super().setUp()
        self.environment["XDG_CACHE_HOME"] = str(self.folder)
        self.cache = self.folder / "eplc"

    def test_it_is_private_shared_by_parallel_runs_and_survives_damage(self) -> None:
        with ThreadPoolExecutor() as pool:
            self.assertEqual(list(pool.map(self.rows, [self.LINE] * 3)), [self.EXPECTED] * 3)
        self.assertEqual(self.cache.stat().st_mode & 0o777, 0o700)
        (library,) = self.cache.glob("*.so")
        compiled = library.stat().st_mtime_ns
        self.rows(self.LINE)
        self.assertEqual(library.stat().st_mtime_ns, compiled)
        library.write_bytes(library.read_bytes()[:500])
        self.assertEqual(self.rows(self.LINE), self.EXPECTED)

    def test_a_folder_that_others_may_write_to_is_not_used(self) -> None:
        self.cache.mkdir()
        self.cache.chmod(0o777)
        self.assertEqual(self.rows(self.LINE), self.EXPECTED)
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_it_sees_a_change_to_a_header_that_a_host_header_includes(self) -> None:
        self.write({"scale.epl": "create schema S(v int); select scale(v) as v from S(v = 1);",
                    "host.h": '#include "factor.h"\ninline int scale(int v) { return v * kFactor; }'})
        for factor in (2, 3):
            self.write({"factor.h": f"constexpr int kFactor = {factor};"})
            self.assertEqual(self.rows("run scale.epl --host host.h --input S=in.csv"), [(1000, factor)])


class HostCode(InFolder):
    def test_the_papers_step_counter(self) -> None:
        self.folder = ROOT / "examples/path2iot"
        done = self.eplc("run steps.epl --host pedometer.h -D THR=1.3 --drain")
        # Two steps a second, but for five seconds of each minute.
        self.assertEqual([line for line in done.stderr.splitlines() if "step_sum" in line],
                         ["time_series step_sum=220"] * 30)

    def test_a_source_gives_nested_events(self) -> None:
        self.write({"trips.epl": "insert into Trips select trips('x', 2) from TripSource; select * from Trips;",
                    "trips.h": """
            #include <optional>
            #include <string>
            #include <vector>
            struct Point { float x; bool fixed; };
            struct Trip { long ts; std::string who; std::optional<int> fare; std::vector<Point> path; char code[2]; };
            inline std::vector<Trip> trips(const std::string& who, double scale) {
              return {{5, who, 3, {{float(0.1 * scale), true}}, {'a', 'b'}}, {6, "\\"", {}, {}, ""}};
            }"""})
        self.assertEqual(self.rows("run trips.epl --host trips.h"),
                         [(5, 5, "x", 3, [{"x": 0.2, "fixed": True}], "ab"), (6, 6, '"', None, [], "")])

    def test_an_argument_that_its_parameter_cannot_hold_drops_that_row_alone(self) -> None:
        self.write({"half.h": "inline int half(unsigned v) { return v / 2; }",
                    "half.epl": "create schema S(v int); select half(v - 2) from S;"})
        self.assertEqual(self.rows("run half.epl --host half.h --input S=in.csv"), [(2000, 0), (12000, 1)])

    def test_a_long_stays_off_a_microcontroller(self) -> None:
        self.write({"hour.h": "inline int hour(long ts) { return ts / 3600000 % 24; }",
                    "hour.epl": "create schema Accel(ts long); @name('steps') select hour(ts) from Accel;",
                    "wrist.json": (ROOT / "examples/steps/wrist.json").read_text()})
        plan = self.eplc("plan hour.epl --host hour.h --system wrist.json").stdout
        self.assertRegex(plan, "Kept off watch: .* calls 'hour', whose 'long' has 32 bits there")

    def test_errors_point_at_the_header(self) -> None:
        self.write({"broken.h": "\ninline int f() { return y; }", "unlinked.h": "int g(int);",
                    "g.epl": "create schema S(v int); select g(v) from S;"})
        self.assertRegex(self.eplc("check echo.epl --host broken.h", status=1).stderr, r"^broken\.h:2:25: error: ")
        self.assertIn("g(int)", self.eplc("run g.epl --host unlinked.h --input S=in.csv", status=1).stderr)


if __name__ == "__main__":
    unittest.main()

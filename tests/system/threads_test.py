"""Threads print what one thread prints, byte for byte, and a pipe or a terminal is served at once."""

import os
import pty
import random
import re
import select
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EPLC = Path(os.environ.get("EPLC", ROOT / "build/bin/eplc")).resolve()

SCHEMAS = """create schema A(ts long, k int, name string, v int);
    create schema B(ts long, k long, name string, v int);
"""
ROWS = 60_000
LANES = re.compile(rb"eplc: note: the queries ran in 3 lanes, by \w+\n")

BY_KEY = {
    "without time": "select name, sum(v) as total, 100 % v as rest from A group by name;",
    "with a count of results": """select ts, k, min(v) as low from A#time(1 sec) group by k;
        select name from A;
        select ts, k, sum(v) as total from B#time(20 msec) group by k;""",
    "with silent timers": """select ts, k, max(v) as peak from A#time(1 sec) group by k;
        select a.k as k, b.name as name from pattern [every a=A(v > 90) -> b=B(k = a.k) where timer:within(1 sec)];""",
}
BY_STATEMENT = """select k, sum(v) as total from A#time(50 msec) group by k;
    select name, 100 % v as rest from B#length_batch(7);
    select window(name) as names from A#time_batch(20 msec);
    select irstream k from B#length(3);"""
WHOLE = "select k, sum(v) as total from A#length(100) group by k;"


def rows(seed: int, jitter: int = 0) -> list[str]:
    """Times repeat in the first half only. Some cells are null, and some hold line breaks."""
    draw = random.Random(seed)
    lines = ["ts,k,name,v\n"]
    for i in range(ROWS):
        name = draw.choice(["{}", "ab{}", "device-{}", '"two\nlines {}"']).format(draw.randrange(30))
        stamp = (i // 3 if i < ROWS // 2 else i) + draw.randint(0, jitter)
        lines.append(f"{stamp},{draw.randrange(50) or ''},{name},{draw.randrange(100)}\n")
    return lines


class Threads(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        a = rows(1)
        files = {"a.csv": a, "b.csv": rows(2), "late.csv": rows(3, 40),
                 "bad.csv": [*a[:50_000], "50000,1,,x\n", *a[50_000:]], "back.csv": [*a[:40_000], *a[1:]],
                 "open.csv": [*a, '70000,1,"never,1\n', *["1,1,x,1\n"] * 60_000]}
        for name, lines in files.items():
            (cls.folder / name).write_text("".join(lines))

    def command(self, query: str, options: str) -> list[str]:
        (self.folder / "query.epl").write_text(SCHEMAS + query)
        return [str(EPLC), "run", str(self.folder / "query.epl"), *options.split()]

    def run_eplc(self, query: str, options: str) -> tuple[int, bytes, bytes]:
        done = subprocess.run(self.command(query, options), cwd=self.folder, capture_output=True, timeout=300)
        return done.returncode, done.stdout, done.stderr

    def same_on_threads(self, query: str, options: str, splits: bool, status: int = 0) -> bytes:
        """Returns what went to standard error."""
        expected = self.run_eplc(query, f"{options} --threads 1")
        self.assertEqual(expected[0], status, expected[2])
        self.assertGreater(expected[1].count(b"\n"), 10_000)
        self.assertTrue(self.run_eplc(query, f"{options} --threads 2") == expected)
        code, results, messages = self.run_eplc(query, f"{options} --threads 3 --split-after 3")
        self.assertEqual(bool(LANES.search(messages)), splits and status == 0)
        self.assertTrue((code, results, LANES.sub(b"", messages)) == expected, messages)
        return expected[2]

    def test_by_key(self) -> None:
        for name, query in BY_KEY.items():
            for options in ("--input A=a.csv", "--input A=late.csv --input B=b.csv --lateness 40"):
                with self.subTest(name, options=options):
                    self.same_on_threads(query, options, splits=True)

    def test_by_statement(self) -> None:
        messages = self.same_on_threads(BY_STATEMENT, "--input A=a.csv --input B=b.csv", splits=True)
        self.assertIn(b"rows were lost", messages)
        self.assertIn(b"still open", messages)
        self.same_on_threads(BY_STATEMENT, "--input A=a.csv --input B=b.csv --drain", splits=False)

    def test_a_window_that_all_keys_share_stays_whole(self) -> None:
        self.same_on_threads(WHOLE, "--input A=a.csv --format csv", splits=False)

    def test_one_event_may_cause_many_pages_of_results(self) -> None:
        (self.folder / "gap.jsonl").write_text('{"time":0}\n{"time":100000}\n')
        query = "\n".join(f"select {n} as n from pattern [every timer:interval({n} msec)];" for n in (1, 2, 3))
        expected = self.run_eplc(query, "--input gap.jsonl --threads 1")[1]
        self.assertEqual(expected.count(b"\n"), 183_333)
        for options in ("--threads 2", "--threads 3 --split-after 0"):
            self.assertTrue(self.run_eplc(query, f"--input gap.jsonl {options}")[1] == expected)

    def test_an_error_comes_after_the_same_results(self) -> None:
        errors = {"bad.csv": b"needs a number", "back.csv": b"goes back", "open.csv": b"never closed"}
        for file, message in errors.items():
            with self.subTest(file):
                options = f"--input B=b.csv --input A={file}"
                self.assertIn(message, self.same_on_threads(BY_KEY["without time"], options, splits=True, status=1))

    def test_a_full_disk_is_reported(self) -> None:
        with open("/dev/full", "wb") as full:
            done = subprocess.run(self.command(WHOLE, "--input A=a.csv --threads 2"), cwd=self.folder, stdout=full,
                                  stderr=subprocess.PIPE, timeout=300)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write the results", done.stderr)

    def test_a_quiet_pipe_gets_its_results_and_its_error_at_once(self) -> None:
        command = self.command(WHOLE, "--input A=- --threads 2")
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              bufsize=0) as process:
            assert process.stdin and process.stdout
            process.stdin.write(b"ts,k,name,v\n")
            for i in range(1, 20):
                process.stdin.write(b"%d,1,x,1\n" % i)
                self.assertTrue(select.select([process.stdout], [], [], 60)[0])
                self.assertIn(b'"total":%d}' % i, process.stdout.readline())
            process.stdin.write(b"20,x,x,1\n")
            self.assertEqual(process.wait(60), 1)

    def test_a_long_run_shows_progress_on_a_terminal_and_takes_it_away(self) -> None:
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        with subprocess.Popen(self.command(WHOLE, "--input A=-"), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                              stderr=its_end, bufsize=0, env={**os.environ, "TERM": "xterm"}) as process:
            assert process.stdin
            process.stdin.write(b"ts,k,name,v\n")
            shown, deadline = b"", time.monotonic() + 60
            while b"a second" not in shown and time.monotonic() < deadline:
                process.stdin.write(b"1,1,x,1\n")
                shown += os.read(terminal, 4096) if select.select([terminal], [], [], 0.1)[0] else b""
        os.close(its_end)
        self.assertRegex(shown + os.read(terminal, 4096), rb"eplc: \d+ rows, \d+ a second\x1b\[K\r\x1b\[K$")


if __name__ == "__main__":
    unittest.main()

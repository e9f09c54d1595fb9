"""The quick ways of running a query give exactly the rows of the plain way, on seeded events with awkward stretches."""

import json
import os
import random
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EPLC = Path(os.environ.get("EPLC", ROOT / "build/bin/eplc")).resolve()
SEED = int(os.environ.get("SEED", "1"))

FIELDS = "ts long, k int, big long, s string, v double, f float, n int"
EVENTS = 9000
ODDITIES = ["NaN", "Infinity", "-Infinity", "1e300", "-1e300", "1e-300", "-0.0", "4.9e-324", "1e18"]


def events(seed: int, start: int) -> str:
    """Stretches that each have their own keys, values, nulls and pace."""
    r = random.Random(seed)
    lines, time = ["ts,k,big,s,v,f,n"], start
    while len(lines) < EVENTS:
        keys, base = r.choice([1, 4, 4, 30, 30, 300]), r.choice([0] * 6 + [-20, 1000, 2**31 - 400])
        scale, digits = r.choice([1, 1, 100, 100, 1e6]), r.choice([0, 2, 17])
        nulls, null_keys, odd = r.choice([0, 0, 0, 0.1, 1]), r.choice([0] * 9 + [0.1]), r.choice([0] * 5 + [0.01])
        gaps = r.choice([[0, 0, 0, 1], [1], [0] * 200 + [3000], [0, 7]])
        for _ in range(r.randrange(50, 1200)):
            time += r.choice(gaps)
            key = r.randrange(keys)
            value = r.choice(ODDITIES) if r.random() < odd else round(r.uniform(-0.2, 1) * scale, digits)
            whole = r.choice([-2**31, 2**31 - 1]) if r.random() < odd else r.randrange(-50, 1000)
            cells = ["" if r.random() < null_keys else cell for cell in (base + key, key * 10**15, f"key {key}")]
            cells += ["" if r.random() < nulls else cell for cell in (value, round(r.uniform(-8, 64), digits), whole)]
            lines.append(",".join(map(str, [time, *cells])))
    return "\n".join(lines) + "\n"


ALL = "count(*) as a, count(s) as b, sum(n) as c, avg(v) as d, min(f) as e, max(v) as g, sum(f, n > 500) as h"

# Those that can take a batch a column at a time. `$` is the stream.
BY_COLUMNS = [
    "select ts, v * 2 as w, n from $(v > 0.5 or n < 100)",
    "select ts, avg(v) as a from $#length(100)",
    "select sum(f) as a, min(n) as b from $(k > 0)#length(300)",
    "select ts, k, sum(v) as a, max(f) as b from $#length(64) group by k",
    f"select ts, k, big, {ALL} from $#length(90) where n > 20 group by k, big having count(*) > 1",
    "select ts, s, stddev(f) as a, max(n) as b from $(n < 900)#time(80 msec) group by s",
    "select ts, sum(v) as a, min(v) as b from $#time(150 msec)",
    "select k, sum(v) as a, min(f) as b from $#length(50) group by k",
    "select count(*) as a, max(n) as b from $#length(7) where f > 0",
    f"select k, {ALL} from $#time_batch(400 msec) group by k",
    "select s, stddev(n) as a, sum(v) as b from $(n > 10)#length_batch(500) where f > 0 group by s",
    "select k % 3 as r, first(v) as a, last(n) as b from $#ext_timed_batch(ts, 300 msec) group by k % 3",
    "select k, sum(v) as a, first(v) as b, last(n) as c from $ group by k output snapshot every 700 events",
    "select ts, k, sum(v) as a, min(n) as b from $ [range 150 slide 50] group by k",
    "select big, avg(v) as a from $ [range 100 slide 100] where n > 100 group by big",
    "select sum(v) as a, count(*) as b from $ [range 100 msec slide 250 msec]",
    "select s, max(f) as a, count(v) as b from $#time(500 msec) group by s output snapshot every 200 msec",
    "select ts, k, avg(v) as a, min(n) as b from $#ext_timed(ts + n % 50, 90 msec) group by k",
    "create context C$ start @now end after 600 msec;"
    "context C$ select k, count(*) as a, avg(v) as b from $ group by k output snapshot when terminated",
]

SOME = ", ".join(str(n * n - 50) for n in range(20))
TEXTS = ", ".join(f"'key {n}'" for n in range(20))

# Pairs that mean the same. The second is spelled so that it takes the general way.
ALIKE = [
    ("select ts, k, sum(v) as x, first(s) as y from $#ext_timed(ts + n, 700 msec) group by k",
     "select ts, k, sum(v) as x, first(s) as y from $#ext_timed(ts + n, 700 msec)#length(99999) group by k"),
    ("select s, max(v) as x, window(n) as y from $#groupwin(s)#length(3) group by s",
     "select s, max(v) as x, window(n) as y from $#groupwin(s)#length(3)#keepall group by s"),
    ("select median(f) as x, first(n) as y from $#unique(big)",
     "select median(f) as x, first(n) as y from $#unique(big)#keepall"),
    ("select irstream ts, s from $#sort(20, s desc, k)", "select irstream ts, s from $#sort(20, s desc, k)#keepall"),
    ("select irstream ts, s from $#time_length_batch(30 msec, 40)",
     "select irstream ts, s from $#groupwin(ts * 0)#time_length_batch(30 msec, 40)"),
    ("select window(v).where(x => x > 0.5).average() as x from $#length(9)",
     "select avg(v, filter: v > 0.5) as x from $#length(9)"),
    (f"select n from $ where n in ({SOME}) or s not in ({TEXTS})",
     f"select n from $ where n + 0.0 in ({SOME}) or s || '' not in ({TEXTS})"),
    ("select a.ts as x, b.v as y from $(n > 500)#length(20) as a, $#unique(k) as b where a.k = b.k",
     "select irstream a.ts as x, b.v as y from $(n > 500)#length(20) as a, $#unique(k) as b where a.k = b.k"),
    ("select a.n as x, b.n as y from $(n > 900)#time(9 msec) as a full outer join $#length(3) as b on a.s = b.s",
     "select irstream a.n as x, b.n as y from $(n > 900)#time(9 msec) as a full outer join $#length(3) as b "
     "on a.s = b.s"),
    ("select a.n as x, b.n as y from $(n > 600)#length(70) as a, $(n < 400)#length(70) as b "
     "where b.v between a.v - 0.01 and a.v + 0.02",
     "select a.n as x, b.n as y from $(n > 600)#length(70) as a, $(n < 400)#length(70) as b "
     "where coalesce(b.v between a.v - 0.01 and a.v + 0.02, false)"),
    ("select (select window(w.f) from $#time(1 sec) as w where w.n + 5 > e.n and w.n - 5 <= e.n) as x from $ as e",
     "select (select window(w.f) from $#time(1 sec) as w where coalesce(w.n + 5 > e.n and w.n - 5 <= e.n, false)) "
     "as x from $ as e"),
    ("select a.s as x, b.ts as y from pattern "
     "[every a=$(n > 800) -> b=$(k = a.k, f > a.f) where timer:within(40 msec)]",
     "select a.s as x, b.ts as y from pattern "
     "[every a=$(n > 800) -[99999]> b=$(k = a.k, f > a.f) where timer:within(40 msec)]"),
]


class Programs(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, queries_by_stream: list[list[str]]) -> list[str]:
        """Each stream has its own stretch of time, so that its events come in long batches. Gives the arguments."""
        text, arguments = "", ["query.epl"]
        for n, queries in enumerate(queries_by_stream):
            text += f"create schema S{n}({FIELDS});\n" + "".join(f"{q.replace('$', f'S{n}')};\n" for q in queries)
            (self.folder / f"{n}.csv").write_text(events(1000 * SEED + n, 200_000 * n), encoding="utf-8")
            arguments += ["--input", f"S{n}={n}.csv"]
        (self.folder / "query.epl").write_text(text, encoding="utf-8")
        return [*arguments, "--time", "ts:ms", "--drain"]

    def run_eplc(self, *arguments: str) -> list[str]:
        done = subprocess.run([EPLC, "run", *arguments], cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()

    def assert_same(self, expected: list[str], actual: list[str]) -> None:
        for n, (wanted, given) in enumerate(zip(expected, actual)):
            self.assertEqual(wanted, given, f"row {n}")
        self.assertEqual(len(expected), len(actual))

    def check_batches(self, arguments: list[str], outputs: int) -> list[str]:
        plain = self.run_eplc(*arguments, "--batch-size", "1")
        self.assertEqual(len({line[:18].split(",")[0] for line in plain}), outputs)
        for mode in ("", "--batch-size 77", "--checkpoint-every 2500"):
            with self.subTest(mode=mode):
                self.assert_same(plain, self.run_eplc(*arguments, *mode.split()))
        return plain

    def test_a_batch_gives_the_rows_of_its_events(self) -> None:
        arguments = self.write([[query] for query in BY_COLUMNS])
        self.assertEqual("".join(self.run_eplc(*arguments, "--print-code")).count(".end_chunk();"), len(BY_COLUMNS) - 1)
        self.check_batches(arguments, len(BY_COLUMNS))

    def test_statements_that_share_a_stream_keep_their_order(self) -> None:
        queries = [BY_COLUMNS[n] for n in (3, 0, 9, 13, 7, 16, 5)]
        queries += ["select k, median(v) as a, max(n) as b from $#groupwin(k)#length(40) group by k"]
        arguments = self.write([queries])
        plain = self.check_batches(arguments, len(queries))
        unoptimized = self.run_eplc(*arguments, "--batch-size", "1", "--no-optimize")
        self.assert_same(sorted(plain), sorted(unoptimized))

    def test_a_switch_finds_the_statements_that_filter_by_equality(self) -> None:
        def rows(spelling: str) -> list[str]:
            tests = [f"k = {n % 7}" for n in range(9)] + [f"s = 'key {n}'" for n in (3, 10, 1, 2, 20, 0, 3, 5, 99)]
            return self.run_eplc(*self.write([[f"select n from $({spelling.format(test)})" for test in tests]]))
        self.assert_same(rows("coalesce({}, false)"), rows("{}"))

    def test_special_structures_give_the_rows_of_the_general_ones(self) -> None:
        arguments = self.write([list(pair) for pair in ALIKE])
        rows = defaultdict(list)
        for result in map(json.loads, self.run_eplc(*arguments, "--checkpoint-every", "1500")):
            if "kind" not in result:
                rows[result.pop("stream")].append(str(result))
        for n, (query, _) in enumerate(ALIKE):
            with self.subTest(query=query):
                self.assertGreater(len(rows[f"out{2 * n + 1}"]), 50)
                self.assert_same(rows[f"out{2 * n + 2}"], rows[f"out{2 * n + 1}"])


if __name__ == "__main__":
    unittest.main()

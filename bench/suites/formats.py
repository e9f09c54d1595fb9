"""Reading CSV and JSON Lines of several kinds, from files and a pipe, and printing both."""

import shlex
from collections.abc import Iterator

from harness import Bench, require

from suites.baseline import QUERIES, SCHEMA

MIXED = "create schema E(ts long, device string, temperature double, ratio double, ok boolean, note string);\n"

# For each shape of rows: how many there are for each million of the first, and a query that gives few results.
SHAPES = {
    "tasks": ("7 numbers", 1.0, SCHEMA + QUERIES["tumbling"].epl),
    "mixed": ("ISO times, strings, quotes, nulls, CR LF", 0.5, MIXED + "select * from E(ok and temperature > 39);"),
    "wide": ("60 columns, 4 read", 0.15, """create schema E(ts long, c7 double, c20 string, c42 int);
        select ts, c20, c7 from E(c42 < 100);"""),
}


def reading(bench: Bench, rows: int) -> Iterator[list[str | float]]:
    for shape, (title, scale, query) in SHAPES.items():
        rates, digests = [], set()
        for form in ("csv", "jsonl", "log", "shuffled"):
            file = bench.rows(shape, form, int(rows * scale))
            timing, digest = bench.time_run(query, "--input", file if form == "log" else f"E={file}", "--threads", 1)
            rates.append(file.stat().st_size / timing.cpu / 1e6)
            digests.add(digest)
        require(len(digests) == 1, f"the formats of '{shape}' give different results")
        yield [title, *rates, min(rates[1:3]) / rates[0]]


def other_ways(bench: Bench, rows: int) -> Iterator[list[str | float]]:
    schema = "create schema {}(ts long, k int, v double);\n"
    echo = schema.format("E") + "select ts, k, v from E;"
    file = bench.rows("keyed", "csv", rows, 1000)

    def rate(query: str, *options: str, count: int = rows) -> float:
        return count / bench.time_run(query, "--input", f"E={file}", "--threads", 1, *options)[0].cpu / 1e6

    yield ["every row printed as CSV", rate(echo, "--format", "csv")]
    yield ["every row printed as JSON Lines", rate(echo)]
    yield ["as CSV, sorted within `--lateness 1s`", rate(echo, "--format", "csv", "--lateness", "1s")]
    both = echo + schema.format("F") + "select ts, k, v from F;"
    other = f"F={bench.rows('keyed', 'csv', rows, 1000, seed=1)}"
    yield ["as JSON Lines, from two files merged by time", rate(both, "--input", other, count=2 * rows)]
    line = shlex.join([str(bench.eplc), "run", str(bench.write("echo.epl", echo)), "--input", "E=-", "--threads", "1"])
    piped = bench.time(["sh", "-c", f'cat "$0" | {line} --format csv', file], bench.folder / "results")
    yield ["as CSV, from a pipe, with the time of `cat`", rows / piped.cpu / 1e6]


def run(bench: Bench) -> None:
    rows = bench.pick(1000, 2_000_000, 4_000_000)
    bench.table("Reading on one thread: MB per CPU-second",
                ["Rows", "CSV", "JSON Lines", "Log", "Keys shuffled on each line", "JSON Lines or log to CSV"],
                reading(bench, rows))
    bench.table("Three columns of CSV on one thread", ["Way", "Million rows per CPU-second"], other_ways(bench, rows))

"""What a history costs without revisions, and what a revision costs as the history and the keys grow."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, require

SCHEMA = "create schema E(ts long, k int, v double);\n"
WORKS = {
    "time window, by key": "select k, avg(v) as mean from E#time(1 sec) group by k;",
    "last 100 rows of all keys": "select max(v) as peak from E#length(100);",
    "join": "select a.k as k, b.v as v from E(v > 900)#time(1 sec) a, E(v < 100)#time(1 sec) b where a.k = b.k;",
    "pattern": """select a.k as k, b.v as v from pattern [
        every a=E(v > 900) -> b=E(k = a.k, v < 100) where timer:within(1 sec)];""",
}


def write_log(bench: Bench, rows: int, keys: int, revisions: int) -> Path:
    """A row each millisecond. Then revisions of rows anywhere in it, each settled before the next."""
    dice = random.Random(1)

    def line(n: int, **more: str) -> str:
        event = {"k": dice.randrange(keys), "v": dice.randrange(1000)}
        return json.dumps({"stream": "E", "time": n, "id": n, "event": event, **more}) + "\n"

    lines = [line(n) for n in range(rows)]
    for count, n in enumerate(dice.sample(range(1, rows - 1), revisions)):
        lines += [[line(n, kind="replace"), line(n, kind="delete"), line(n, id=f"late{n}")][count % 3],
                  json.dumps({"time": rows - 1}) + "\n"]
    return bench.write(f"revised-{rows}-{keys}-{revisions}.jsonl", "".join(lines))


def revisions(bench: Bench, rows: int, count: int) -> Iterator[list[str | float]]:
    logs = [[write_log(bench, size, keys, n) for n in (0, count)] for size, keys in
            ((rows, 100), (10 * rows, 100), (rows, 1000))]
    for name in filter(bench.wants, WORKS):
        seconds = [[bench.time_run(SCHEMA + WORKS[name], "--input", log, "--history", "1d")[0].cpu for log in pair]
                   for pair in logs]
        yield [name, *((revised - plain) / count * 1e6 for plain, revised in seconds)]


def overhead(bench: Bench, rows: int) -> Iterator[list[str | float]]:
    sources = f"E={bench.rows('keyed', 'csv', rows, 1000)}", str(write_log(bench, rows, 1000, 0))
    for name in filter(bench.wants, WORKS):
        figures: list[str | float] = [name]
        for source in sources:
            sizes = []
            for kept in ((), ("--history", "1min")):
                timing, _ = bench.time_run(SCHEMA + WORKS[name], "--input", source, "--threads", 1, *kept)
                figures.append(timing.cpu / rows * 1e9)
                sizes.append((bench.folder / "results").stat().st_size)
            require(sizes[0] == sizes[1], f"{name}: a history changes the results")
        yield figures


def run(bench: Bench) -> None:
    rows = bench.pick(300, 20_000, 200_000)
    bench.table("Microseconds for a revision",
                ["Query", f"{rows:,} rows, 100 keys", "10 times the rows", "10 times the keys"],
                revisions(bench, rows, rows // 4))
    bench.table("Nanoseconds for a row, without revisions",
                ["Query", "CSV", "with history", "Log with ids", "with one"],
                overhead(bench, bench.pick(300, 400_000, 4_000_000)))

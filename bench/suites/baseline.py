"""Five queries beside hand-specialised loops and DuckDB: through the C interface, and from CSV to CSV."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Bench, Command, require

SCHEMA = "create schema E(ts long, value float, cpu float, disk float, category int, event_type int, usr int);\n"
# All groups share the last 512 rows, and `ts` numbers the rows.
LAST_512 = "order by ts range between 511 preceding and current row"


@dataclass(frozen=True)
class Query:
    epl: str
    sql: str


QUERIES = {
    "filter": Query("select ts, usr, value * 2 as result from E(cpu > 0.5);",
                    "select ts, usr, value * 2 as result from E where cpu > 0.5"),
    "Q1": Query("select ts, avg(value) as result from E#length(1024);",
                "select ts, avg(value) over (order by ts rows 1023 preceding) as result from E"),
    "Q5": Query("select ts, category, sum(cpu) as result from E#length(512) group by category;",
                f"select ts, category, sum(cpu) over (partition by category {LAST_512}) as result from E"),
    "Q6": Query("select ts, event_type, usr, max(disk) as result from E#length(512) group by event_type, usr;",
                f"select ts, event_type, usr, max(disk) over (partition by event_type, usr {LAST_512}) as result "
                "from E"),
    "tumbling": Query("select event_type, usr, sum(cpu) as result from E#length_batch(16384) group by event_type, usr;",
                      "select ts // 16384, event_type, usr, sum(cpu) as result from E group by all"),
}


class Comparison:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.count = bench.pick(1 << 14, 1 << 22, 1 << 22)
        self.events = bench.rows("tasks", "csv", self.count)
        self.loops = bench.build(ROOT / "bench/baseline/loops.cpp", f"-DROWS={self.count}", "-w",
                                 bench.pick("-O0", "-O3", "-O3"))
        self.duckdb = {name: self.run_duckdb(query) for name, query in QUERIES.items() if bench.duckdb}

    def run_loops(self, samples: int, *csv: Path) -> dict[str, Any]:
        lines = map(json.loads, self.bench.output([self.loops, samples, *csv]).splitlines())
        return {line["query"]: line for line in lines}

    def run_duckdb(self, query: Query) -> Any:
        return json.loads(self.bench.output([str(self.bench.duckdb), ROOT / "bench/duckdb_driver.py", self.events,
                                             query.sql, self.bench.pick(1, 1, 3)]))

    def beside_duckdb(self, name: str, seconds: str, rate: float) -> list[float | None]:
        if name not in self.duckdb:
            return [None, None]
        theirs = self.count / self.duckdb[name][seconds]
        return [theirs / 1e6, rate / theirs]

    def in_memory(self) -> Iterator[list[str | float | None]]:
        for name, loop in self.run_loops(self.bench.pick(0, 3, 7)).items():
            query = self.bench.write("baseline.epl", SCHEMA + QUERIES[name].epl)
            command: Command = [self.bench.eplc, "bench", query, "--json", "--input", f"E={self.events}"]
            runs = [json.loads(self.bench.output([*command, "--batch-size", size])) for size in (1024, 1)]
            require(all(run["results"] == loop["results"] for run in runs), f"{name}: the results differ in number")
            batch, event, theirs = (run["events_per_cpu_s"] for run in (*runs, loop))
            yield [name, batch / 1e6, event / 1e6, theirs / 1e6, batch / theirs,
                   *self.beside_duckdb(name, "memory_s", batch)]

    def from_csv(self) -> Iterator[list[str | float | None]]:
        for name, loop in self.run_loops(self.bench.pick(0, 1, 3), self.events).items():
            timing, _ = self.bench.time_run(SCHEMA + QUERIES[name].epl, "--input", f"E={self.events}",
                                            "--format", "csv", "--threads", 1)
            agree(f"{name} by eplc", summarize(self.bench.folder / "results"), loop)
            if name in self.duckdb:
                agree(f"{name} by DuckDB", self.duckdb[name], loop)
            rate, theirs = self.count / timing.cpu, loop["events_per_cpu_s"]
            yield [name, rate / 1e6, theirs / 1e6, rate / theirs, *self.beside_duckdb(name, "csv_s", rate)]


def summarize(results: Path) -> dict[str, float]:
    count, total = 0, 0.0
    with open(results, "rb") as lines:
        next(lines)
        for count, line in enumerate(lines, 1):
            total += float(line[line.rfind(b",") + 1:])
    return {"results": count, "total": total}


def agree(who: str, given: dict[str, float], loop: dict[str, float]) -> None:
    """A float is printed with the digits of a float, so the totals agree to about those."""
    require(given["results"] == loop["results"] and math.isclose(given["total"], loop["total"], rel_tol=1e-7),
            f"{who}: {given['results']} results add up to {given['total']}, "
            f"and the baseline's {loop['results']} to {loop['total']}")


def run(bench: Bench) -> None:
    comparison = Comparison(bench)
    peers = ["Loops", "Ratio to loops", "DuckDB", "Ratio to DuckDB"]
    bench.table("CSV to CSV on one thread: million rows per CPU-second", ["Query", "eplc", *peers],
                comparison.from_csv())
    if bench.size != "smoke":
        bench.table("The C interface: million events per CPU-second", ["Query", "By batch", "By event", *peers],
                    comparison.in_memory())

"""CompressStreamDB's Q1-Q6 over a throttled loopback link, with and without compression, and on shifting data."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

from bulk.tables import PLUGS, SHIFTING, TASKS, VEHICLES, Stream
from harness import Bench, require

QUERIES = {
    "Q1": (PLUGS, "select ts, avg(value) as load from Plugs [range 1024 slide 1];"),
    "Q2": (PLUGS, "select ts, plug, household, house, avg(value) as load from Plugs [range 1024 slide 1]"
                  " group by plug, household, house;"),
    "Q3": (VEHICLES, "(select ts, vehicle, speed, highway, lane, direction, cast(position / 5280, int) as segment"
                     " from Vehicles [range unbounded]) as Segments;\n"
                     "select distinct L.ts, L.vehicle, L.speed, L.highway, L.lane, L.direction, L.segment"
                     " from Segments [range 30 slide 1] as A, Segments [partition by vehicle rows 1] as L"
                     " where A.vehicle == L.vehicle;"),
    "Q4": (VEHICLES, "select ts, avg(speed) as speed, highway, lane, direction from Vehicles [range 1024 slide 1]"
                     " group by highway, lane, direction;"),
    "Q5": (TASKS, "select ts, category, sum(cpu) as cpu from Tasks [range 512 slide 1] group by category;"),
    "Q6": (TASKS, "select ts, eventType, userId, max(disk) as disk from Tasks [range 512 slide 1]"
                  " group by eventType, userId;"),
}
FIXED = ["none", "null-suppression", "variable-null-suppression", "elias-gamma", "elias-delta", "base-delta", "delta",
         "run-length", "bitmap", "dictionary"]

#: It states the higher rate. The lower one has to be found by the receiver's profiler.
SYSTEM = {
    "nodes": {"near": {"profile": "server"}, "far": {"profile": "server"}},
    "links": [{"from": "near", "to": "far", "type": "ethernet", "codec": "adaptive"}],
    "sources": {"*": {"at": "near", "rate": "100 kHz"}},
    "outputs": {"*": {"to": "far", "max_latency": "10 s"}},
}


@dataclass(frozen=True)
class Outcome:
    rows_per_s: float
    latency_ms: float
    #: The cost model's latency as a share of the measured one.
    forecast: float
    row_bytes: float
    digest: float


def plan_options(bench: Bench, name: str) -> list[str | Path]:
    stream, query = QUERIES[name]
    return [bench.write(f"{name}.epl", stream.schema() + query), "--place", "last",
            "--system", bench.write("column_link.json", json.dumps(SYSTEM))]


def build(bench: Bench, name: str) -> Path:
    """Links the fragments that `eplc compile` has built with the program of bulk/link.cpp."""
    program = bench.folder / f"{name}.link"
    harness = bench.target("bench_link", "bench/bulk/libbench_link.a")
    if not program.exists() or program.stat().st_mtime < max(path.stat().st_mtime for path in (bench.eplc, harness)):
        bench.output([bench.eplc, "compile", *plan_options(bench, name), "-o", name])
        bench.output(["g++", harness, f"{name}/near/lib/libnear.a", f"{name}/far/lib/libfar.a", "-pthread", "-o",
                      program])
    return program


def race(bench: Bench, name: str, stream: Stream, mbit: int, codecs: Sequence[str]) -> list[Outcome]:
    lines = bench.output([build(bench, name), stream.table(bench), mbit, str(bench.pick(0, 0.5, 2)), *codecs])
    outcomes = [Outcome(*map(float, line.split())) for line in lines.splitlines()]
    require(len({outcome.digest for outcome in outcomes}) == 1, f"the results of {name} depend on the codec")
    return outcomes


def query_rows(bench: Bench, mbit: int) -> Iterator[list[str | float | None]]:
    gains, cuts, errors = [], [], []
    for name, (stream, _) in QUERIES.items():
        plain, coded = race(bench, name, stream, mbit, ["none", "adaptive"])
        gains.append(coded.rows_per_s / plain.rows_per_s)
        cuts.append(100 * (1 - coded.latency_ms / plain.latency_ms))
        errors.append(100 * abs(coded.forecast - 1))
        yield [name, plain.row_bytes, coded.row_bytes, coded.rows_per_s / 1e6, gains[-1], coded.latency_ms, cuts[-1],
               errors[-1]]
    yield ["mean", None, None, None, geometric_mean(gains), None, fmean(cuts), fmean(errors)]


def shifting_rows(bench: Bench) -> Iterator[list[str | float]]:
    codecs = [*FIXED, "adaptive"]
    outcomes = race(bench, "Q2", SHIFTING, 100, codecs)
    for codec, outcome in zip(codecs, outcomes):
        yield [codec, outcome.row_bytes, outcome.rows_per_s / 1e6, outcome.rows_per_s / outcomes[0].rows_per_s]


def run(bench: Bench) -> None:
    if bench.size == "smoke":
        # Building the nodes would take a minute.
        for name in QUERIES:
            summary = bench.output([bench.eplc, "plan", *plan_options(bench, name)])
            require("columns (adaptive)" in summary, f"the link of {name} does not carry columns")
        return
    for mbit in (100, 1000):
        bench.table(f"Adaptive codecs against none, at {mbit} Mbit/s",
                    ["query", "B/row without", "B/row", "M rows/s", "gain", "latency ms", "latency cut %",
                     "model's error %"], query_rows(bench, mbit))
    bench.table("Q2 on shifting data, at 100 Mbit/s", ["codec", "B/row", "M rows/s", "gain"], shifting_rows(bench))

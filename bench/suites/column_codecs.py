"""The codecs of `pack --goal speed` in memory: against zstd -1, on two threads, and in each way of sharing state."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from bulk.tables import PLUGS, TASKS, signals
from harness import Bench

SHARINGS = ["one thread", "none", "neighbours", "lock", "transactional"]


def measure(bench: Bench, what: str, table: Path) -> list[float]:
    program = bench.target("bench_codecs", "bin/bench_codecs")
    return [float(word) for word in bench.output([program, what, table, str(bench.pick(0, 0.5, 3))]).split()]


def signal_rows(bench: Bench) -> Iterator[list[str | float]]:
    measured = []
    for name, table in signals(bench):
        figures = measure(bench, "signal", table)
        zstd, ours, one, two = (figures[i:i + 3] for i in range(0, 12, 3))
        measured.append([*ours, *(a / b for a, b in zip(ours + two, zstd + one))])
        yield [name, *measured[-1]]
    yield ["geometric mean", *map(geometric_mean, zip(*measured))]


def sharing_rows(bench: Bench) -> Iterator[list[str | float]]:
    for stream in (PLUGS, TASKS):
        figures = measure(bench, "sharing", stream.table(bench))
        for i, name in enumerate(SHARINGS):
            yield [f"{stream.recording}, {name}", *figures[3 * i:3 * i + 3]]


def run(bench: Bench) -> None:
    bench.table("16-bit signals; zstd -1 gets them after delta and shuffle, whose time does not count",
                ["recording", "ratio", "encode MB/s", "decode MB/s", "ratio ÷ zstd's", "encode ÷ zstd's",
                 "decode ÷ zstd's", "ratio, 2 threads ÷ 1", "encode, 2 ÷ 1", "decode, 2 ÷ 1"], signal_rows(bench))
    bench.table("Dictionaries shared by two threads; energy is modelled for an RK3399",
                ["sharing", "ratio", "encode MB/s", "J/GB"], sharing_rows(bench))

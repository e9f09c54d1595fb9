"""Time and memory from 100 rows to 100 million, for a query with bounded state."""

from collections.abc import Iterator

from harness import Bench

QUERY = """create schema E(ts long, k int, v double);
select ts, k, avg(v) as mean from E#time(1 sec) group by k having avg(v) > 700;"""


def measure(bench: Bench, sizes: list[int]) -> Iterator[list[str | float | None]]:
    seconds: dict[int, float] = {}
    for rows in sizes:
        source = f"E={bench.rows('keyed', 'csv', rows, 1000)}"
        one, two = (bench.time_run(QUERY, "--input", source, "--threads", n)[0] for n in (1, 2))
        seconds[rows] = one.wall
        growth = one.wall / seconds[rows // 10] if rows // 10 in seconds else None
        yield [f"{rows:,}", 1000 * one.wall, growth, one.megabytes, 1000 * two.wall, two.megabytes]


def run(bench: Bench) -> None:
    sizes = bench.pick([100, 1000], [100, 10**5, 10**6, 10**7], [100, 10**6, 10**7, 10**8])
    bench.table("Scaling", ["Rows", "ms", "Against a tenth of the rows", "MB", "ms on two threads", "MB on two"],
                measure(bench, sizes))

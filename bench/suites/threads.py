"""Two threads against one, on keyed queries from a file, and on 500 statements."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness import Bench, require


@dataclass(frozen=True)
class Work:
    name: str
    text: str
    keys: int = 1000
    shape: str = "keyed"
    #: Its rows, as a part of the others'.
    scale: float = 1


RUNNING = "select k, avg(v) as mean from E group by k;"
WORKS = [
    Work("sum over the last 512 rows", "select ts, k, sum(v) as total from E#length(512) group by k;", 4),
    Work("running average", RUNNING),
    Work("running average", RUNNING, 10_000_000),
    Work("running average, skewed", RUNNING, 10_000_000, "skewed"),
    Work("running average, by string", RUNNING, 100_000, "named"),
    Work("time window, by row", "select ts, k, max(v) as peak from E#time(10 sec) group by k;"),
    Work("time window, by group", "select k, avg(v) as mean from E#time(10 sec) group by k;"),
    Work("time batch", "select k, avg(v) as mean from E#time_batch(10 sec) group by k;"),
    Work("pattern", """select a.k as k, b.v as v from pattern [
        every a=E(v > 900) -> b=E(k = a.k, v < 100) where timer:within(2 sec)];"""),
    Work("keyed context", """create context ByKey partition by k from E;
        context ByKey select k, sum(v) as total from E#length(10) having sum(v) > 7000;"""),
    Work("median for each key", "select k, median(v) as m from E#groupwin(k)#length(100) group by k;", scale=0.2),
    Work("500 statements", "\n".join(f"select max(v) as peak from E(v > {n})#length_batch({50_000 + n});"
                                     for n in range(500)), scale=0.2),
]


def measure(bench: Bench, works: list[Work], rows: int) -> Iterator[list[str | float]]:
    for work in (each for each in works if bench.wants(each.name)):
        count = int(rows * work.scale)
        query = f"create schema E(ts long, k {'string' if work.shape == 'named' else 'int'}, v double);\n{work.text}"
        source = f"E={bench.rows(work.shape, 'csv', count, work.keys)}"
        (one, expected), (two, given) = (bench.time_run(query, "--input", source, "--threads", n) for n in (1, 2))
        require(given == expected, f"{work.name}: two threads print other results than one")
        yield [work.name, work.keys, count / one.wall / 1e6, count / two.wall / 1e6, one.wall / two.wall]


def run(bench: Bench) -> None:
    bench.table("CSV to JSON Lines: million rows a second", ["Query", "Keys", "One thread", "Two", "Ratio"],
                measure(bench, bench.pick(WORKS[:1], WORKS[:-1], WORKS), bench.pick(1000, 4_000_000, 16_000_000)))

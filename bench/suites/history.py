"""Writing and reading a history, and a seek in it, beside the same run on CSV."""

import json

from harness import Bench, Timing, require

#: By shape: its fields, and a query that needs them all but prints little.
SHAPES = {"keyed": ("k int, v double", "k = 7 and v < 1"),
          "named": ("k string, v double", "k = 'device-7' and v < 1"),
          "mixed": ("device string, temperature double, ratio double, ok boolean, note string",
                    "device = 'sensor-7' and ratio < 0.1 and ok")}


def measure(bench: Bench, shape: str, goal: str, count: int) -> list[str | float | None]:
    fields, rare = SHAPES[shape]
    data = bench.rows(shape, "csv", count, 1000)
    history = bench.folder / "history.db"
    query = f"@Keep(365 days, goal: {goal}) create schema E({fields}); select * from E where {rare};"

    def keep() -> Timing:
        history.unlink(missing_ok=True)
        file = bench.write("keep.epl", query)
        return bench.time_once([bench.eplc, "run", file, "--input", f"E={data}", "--keep", history])

    written = min(keep(), keep(), key=lambda timing: timing.wall)
    from_text, expected = bench.time_run(query, "--input", f"E={data}", "--threads", 1)
    read, found = bench.time_run(query, "--past", history)
    require(found == expected, f"{shape}: the history gave other results than the file")
    kept = json.loads(bench.output([bench.eplc, "history", history, "--json"]))
    middle = (kept["from"] + kept["to"]) // 2
    seek, _ = bench.time_run(query, "--past", history, "--from", middle, "--until", middle + 10)
    start, _ = bench.time_run(query, "--input", f"E={bench.rows(shape, 'csv', 30_000, 1000)}")
    return [f"{shape}, {goal}", count, data.stat().st_size / count, history.stat().st_size / count,
            count / written.wall / 1e6, count / read.wall / 1e6, from_text.wall / read.wall, 1000 * seek.wall,
            1000 * start.wall]


def run(bench: Bench) -> None:
    counts = {"speed": bench.pick(2000, 4_000_000, 50_000_000), "size": bench.pick(2000, 300_000, 2_000_000)}
    bench.table("History: whole commands, by the wall clock",
                ["rows, goal", "rows", "CSV B/row", "kept B/row", "CSV in, kept: M rows/s", "read: M rows/s",
                 "× CSV on one thread", "seek: ms", "a run on 30,000 rows: ms"],
                (measure(bench, shape, goal, count) for goal, count in counts.items() for shape in SHAPES
                 if bench.wants(f"{shape} {goal}")))

"""Tables for the benchmarks of column codecs: the user's recordings, or else generated ones of the same kinds."""

import array
import csv
import math
import random
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Bench

Row = Sequence[float]

#: The number of each type in `FieldType`, and its code for `array`.
TYPES = {"short": (2, "h"), "int": (3, "i"), "long": (4, "q"), "double": (6, "d")}


def write_table(path: Path, types: Sequence[str], rows: Sequence[Row]) -> Path:
    """As table.h reads it."""
    with path.open("wb") as file:
        file.write(struct.pack("II", len(rows), len(types)))
        for name, column in zip(types, zip(*rows), strict=True):
            number, code = TYPES[name]
            values = array.array("d", column) if code == "d" else array.array(code, map(int, column))
            file.write(struct.pack("I", number) + values.tobytes())
    return path


def read_recording(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [[float(cell or 0) for cell in row] for row in list(csv.reader(file))[1:]]


def signals(bench: Bench) -> Iterator[tuple[str, Path]]:
    """Axes and leads, without their times. ecg_cstream repeats itself, and is left out."""
    found = {"generated": sensor(bench.pick(4000, 100_000, 1_000_000))}
    if bench.recordings:
        paths = sorted([*bench.recordings.glob("accel_*.csv"), *bench.recordings.glob("ecg_*.csv")])
        found = {path.stem: read_recording(path) for path in paths if path.stem != "ecg_cstream"}
    for name, rows in found.items():
        yield name, write_table(bench.folder / f"{name}.table", ["short"] * (len(rows[0]) - 1), [r[1:] for r in rows])


def sensor(count: int) -> list[Row]:
    dice = random.Random(1)
    return [[i, *(2000 * math.sin(i / period) + dice.gauss(0, 60) for period in (7, 11, 19))] for i in range(count)]


def plug(dice: random.Random, i: int) -> Row:
    number = i // 2 % 1000
    return [i // 2000 * 1000, round(number % 97 * 1.371 + dice.randrange(20) / 1000, 3), i % 2, number % 14,
            number // 14 % 4, number // 56]


def vehicle(dice: random.Random, i: int) -> Row:
    number = dice.randrange(max(i // 20 - 200, 0), i // 20 + 10)
    return [i // 100 * 1000, number, dice.randrange(20, 70), 0, dice.randrange(5), number % 2, dice.randrange(528000)]


def task(dice: random.Random, i: int) -> Row:
    job = int(dice.paretovariate(1)) % 300
    return [i // 13 * 1000, 6_000_000_000 + 7919 * job, dice.randrange(2000), dice.randrange(1 << 32),
            dice.randrange(6), job, job % 4, job % 12, job % 40 / 500, job % 50 / 400, job % 3 / 1000, job % 2]


def shifting(dice: random.Random, i: int) -> Row:
    """Plugs whose columns take turns at having long runs, few wide values, narrow noise and a steady climb."""
    def value(turn: int, widest: int) -> int:
        return [i // 700 * 7919 % widest, dice.randrange(6) * (widest // 6), widest // 2 + dice.randrange(16),
                i // 3 % widest][(i // 65536 + turn) % 4]
    return [i // 2000 * 1000, value(0, 2_000_000) / 1000, 0, value(1, 30000) % 4096, 0, value(2, 30000) % 32]


@dataclass(frozen=True)
class Stream:
    name: str
    columns: str
    recording: str
    generate: Callable[[random.Random, int], Row]
    rows: int = 20_000

    def schema(self) -> str:
        return f"create schema {self.name}({self.columns});\n"

    def table(self, bench: Bench) -> Path:
        recorded = bench.recordings / f"{self.recording}.csv" if bench.recordings else None
        dice = random.Random(1)
        count = bench.pick(4000, self.rows, self.rows)
        rows = read_recording(recorded) if recorded and recorded.exists() else [
            self.generate(dice, i) for i in range(count)]
        types = [column.split()[1] for column in self.columns.split(",")]
        return write_table(bench.folder / f"{self.recording}.table", types, rows)


PLUGS = Stream("Plugs", "ts long, value double, property short, plug short, household short, house short",
               "smartgrid", plug)
VEHICLES = Stream("Vehicles", "ts long, vehicle int, speed int, highway short, lane short, direction short, "
                  "position int", "linearroad", vehicle)
TASKS = Stream("Tasks", "ts long, jobId long, taskId int, machineId long, eventType short, userId short, "
               "category short, priority short, cpu double, ram double, disk double, constraints short",
               "cluster", task)
SHIFTING = Stream(PLUGS.name, PLUGS.columns, "shifting", shifting, 4 * 65536)

"""Generated streams. The column `ts` of each is its clock, in milliseconds."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Row = tuple[int | float | str, ...]


@dataclass(frozen=True)
class Stream:
    #: Names its file; the queries call it `S`.
    name: str
    fields: str
    row: Callable[[random.Random, int], Row]
    #: How many times the usual number of events it has.
    scale: int = 1

    def schema(self) -> str:
        return f"create schema S({self.fields});\n"

    def file(self, folder: Path, events: int) -> Path:
        path = folder / f"{self.name}-{events * self.scale}.csv"
        if not path.exists():
            draws = random.Random(42)
            with open(path.with_suffix(".part"), "w", encoding="utf-8") as out:
                out.write(",".join(field.split()[0] for field in self.fields.split(",")) + "\n")
                out.writelines(",".join(map(str, self.row(draws, i))) + "\n" for i in range(events * self.scale))
            path.with_suffix(".part").rename(path)
        return path


def below(r: random.Random, limit: int) -> int:
    return int(r.random() * limit)


def wrist(r: random.Random, i: int) -> Row:
    """25 Hz, with a stride of 1.8 Hz."""
    z = round(1000 + 300 * math.sin(2 * math.pi * 1.8 * i / 25)) + below(r, 81) - 40
    return 40 * i, below(r, 301) - 150, below(r, 301) - 150, z, int(r.random() < 0.02)


def trade(r: random.Random, i: int) -> Row:
    """Ten each millisecond, of 200 symbols."""
    symbol = below(r, 200)
    return i // 10, symbol, f"SYM{symbol:04}", round(50 + 50 * r.random(), 2), 1 + below(r, 1000), below(r, 2)


def with_nulls(r: random.Random, i: int) -> Row:
    """A tenth of the prices and a hundredth of the keys are null."""
    row = trade(r, i)
    return row[0], "" if r.random() < 0.01 else row[1], row[2], "" if r.random() < 0.1 else row[3], *row[4:]


def keyed(keys: int, skewed: bool, scale: int = 1) -> Stream:
    """Keys are scattered over the longs. When skewed, each power of ten of their ranks gets the same share."""
    def row(r: random.Random, i: int) -> Row:
        rank = int(keys ** r.random()) if skewed else below(r, keys)
        return i // 10, rank * 2654435761 % 2**40, round(100 * r.random(), 2)
    return Stream(f"keys-{keys}-{'skewed' if skewed else 'uniform'}", "ts long, k long, v double", row, scale)


WRIST = Stream("wrist", "ts long, x int, y int, z int, vibe int", wrist)
GRID = Stream("grid", "ts long, value double, plug int, household int, house int",
              lambda r, i: (i // 10, 100 * r.random(), below(r, 5), below(r, 5), below(r, 40)))
ROAD = Stream("road", "ts long, vehicle int, speed int, highway int, lane int, direction int, position int",
              lambda r, i: (i // 10 * 10, below(r, 1000), below(r, 100), below(r, 10), below(r, 4), below(r, 2),
                            below(r, 528000)))
TASKS = Stream("tasks", "ts long, category int, eventType int, userId int, cpu double, disk double",
               lambda r, i: (i, below(r, 4), below(r, 9), below(r, 100), r.random(), r.random()))
TRADES = Stream("trades", "ts long, id int, symbol string, price double, volume int, side int", trade)
NULL_TRADES = Stream("null-trades", TRADES.fields, with_nulls)

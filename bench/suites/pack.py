"""Ratios and speed of `pack --goal size`, whole and in small frames, beside xz."""

import array
import csv
import lzma
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bulk import tables
from harness import Bench, require

PACKET_BYTES = 240
LOSSY_BYTES = 2048


@dataclass
class Sample:
    """The columns of `path` that are packed."""
    path: Path
    names: list[str]
    types: list[str]

    def row_bytes(self) -> int:
        return sum(array.array(tables.TYPES[name][1]).itemsize for name in self.types)

    def read(self, path: Path) -> list[list[float]]:
        with path.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return [[float(row[name]) for row in rows] for name in self.names]


def recorded(folder: Path) -> Iterator[Sample]:
    """Each line of schema.tsv is a file's name and its types. Signals are packed without their times."""
    for line in (folder / "schema.tsv").read_text(encoding="utf-8").splitlines():
        name, listed = line.split("\t")
        path = folder / f"{name}.csv"
        with path.open(encoding="utf-8") as file:
            names = next(csv.reader(file))
        types = listed.split(",")
        first = 1 if set(types[1:]) == {"short"} else 0
        yield Sample(path, names[first:], types[first:])


def generated(bench: Bench) -> Iterator[Sample]:
    def written(name: str, columns: str, rows: Sequence[tables.Row]) -> Sample:
        words = columns.replace(",", "").split()
        names, types = words[::2], words[1::2]
        lines = [",".join(str(x if kind == "double" else int(x)) for x, kind in zip(row, types)) for row in rows]
        return Sample(bench.write(f"{name}.csv", "\n".join([",".join(names), *lines, ""])), names, types)

    count = bench.pick(500, 50_000, 1_000_000)
    dice = random.Random(1)
    yield written("sensor", "x short, y short, z short", [row[1:] for row in tables.sensor(count)])
    yield written("plugs", tables.PLUGS.columns, [tables.PLUGS.generate(dice, i) for i in range(count)])


def measure(bench: Bench, sample: Sample) -> list[str | float | None]:
    columns = sample.read(sample.path)
    raw = b"".join(array.array("d", column).tobytes() if kind == "double"
                   else array.array(tables.TYPES[kind][1], map(int, column)).tobytes()
                   for column, kind in zip(columns, sample.types))
    packed, unpacked = bench.folder / "sample.eplz", bench.folder / "unpacked.csv"
    declared = ", ".join(map(" ".join, zip(sample.names, sample.types)))

    def round_trip(frame_bytes: int, share: float = 0) -> tuple[float, float, float]:
        """The ratio, and the seconds of each direction."""
        options = ["--batch-rows", str(max(frame_bytes // sample.row_bytes(), 1))] if frame_bytes else []
        options += ["--max-error", f"{100 * share}%"] if share else []
        there = bench.time_once([bench.eplc, "pack", sample.path, "--columns", declared, "-o", packed, *options])
        back = bench.time_once([bench.eplc, "unpack", packed], unpacked)
        require(all(abs(a - b) <= share * abs(a) for sent, got in zip(columns, sample.read(unpacked), strict=True)
                    for a, b in zip(sent, got, strict=True)), f"{sample.path.name} did not come back")
        return len(raw) / packed.stat().st_size, there.cpu, back.cpu

    begin = time.process_time()
    xz_ratio = len(raw) / len(lzma.compress(raw))
    xz_seconds = time.process_time() - begin
    ratio, there, back = round_trip(0)
    return [sample.path.stem, round_trip(PACKET_BYTES)[0], ratio, round_trip(LOSSY_BYTES, 0.01)[0], xz_ratio,
            len(raw) / there / 1e6, len(raw) / back / 1e6, len(raw) / xz_seconds / 1e6]


def run(bench: Bench) -> None:
    samples = recorded(bench.recordings) if bench.recordings else generated(bench)
    bench.table("pack --goal size: ratio to the declared widths, and MB of those per CPU-second",
                ["data", "240 B frames", "whole", "1%, 2 KiB frames", "xz", "pack MB/s", "unpack MB/s", "xz MB/s"],
                (measure(bench, sample) for sample in samples))

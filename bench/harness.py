"""What every suite uses: timing a command, building a program, and printing a table."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[1]

T = TypeVar("T")
Command = Sequence[str | int | Path]


class Failure(Exception):
    """A command failed, or two engines gave different answers."""


@dataclass(frozen=True)
class Timing:
    """Seconds of wall and of processor time, and the most memory in use."""
    wall: float
    cpu: float
    megabytes: float


@dataclass
class Bench:
    eplc: Path
    #: Holds generated data and built programs, and is kept from run to run.
    folder: Path
    #: "smoke" only shows that a suite works, "quick" takes seconds, and "full" has the large inputs.
    size: str
    #: A command that runs Esper, and a Python that has DuckDB, if the user supplied them.
    esper: str | None = None
    duckdb: Path | None = None
    #: A folder of CSV files, if the user supplied one.
    recordings: Path | None = None
    tables: list[dict[str, Any]] = field(default_factory=list)

    def pick(self, smoke: T, quick: T, full: T) -> T:
        return {"smoke": smoke, "quick": quick, "full": full}[self.size]

    def wants(self, workload: str) -> bool:
        """WORKLOADS in the environment is a regular expression that chooses among them by name."""
        return re.search(os.environ.get("WORKLOADS", ""), workload) is not None

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path

    def output(self, command: Command) -> str:
        done = subprocess.run(words(command), cwd=self.folder, capture_output=True, encoding="utf-8")
        require(done.returncode == 0, f"{' '.join(words(command))} failed:\n{done.stderr}")
        return done.stdout

    def time_once(self, command: Command, to: Path | None = None) -> Timing:
        """Standard output goes to the file `to`, or nowhere."""
        if to:
            to.unlink(missing_ok=True)
        # A child's peak memory begins at ours, so ours is reset.
        Path("/proc/self/clear_refs").write_text("5")
        with open(to or os.devnull, "wb") as out, tempfile.TemporaryFile() as errors:
            begin = time.perf_counter()
            process = subprocess.Popen(words(command), cwd=self.folder, stdout=out, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - begin
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            require(process.returncode == 0, f"{' '.join(words(command))} failed:\n{errors.read().decode()}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def time(self, command: Command, to: Path | None = None) -> Timing:
        """The fastest of a few runs. The first fills the compile cache and the page cache."""
        runs = [self.time_once(command, to)]
        while len(runs) < self.pick(1, 3, 5) and (len(runs) < 2 or runs[-1].wall < 1):
            runs.append(self.time_once(command, to))
        return min(runs, key=lambda timing: timing.wall)

    def build(self, source: Path, *flags: str | Path) -> Path:
        """Compiles one C++ file for this processor, unless that is done."""
        command = words(["g++", "-std=c++20", "-O3", "-march=native", f"-I{ROOT}", source, *flags])
        program = self.folder / f"{source.stem}-{zlib.crc32(' '.join(command).encode()):08x}"
        newest = max(path.stat().st_mtime for path in source.parent.iterdir() if path.suffix in (".h", ".cpp"))
        if not program.exists() or program.stat().st_mtime < newest:
            self.output([*command, "-o", program])
        return program

    def target(self, name: str, path: str) -> Path:
        """What a target that `./dev build` leaves out makes at `path`, in the build that made eplc."""
        build = self.eplc.parents[1]
        if not (build / path).exists():
            self.output(["cmake", "--build", build, "--target", name])
        return build / path

    def rows(self, shape: str, form: str, count: int, keys: int = 1, seed: int = 42) -> Path:
        """A file of generated rows, as data/rows.cpp describes them."""
        path = self.folder / f"{shape}-{count}-{keys}-{seed}.{form}"
        if not path.exists():
            generator = self.build(ROOT / "bench/data/rows.cpp", self.pick("-O0", "-O2", "-O2"))
            self.time_once([generator, shape, form, count, keys, seed], self.folder / "rows.part")
            (self.folder / "rows.part").rename(path)
        return path

    def time_run(self, query: str, *options: str | int | Path) -> tuple[Timing, str]:
        """Times `eplc run` from start to exit, with its results going to the file `results`. Gives their digest."""
        results = self.folder / "results"
        timing = self.time([self.eplc, "run", self.write("run.epl", query), *options], results)
        with open(results, "rb") as file:
            return timing, hashlib.file_digest(file, "sha1").hexdigest()

    def table(self, title: str, columns: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> None:
        """Prints Markdown, each row as soon as it is measured. None is a figure that was not."""
        print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}", flush=True)
        kept = []
        for row in rows:
            print(f"| {' | '.join(map(cell, row))} |", flush=True)
            kept.append(dict(zip(columns, row, strict=True)))
        self.tables.append({"title": title, "rows": kept})

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({"format": 1, "size": self.size, "tables": self.tables}, indent=1) + "\n")


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def note(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr)


def cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"

"""One comparison: programs and their input, run the plain way and another way."""

from __future__ import annotations

import json
import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from detour import by_detour, standing_rows
from events import Json
from marks import plain

PATIENCE = 600
NO_PLAN = 3


def log_of(lines: list[Json]) -> str:
    return "".join(json.dumps(line) + "\n" for line in lines)


@dataclass(frozen=True)
class Way:
    """Options of `eplc run` that must not change the rows."""

    options: tuple[str, ...]
    system: Json | None = None
    # Spaces after each line, so that a few events fill several chunks.
    padding: int = 0
    # The seed of revisions, by which the input comes to the same rows.
    detour: int | None = None


@dataclass(frozen=True)
class Trial:
    """The texts have the marks of marks.py. Each way gets `options`, and the plain way also `plain_options`."""

    schemas: str
    programs: dict[int, str]
    lines: list[Json]
    options: tuple[str, ...]
    plain_options: tuple[str, ...]

    @cached_property
    def log(self) -> str:
        return log_of(self.lines)

    def text_of(self, number: int) -> str:
        return plain(self.programs[number])

    def query(self) -> str:
        return plain(self.schemas) + "".join(map(self.text_of, self.programs))

    def program_of_line(self) -> dict[int, int]:
        owners = [number for number in self.programs for _ in self.text_of(number).splitlines()]
        return dict(enumerate(owners, plain(self.schemas).count("\n") + 1))

    def write(self, folder: Path, way: Way) -> None:
        (folder / "query.epl").write_text(self.query(), encoding="utf-8")
        log = self.log if way.detour is None else log_of(by_detour(self.lines, way.detour))
        (folder / "input.jsonl").write_text(log.replace("\n", " " * way.padding + "\n"))
        if way.system:
            (folder / "system.json").write_text(json.dumps(way.system, indent=2) + "\n")


@dataclass(frozen=True)
class Outcome:
    status: int
    results: str
    messages: str

    def rows(self) -> dict[str, list[str]]:
        by_output = defaultdict(list)
        for line in self.results.split("\n")[:-1]:
            by_output[line.split('"', 4)[3]].append(line)
        return by_output

    def losses(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for count, reason in re.findall(r"(\d+) rows? w\w+ lost: (.*)", self.messages):
            counts[reason] += int(count)
        return counts


@dataclass(frozen=True)
class Finding:
    """`kind` stays the same while a trial shrinks."""

    kind: str
    detail: str
    suspects: list[int] = field(default_factory=list)


def call(eplc: Path, folder: Path, command: str, *options: str) -> Outcome:
    try:
        done = subprocess.run([str(eplc), command, "query.epl", *options], cwd=folder, capture_output=True,
                              encoding="utf-8", errors="backslashreplace", timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return Outcome(-1, "", f"it did not end in {PATIENCE} s")
    return Outcome(done.returncode, done.stdout, done.stderr)


def program_of(output: str) -> int:
    return int(output[1:].split("_")[0])


def failure(which: str, outcome: Outcome) -> Finding:
    lines = [line for line in outcome.messages.splitlines() if not re.search(r"warning: |note: |^  ", line)]
    return Finding(f"the {which} way ends with status {outcome.status}", "\n".join(lines[:12]))


def difference(expected: Outcome, actual: Outcome, way: Way) -> Finding | None:
    """Rows must be the same bytes, in the same order within each output, and as many must be lost.

    After revisions, the rows that stand count, in any order."""
    if expected.status != 0:
        return failure("plain", expected)
    if actual.status != 0:
        return failure("other", actual)
    wanted, given = expected.rows(), actual.rows()
    if way.detour is not None:
        wanted, given = standing_rows(wanted), standing_rows(given)
    if differing := [name for name in sorted({*wanted, *given}) if wanted[name] != given[name]]:
        pairs = zip([*wanted[differing[0]], "no row"], [*given[differing[0]], "no row"])
        detail = next(f"expected {one}\nbut found {other}" for one, other in pairs if one != other)
        return Finding("rows differ", detail, sorted(set(map(program_of, differing))))
    if expected.losses() != actual.losses():
        return Finding("losses differ", f"expected {dict(expected.losses())}\nbut found {dict(actual.losses())}")
    return None


@dataclass(frozen=True)
class Bench:
    """`reference` runs the plain way. It may be another build than `subject`, such as the last release."""

    reference: Path
    subject: Path
    folder: Path

    def expect(self, trial: Trial) -> Outcome:
        return self.replay(self.reference, trial, Way(("--batch-size", "1", "--threads", "1", *trial.plain_options)))

    def run(self, trial: Trial, way: Way) -> Outcome:
        return self.replay(self.subject, trial, way)

    def replay(self, eplc: Path, trial: Trial, way: Way) -> Outcome:
        trial.write(self.folder, way)
        return call(eplc, self.folder, "run", "--input", "input.jsonl", *trial.options, *way.options)

    def check(self) -> Outcome:
        return call(self.reference, self.folder, "check", "--no-optimize")

    def ask(self, command: str, *options: str) -> Outcome:
        """About the files of the last run."""
        return call(self.subject, self.folder, command, *options)

    def judge(self, trial: Trial, way: Way) -> Finding | None:
        expected = self.expect(trial)
        return difference(expected, self.run(trial, way) if expected.status == 0 else expected, way)

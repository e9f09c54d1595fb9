#!/usr/bin/env python3
"""Runs folders of cases through eplc, in each mode that must not change the rows.

A case is a folder with query.epl and one of:
  reject.txt           `eplc check` must refuse the query, with a position.
  expected.jsonl[.gz]  the rows of `eplc run query.epl --input input.jsonl --start 0`.
Its meta.json may give other "args", more "modes" (lists of further options), and "order": "any" if rows of one
stream and time may come in any order.
"""

from __future__ import annotations

import argparse
import gzip
import json
import math
import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Mode = tuple[str, ...]

# These load the code that the plain run compiled, so they cost little and run on every case.
CHEAP_MODES: list[Mode] = [(), ("--batch-size", "1"), ("--batch-size", "3"), ("--checkpoint-every", "1")]
# These compile again.
CHAIN = Path(__file__).resolve().parent / "cases" / "chain.json"
PLACED = ("--system", str(CHAIN), "--place", "random:1")
FAULTS = ("--faults", "drop=0.2,repeat=0.1,reorder=0.1,kill=3,seed=1")
COSTLY_MODES: list[Mode] = [("--no-optimize",), PLACED, PLACED + FAULTS]


class Mismatch(Exception):
    pass


def close(expected: Any, actual: Any) -> bool:
    """Equal in type and value, but that floating numbers may differ by one part in a million."""
    if type(expected) is not type(actual):
        return False
    if isinstance(expected, float):
        return math.isclose(expected, actual, rel_tol=1e-6, abs_tol=1e-6)
    if isinstance(expected, dict):
        return expected.keys() == actual.keys() and all(close(expected[key], actual[key]) for key in expected)
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(map(close, expected, actual))
    return bool(expected == actual)


def bundles(text: str, any_order: bool) -> list[list[Row]]:
    """The rows, stream by stream, in bundles within which order is free."""
    rows = sorted((json.loads(line) for line in text.split("\n") if line), key=lambda row: str(row["stream"]))
    if not any_order:
        return [[row] for row in rows]
    return [list(same) for _, same in groupby(rows, key=lambda row: (row["stream"], row["time"]))]


def compare(expected: list[list[Row]], actual: list[list[Row]]) -> None:
    nothing: list[Row] = []
    for wanted, given in zip_longest(expected, actual, fillvalue=nothing):
        unmatched = list(given)
        for row in wanted:
            twin = next((i for i, other in enumerate(unmatched) if close(row, other)), None)
            if twin is None:
                raise Mismatch(f"expected {json.dumps(row)} but found {json.dumps(unmatched[:1])}")
            unmatched.pop(twin)
        if unmatched:
            raise Mismatch(f"did not expect {json.dumps(unmatched[0])}")


@dataclass(frozen=True)
class Case:
    folder: Path
    eplc: Path
    modes: list[Mode]

    def failure(self) -> str | None:
        mode: Mode = ()
        try:
            if (self.folder / "reject.txt").exists():
                self.expect_refusal()
            else:
                meta = json.loads(self.read("meta.json") or "{}")
                for mode in [*self.modes, *meta.get("modes", [])]:
                    self.expect_rows(meta, mode)
        except (Mismatch, subprocess.TimeoutExpired, json.JSONDecodeError) as error:
            return f"{self.folder} {' '.join(mode)}: {error}"[:600]
        return None

    def call(self, command: str, *options: str) -> subprocess.CompletedProcess[str]:
        arguments = [str(self.eplc), command, "query.epl", *options]
        return subprocess.run(arguments, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300)

    def expect_refusal(self) -> None:
        result = self.call("check")
        if result.returncode != 1 or not re.search(r"^query\.epl:\d+:\d+: error: ", result.stderr, re.MULTILINE):
            raise Mismatch(f"expected an error with a position, but the exit status is {result.returncode}")

    def expect_rows(self, meta: dict[str, Any], mode: Mode) -> None:
        result = self.call("run", *meta.get("args", ["--input", "input.jsonl", "--start", "0"]), *mode)
        if result.returncode != 0:
            raise Mismatch(f"exit status {result.returncode}: {result.stderr}")
        expected = self.read("expected.jsonl")
        if expected is None:
            raise Mismatch("the case has neither expected.jsonl nor reject.txt")
        any_order = meta.get("order") == "any"
        compare(bundles(expected, any_order), bundles(result.stdout, any_order))

    def read(self, name: str) -> str | None:
        plain, packed = self.folder / name, self.folder / f"{name}.gz"
        if packed.exists():
            return gzip.decompress(packed.read_bytes()).decode()
        return plain.read_text(encoding="utf-8") if plain.exists() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="*", default=[Path(__file__).parent / "cases"])
    parser.add_argument("--eplc", type=Path, default=os.environ.get("EPLC", "build/bin/eplc"))
    parser.add_argument("--all-modes", action="store_true", help="run every case unoptimized and placed, not a tenth")
    parser.add_argument("--seed", type=int, default=1, help="chooses that tenth")
    options = parser.parse_args()

    folders = sorted(query.parent for root in options.folders for query in root.rglob("query.epl"))
    tenth = set(random.Random(options.seed).sample(folders, math.ceil(len(folders) / 10)))
    cases = [
        Case(folder, options.eplc.resolve(), CHEAP_MODES + COSTLY_MODES * (options.all_modes or folder in tenth))
        for folder in folders
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [failure for failure in pool.map(Case.failure, cases) if failure]
    for failure in failures:
        print("FAILED", failure)
    print(f"{len(cases) - len(failures)} of {len(cases)} cases passed")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main())

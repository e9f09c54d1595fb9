"""The first result, check, plan and compile, and instructions on a Cortex-M4, for the step counter."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Bench, require, words

QUERY = ROOT / "examples/steps/steps.epl"
SYSTEM = ROOT / "examples/steps/wrist.json"


def uncached(bench: Bench, *arguments: str | Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return bench.time_once(["env", f"XDG_CACHE_HOME={cache}", bench.eplc, *arguments]).wall


def seconds(bench: Bench, walk: Path) -> Iterator[tuple[str, float]]:
    replay: list[str | Path] = ["run", QUERY, "--input", f"Accel={walk}"]
    yield "`check`", bench.time([bench.eplc, "check", QUERY]).wall
    yield "`plan`", bench.time([bench.eplc, "plan", QUERY, "--system", SYSTEM]).wall
    yield "`run` on a short walk, from the cache", bench.time([bench.eplc, *replay]).wall
    yield "the same with an empty cache", min(uncached(bench, *replay) for _ in range(bench.pick(1, 3, 5)))
    if bench.size == "full":
        projects = bench.folder / "projects"
        shutil.rmtree(projects, ignore_errors=True)
        build: list[str | Path] = ["compile", QUERY, "--system", SYSTEM, "-o", projects]
        yield "`compile` for four nodes, with an empty cache", uncached(bench, *build)
        yield "the same again", min(bench.time_once([bench.eplc, *build]).wall for _ in range(2))


def instructions(bench: Bench, walk: Path) -> Iterator[tuple[str, float]]:
    for place in ("cheapest", "last"):
        command = words([bench.eplc, "run", QUERY, "--system", SYSTEM, "--input", f"Accel={walk}", "--place", place,
                         "--emulate", "--stats"])
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        counts = re.findall(r"^watch: .* ([\d.]+) instructions", done.stderr, re.MULTILINE)
        require(done.returncode == 0 and len(counts) == 1, f"the emulated run failed:\n{done.stderr}")
        yield f"`--place {place}`", float(counts[0])


def run(bench: Bench) -> None:
    walk = bench.write("walk.csv", bench.output([sys.executable, ROOT / "examples/steps/walk.py"]))
    bench.table("Commands, from start to exit", ["Step counter", "ms"],
                ((name, 1000 * wall) for name, wall in seconds(bench, walk)))
    if bench.size == "full":
        bench.table("Cortex-M4, emulated", ["Watch", "Instructions per sample"], instructions(bench, walk))

"""check, plan and compile, on the step counter."""

import shutil
from collections.abc import Iterator

from harness import ROOT, Bench

QUERY = ROOT / "examples/steps/steps.epl"
SYSTEM = ROOT / "examples/steps/wrist.json"


def rows(bench: Bench) -> Iterator[tuple[str, float]]:
    yield "`check`", 1000 * bench.time([bench.eplc, "check", QUERY]).wall
    yield "`plan`", 1000 * bench.time([bench.eplc, "plan", QUERY, "--system", SYSTEM]).wall
    if bench.size != "smoke":
        projects = bench.folder / "projects"
        shutil.rmtree(projects, ignore_errors=True)
        timing = bench.time_once([bench.eplc, "compile", QUERY, "--system", SYSTEM, "-o", projects])
        yield "`compile`", 1000 * timing.wall


def run(bench: Bench) -> None:
    bench.table("Commands", ["Step counter", "ms"], rows(bench))

"""Queries on events in memory: standard ones, each family of constructs, many keys, many statements."""

import json
import shlex
from typing import Any

from harness import Bench, require
from memory.workloads import OURS_ALONE, STANDARD, TABLES, Workload


def measure(bench: Bench, workload: Workload) -> list[str | float | None]:
    events = workload.stream.file(bench.folder, bench.pick(2_000, 250_000, 2_500_000))

    def figures(text: str, *command: str) -> Any:
        query = bench.write("memory.epl", workload.stream.schema() + text)
        return json.loads(bench.output([*command, query, "--input", f"S={events}"]))

    ours = figures(workload.text, str(bench.eplc), "bench", "--json")
    rate = ours["events_per_cpu_s"] / 1e6
    if not bench.esper or workload.name in OURS_ALONE:
        return [workload.name, ours["results"], rate, None, None]
    theirs = figures(workload.epl or workload.text, *shlex.split(bench.esper))
    require(workload.epl is not None or ours["results"] == theirs["results"],
            f"{workload.name}: eplc gives {ours['results']} results, and Esper {theirs['results']}")
    their_rate = theirs["events_per_cpu_s"] / 1e6
    return [workload.name, ours["results"], rate, their_rate, rate / their_rate]


def run(bench: Bench) -> None:
    for title, workloads in bench.pick({"Standard queries": STANDARD[:2]}, TABLES, TABLES).items():
        if chosen := [workload for workload in workloads if bench.wants(workload.name)]:
            bench.table(f"{title}: million events per CPU-second", ["Workload", "Results", "eplc", "Esper", "Ratio"],
                        (measure(bench, workload) for workload in chosen))

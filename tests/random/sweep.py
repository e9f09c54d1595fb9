#!/usr/bin/env python3
"""Runs random programs in ways that must not change their rows, and shrinks what differs into cases.

A bundle is some programs that are compiled together. `NAME:SEED` names one, and always draws the same.
"""

from __future__ import annotations

import argparse
import math
import os
import resource
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from bundle import draw
from comparisons import COMPARISONS, UNOPTIMIZED, Check, Setting
from shrink import save_case, shrink
from trial import NO_PLAN, Bench, Finding, Trial, difference, program_of


@dataclass(frozen=True)
class Sweep:
    reference: Path
    subject: Path
    flags: str = ""
    cases: Path | None = None
    shrinks: bool = True
    size: int | None = None

    def run(self, bundles: list[str], jobs: int = 1) -> Tally:
        total = Tally()
        with ThreadPoolExecutor(jobs) as pool:
            for tally in pool.map(self.run_bundle, bundles):
                for finding in tally.findings:
                    print(finding, flush=True)
                total.add(tally)
        return total

    def run_bundle(self, bundle: str) -> Tally:
        comparison, dice, tally = COMPARISONS[bundle.split(":")[0]], Random(bundle), Tally()
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(self.reference, self.subject, Path(folder))
            trial = draw(replace(comparison, size=self.size or comparison.size), dice, bench,
                         lambda message: tally.refusals.update([message]))
            expected = bench.expect(trial)
            for check in comparison.checks(Setting(dice, trial.lines, self.flags)):
                actual = bench.run(trial, check.way) if expected.status == 0 else expected
                if actual.status == NO_PLAN:
                    tally.programs["not run: no plan meets the system's limits"] += len(trial.programs)
                    return tally
                if finding := difference(expected, actual, check.way):
                    tally.findings.append(self.report(bundle, bench, trial, check, finding))
                    return tally
                tally.programs[check.name] += len(check.witness(bench, trial, check.way, actual))
            tally.programs["in all"] += len(trial.programs)
            if UNOPTIMIZED in trial.plain_options:
                tally.programs["optimized against unoptimized"] += len(trial.programs)
            tally.programs["that gave rows"] += len(set(map(program_of, expected.rows())))
        return tally

    def report(self, bundle: str, bench: Bench, trial: Trial, check: Check, finding: Finding) -> str:
        def fails(smaller: Trial) -> bool:
            again = bench.judge(smaller, check.way)
            return again is not None and again.kind == finding.kind

        last = finding
        if self.shrinks:
            trial = shrink(trial, finding.suspects, fails)
            last = bench.judge(trial, check.way) or finding
        if self.cases:
            save_case(self.cases / bundle.replace(":", "-"), trial, check.way, bench.expect(trial).results)
        query = trial.query() if self.shrinks else "".join(map(trial.text_of, finding.suspects[:3]))
        return f"FAILED {bundle}, {check.name}: {finding.kind}\n{query}{last.detail}\n"


@dataclass
class Tally:
    programs: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    findings: list[str] = field(default_factory=list)

    def add(self, other: Tally) -> None:
        self.programs.update(other.programs)
        self.refusals.update(other.refusals)
        self.findings += other.findings


def bundles_for(programs: int, first_seed: int, names: list[str]) -> list[str]:
    """A name without a seed stands for its share of the programs."""
    shared = {name: COMPARISONS[name] for name in names if ":" not in name}
    whole = sum(comparison.share for comparison in shared.values())
    return [name for name in names if ":" in name] + [
        f"{name}:{first_seed + n}" for name, comparison in shared.items()
        for n in range(math.ceil(programs * comparison.share / whole / comparison.size))]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=[name for name in COMPARISONS if name != "flink"],
                        metavar="NAME[:SEED]", help=f"of {', '.join(COMPARISONS)}; by default all but flink")
    parser.add_argument("--programs", type=int, default=500, help="how many, at least")
    parser.add_argument("--seed", type=int, default=1, help="of each comparison's first bundle")
    parser.add_argument("--size", type=int, help="programs in a bundle, in place of each comparison's own number")
    parser.add_argument("--eplc", type=Path, default=os.environ.get("EPLC", "build/bin/eplc"))
    parser.add_argument("--reference", type=Path, help="another eplc for the plain way")
    parser.add_argument("--flags", default="", help="more flags for the generated code, such as -fsanitize=address")
    parser.add_argument("--cases", type=Path, default="build/random", help="where findings are saved")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--refusals", action="store_true", help="list why programs were drawn again")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    sweep = Sweep((options.reference or options.eplc).resolve(), options.eplc.resolve(), options.flags, options.cases,
                  not options.no_shrink, options.size)
    tally = sweep.run(bundles_for(options.programs, options.seed, options.names), options.jobs)
    for name, count in (tally.programs + tally.refusals if options.refusals else tally.programs).most_common():
        print(f"{count:6} {name}")
    seconds = sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"{len(tally.findings)} bundles failed; {seconds:.0f} CPU-seconds")
    return 1 if tally.findings else 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Rewrites targets/instructions.json from runs in QEMU. Run it when generated code or the runtime has changed.

Each probe is a small query. `eplc plan --sample` says how often each operation ran in it, and counts the instructions
of its Cortex-M program. What the operations of earlier probes do not explain is the cost of those that are new in it.
The table is then tried on the examples.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "targets/instructions.json"
SCHEMA = ("create schema S(ts long, k int, i int, j int, l long, m long, f float, g float, d double, e double,"
          " s string, wave short);\n")
#: An instruction or two that no probe can part from their neighbours, and the copy of a foreign protocol.
ASSUMED = {"filter": 2.0, "load": 2.0, "logic": 2.0, "copy": 4.0}
#: A probe says nothing of an operation that it runs fewer times a second.
RARE = 0.5


@dataclass(frozen=True)
class Probe:
    query: str
    #: The keys of a link over which the watch sends the results; without them it keeps them.
    link: dict[str, str] | None = None
    latency: str = "60 s"


def select(what: str, rest: str = "") -> Probe:
    return Probe(f"select {what} from S{rest}")


PAIRS = [("i", "j"), ("l", "m"), ("f", "g"), ("d", "e")]
SCALARS = [
    select("i"), *(select(f"{a} {sign} {b}") for sign in "+*" for a, b in PAIRS),
    select("i", "(l > 99999999999)"), select("i", "(f > 200f)"), select("i", "(d > 200.0)"),
    select("i % 7"), select("l % 1007"), select("f % g"), select("d / e"),
    select("cast(wave, int)"), select("cast(i, long)"), select("cast(i, float)"), select("cast(i, double)"),
    select("Math.sqrt(d)"), select("Math.pow(d, 0.3)"), select("Math.sin(d) + Math.log(d)"),
    select("i", "(s = 'west')"), select("ts.getHourOfDay()"), select("prior(1, i)"),
    select("count(*)"), select("count(*)", " group by k"), select("sum(i)"), select("count(*)", "#time_batch(5 sec)"),
]
STATEFUL = [
    select("count(*)", "#length(20)"), select("count(*)", "#time(2 sec)"), select("count(*)", "#unique(k)"),
    select("max(i)", "#length(20)"), select("median(d)", "#length(20)"),
    select("i", " output first every 1 sec"), select("i", " output last every 1 sec"),
    select("(select w.j from S#lastevent w)"),
    select("a.i", "(i > 0)#length(1) a, S(i <= 0)#length(1) b"),
    select("*", " match_recognize (measures A.i as a pattern (A B) define A as A.k = 1, B as B.k = 2)"),
    select("*", " match_recognize (measures A.i as a pattern (A B+ C D) define A as A.i > 0, B as B.j > 0,"
                " C as C.j <= 0, D as D.k > 4)"),
    Probe("select a.i from pattern [every (a=S(k = 1) -> S(k = 2))]"),
]
#: The probes of one stage are fitted together.
STAGES = [
    [select("i", "(k = 77)"), select("i", "(k = 77 or i = 7777 or j = 7777)")],
    *([probe] for probe in SCALARS),
    *([select(what), select(what, "#time_batch(30 sec)")] for what in ("sum(d)", "stddev(d)")),
    *([probe] for probe in STATEFUL),
    [Probe("select wave from S", {}), Probe("select i, j, l from S", {}), Probe("select ts, k, wave from S", {}),
     Probe("select wave from S", {}, "200 ms")],
    [Probe("select i, j, wave from S", {"codec": "plain"})],
]
#: Its query, its stream, and the script that makes its data.
EXAMPLES = [("steps/steps.epl", "Accel", "steps/walk.py"), ("falls/monitor.epl", "Accel", "falls/day.py"),
            ("ecg/patch.epl", "Ecg", "ecg/heart.py")]

#: How often each operation ran in a second, and the instructions that they took together.
Count = tuple[Counter[str], float]


def write_sample(path: Path) -> None:
    noise = random.Random(1)
    rows = ["ts,k,i,j,l,m,f,g,d,e,s,wave"]
    for n in range(1500):
        whole = [noise.randint(-size, size) for size in (3000, 3000, 10**10, 10**6)]
        real = [round(noise.uniform(0.5, 100), 3) for _ in range(4)]
        cells = [n * 100, noise.randrange(10), *whole, *real, noise.choice(["north", "south", "east"]),
                 round(noise.gauss(2000 * math.sin(n / 5), 30))]
        rows.append(",".join(map(str, cells)))
    path.write_text("\n".join(rows) + "\n")


def system_of(profile: str, probe: Probe) -> dict[str, Any]:
    links = [] if probe.link is None else [{"from": "watch", "to": "cloud", "type": "ble", **probe.link}]
    fields = {"k": {"keys": 10}, "s": {"length": 8}} if probe.query else {}
    return {"nodes": {"watch": {"profile": profile}, "cloud": {"profile": "server"}}, "links": links,
            "sources": {"*": {"at": "watch", "max_rate": "300 Hz", "fields": fields}},
            "outputs": {"*": {"to": "cloud" if links else "watch", "max_latency": probe.latency}}}


def count(eplc: str, query: Path, sample: str, system: dict[str, Any], folder: Path) -> Count:
    (folder / "system.json").write_text(json.dumps(system))
    command = [eplc, "plan", str(query), "--system", str(folder / "system.json"), "--place", "first", "-o", "-"]
    plan = json.loads(subprocess.run([*command, "--sample", sample], check=True, stdout=subprocess.PIPE).stdout)
    plan = plan["chosen"]
    watch = plan["nodes"]["watch"]
    if watch["instructions_basis"] != "emulated":
        sys.exit(f"nothing was counted in QEMU for: {query.read_text()}")
    operations: Counter[str] = Counter()
    for operator in plan["operators"]:
        operations.update(operator["operations_per_s"] if operator["node"] == "watch" else {})
    for link in plan["links"]:
        operations.update({"code_" + link["codec"]: link["values_per_s"], "code_byte": link["bytes_per_s"],
                           "code_frame": link["frames_per_s"]})
    return operations, watch["instructions_per_s"]


def predict(table: dict[str, float], operations: Counter[str]) -> float:
    return sum(table.get(name, 0) * times for name, times in operations.items())


def fit(table: dict[str, float], counts: list[Count]) -> None:
    """Adds the new operations, by coordinate descent on the relative errors. None takes less than one instruction."""
    new = sorted({name for operations, _ in counts for name in operations if operations[name] > RARE} - set(table))
    table.update(dict.fromkeys(new, 1.0))
    for name in new * 500:
        slope = sum(ran[name] * (total - predict(table, ran)) / total**2 for ran, total in counts)
        table[name] = max(table[name] + slope / sum((ran[name] / total)**2 for ran, total in counts), 1)


def count_probe(eplc: str, probe: Probe, folder: Path) -> tuple[Count, Count]:
    """On a Cortex-M3 and a Cortex-M4, which differ only in single-precision arithmetic."""
    (folder / "probe.epl").write_text(f"{SCHEMA}{probe.query};\n")
    job = (eplc, folder / "probe.epl", f"S={folder / 'sample.csv'}")
    on_m4 = count(*job, system_of("nrf52840", probe), folder)
    print(f"{on_m4[1] / 10:8.0f} instructions an event: {probe.query}", file=sys.stderr)
    has_floats = any(name.endswith(".float") for name in on_m4[0])
    return count(*job, system_of("pebble", probe), folder) if has_floats else on_m4, on_m4


def make_tables(eplc: str, folder: Path) -> list[dict[str, float]]:
    write_sample(folder / "sample.csv")
    tables = [dict(ASSUMED), dict(ASSUMED)]
    for stage in STAGES:
        counts = [count_probe(eplc, probe, folder) for probe in stage]
        for processor, table in enumerate(tables):
            fit(table, [each[processor] for each in counts])
    return tables


def try_on_examples(eplc: str, table: dict[str, float], folder: Path) -> None:
    for query, stream, script in EXAMPLES:
        made = subprocess.run([sys.executable, ROOT / "examples" / script], check=True, capture_output=True)
        (folder / "example.csv").write_bytes(made.stdout)
        system = system_of("nrf52840", Probe("", {}))
        operations, total = count(eplc, ROOT / "examples" / query, f"{stream}={folder / 'example.csv'}", system, folder)
        print(f"examples/{query}: the table is off by {predict(table, operations) / total - 1:+.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eplc", default=str(ROOT / "build/bin/eplc"))
    eplc = parser.parse_args().eplc
    with tempfile.TemporaryDirectory() as folder:
        m3, m4 = make_tables(eplc, Path(folder))
        if missing := set(re.findall(r'^  "(.*)":', TABLE.read_text(), re.MULTILINE)) - set(m4):
            sys.exit(f"no probe runs {', '.join(sorted(missing))}; add one, or take them out of the table")
        rows = ",\n".join(f'  "{name}": [{m3[name]:.0f}, {m4[name]:.0f}]' for name in sorted(m4))
        TABLE.write_text(
            "// Instructions for each operation on [Cortex-M3, Cortex-M4]. bench/count_instructions.py writes this.\n"
            f"{{\n{rows}\n}}\n")
        try_on_examples(eplc, m4, Path(folder))


if __name__ == "__main__":
    main()

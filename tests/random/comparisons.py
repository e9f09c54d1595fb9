"""The ways of running that are compared with the plain way, and how to tell that a program really went that way."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random

import systems
from events import Json
from trial import Bench, Outcome, Trial, Way

Witness = Callable[[Bench, Trial, Way, Outcome], set[int]]
CLANG = "clang++-19 -O0 -w"
UNOPTIMIZED = "--no-optimize"
LONG_HISTORY = "--history 1d"
GCC = "g++ -O1 -march=native -w"


def all_programs(_bench: Bench, trial: Trial, _way: Way, _outcome: Outcome) -> set[int]:
    return set(trial.programs)


def split_by(what: str) -> Witness:
    return lambda _bench, trial, _way, run: set(trial.programs) if f"lanes, by {what}" in run.messages else set()


def in_columns(bench: Bench, _trial: Trial, _way: Way, _outcome: Outcome) -> set[int]:
    code = bench.ask("run", "--print-code").results
    return set(map(int, re.findall(r"take_a(\d+)_source", code) + re.findall(r"\bp(\d+)_\w+_columns\b", code)))


def placed_so(test: Callable[[set[str]], bool]) -> Witness:
    """`test` gets the nodes on which a program has operators, apart from its outputs."""
    def witness(bench: Bench, trial: Trial, way: Way, _outcome: Outcome) -> set[int]:
        place = way.options[way.options.index("--place") + 1]
        plan = json.loads(bench.ask("plan", "--system", "system.json", "--place", place, "-o", "-").results)
        owners, nodes = trial.program_of_line(), defaultdict(set)
        for operator in plan["chosen"]["operators"]:
            if (line := int(operator["source"].split(":")[1])) in owners and operator["kind"] != "sink":
                nodes[owners[line]].add(operator["node"])
        return {number for number in nodes if test(nodes[number])}
    return witness


ON_FIRST_NODE = placed_so(lambda nodes: "a" in nodes)


@dataclass(frozen=True)
class Check:
    """Under `name` are counted the programs that `witness` gives."""

    name: str
    way: Way
    witness: Witness = all_programs


@dataclass(frozen=True)
class Setting:
    """`flags` are added to the command that compiles the generated code."""

    dice: Random
    lines: list[Json]
    flags: str

    def way(self, options: str = "", compiler: str = CLANG, system: Json | None = None, padding: int = 0) -> Way:
        placed = ("--system", "system.json") if system else ()
        return Way((*options.split(), *placed, "--compiler", f"{compiler} {self.flags}".strip()), system, padding)

    def built_in(self, options: str = "", padding: int = 0) -> Way:
        """With the Clang inside eplc, unless there are flags."""
        return self.way(options) if self.flags else Way(tuple(options.split()), padding=padding)

    def seed(self) -> int:
        return self.dice.randrange(1000)

    def faults(self) -> str:
        return f"--faults drop=0.2,repeat=0.1,reorder=0.1,kill=3,seed={self.seed()}"


def one_node(setting: Setting) -> Iterator[Check]:
    yield Check("in batches", setting.built_in(f"--batch-size {setting.dice.choice([2, 5, 1024, 1024])}"))
    yield Check("saved and restored", setting.built_in(f"--checkpoint-every {setting.dice.choice([1, 1, 7])}"))


def optimized_code(setting: Setting) -> Iterator[Check]:
    yield Check("Clang -O2", setting.built_in(padding=2000))
    yield Check("saved and restored", setting.built_in("--checkpoint-every 3", padding=2000))


def gcc(setting: Setting) -> Iterator[Check]:
    yield Check("GCC", setting.way(compiler=GCC))
    yield Check("saved and restored", setting.way("--checkpoint-every 3", compiler=GCC))


def columns(setting: Setting) -> Iterator[Check]:
    compiler = setting.dice.choice([CLANG] * 6 + [GCC, "clang++-19 -O2 -march=native -w"])
    compiler = CLANG if setting.flags else compiler
    yield Check("a column at a time", setting.way(compiler=compiler), in_columns)
    yield Check("in batches", setting.way(f"--batch-size {setting.dice.randint(30, 300)}", compiler))
    yield Check("saved and restored", setting.way(f"--checkpoint-every {setting.dice.randint(400, 1500)}", compiler))


def column_links(setting: Setting) -> Iterator[Check]:
    place = setting.dice.choice(["last", "last", "first", f"random:{setting.seed()}"])
    yield Check("placed, with a column codec",
                setting.way(f"--place {place}", system=systems.servers_with_columns(setting.dice)))


def threads(what: str) -> Callable[[Setting], Iterator[Check]]:
    def checks(setting: Setting) -> Iterator[Check]:
        yield Check("text on threads", setting.way("--threads 2", padding=8000))
        options = f"--threads {setting.dice.randint(2, 4)} --split-after {setting.dice.randrange(4)}"
        yield Check(f"split by {what}", setting.way(options, padding=8000), split_by(what))
    return checks


def placed(setting: Setting) -> Iterator[Check]:
    system, place = systems.servers(setting.dice), f"--place random:{setting.seed()}"
    yield Check("placed at random", setting.way(place, system=system))
    yield Check("with faults", setting.way(f"{place} {setting.faults()}", system=system))


def fleet(setting: Setting) -> Iterator[Check]:
    system = systems.fleet(setting.dice)
    place = "--place " + setting.dice.choice(["first", "first", f"random:{setting.seed()}"])
    yield Check("on the devices of a fleet", setting.way(place, system=system), ON_FIRST_NODE)
    yield Check("with faults", setting.way(f"{place} {setting.faults()}", system=system))


def bounded(setting: Setting) -> Iterator[Check]:
    yield Check("in fixed memory", setting.way("--place first", system=systems.board(setting.dice, setting.lines)),
                ON_FIRST_NODE)


def cortex_m(setting: Setting) -> Iterator[Check]:
    system = systems.board(setting.dice, setting.lines)
    yield Check("on an emulated Cortex-M4", setting.way("--place first --emulate", system=system), ON_FIRST_NODE)


def revised(setting: Setting) -> Iterator[Check]:
    for name, options in (("revised", ""), ("revised, saved and restored", "--checkpoint-every 7")):
        yield Check(name, replace(setting.built_in(f"{LONG_HISTORY} {options}"), detour=setting.seed()))


def revised_on(system: Callable[[Random], Json], name: str) -> Callable[[Setting], Iterator[Check]]:
    def checks(setting: Setting) -> Iterator[Check]:
        way = setting.way(f"{LONG_HISTORY} --place random:{setting.seed()}", system=system(setting.dice))
        yield Check(name, replace(way, detour=setting.seed()))
    return checks


def flink(setting: Setting) -> Iterator[Check]:
    yield Check("on Flink", Way(("--engine", "flink", "--parallelism", str(setting.dice.randint(2, 4)))))


@dataclass(frozen=True)
class Comparison:
    """`size` programs of the grammar's `rule` are compiled together. A sweep gives it `share` parts of its programs."""

    checks: Callable[[Setting], Iterator[Check]]
    share: int
    rule: str = "program"
    size: int = 25
    without: frozenset[str] = frozenset()
    drains: bool = True
    plain_options: tuple[str, ...] = (UNOPTIMIZED,)


# GCC and newlib round these in their own way.
LIBM = frozenset({"libm"})
# Left to itself, eplc would optimize the code for a long input.
SLOWLY = (UNOPTIMIZED, "--compiler", CLANG)

COMPARISONS = {
    # Both ways load the same code, which halves the cost.
    "state": Comparison(one_node, 30, plain_options=()),
    "optimizer": Comparison(one_node, 30),
    "optimized_code": Comparison(optimized_code, 2),
    "gcc": Comparison(gcc, 2, without=LIBM),
    "columns": Comparison(columns, 3, "by_columns", 10, plain_options=SLOWLY),
    "column_links": Comparison(column_links, 1, "by_columns", 10, plain_options=SLOWLY),
    "threads_by_key": Comparison(threads("key"), 3, "by_key", 10, frozenset({"failing_int"}), drains=False),
    "threads_by_statement": Comparison(threads("statement"), 3, "query", drains=False),
    "placed": Comparison(placed, 10),
    "fleet": Comparison(fleet, 8, "in_fleet"),
    "bounded": Comparison(bounded, 6),
    "cortex_m": Comparison(cortex_m, 2, without=LIBM),
    "revised": Comparison(revised, 8),
    "revised_by_key": Comparison(revised, 3, "by_key", 10),
    "revised_across_links": Comparison(revised_on(systems.servers, "revised across links"), 3),
    "revised_in_fleet": Comparison(revised_on(systems.fleet, "revised in a fleet"), 3, "in_fleet"),
    "flink": Comparison(flink, 2, "in_fleet"),
}

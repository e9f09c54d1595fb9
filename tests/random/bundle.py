"""Draws programs that eplc accepts, with an input for them."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from comparisons import Comparison
from events import long_log, short_log
from trial import Bench, Trial, Way
from writer import Writer, rules

SHARING = 3


def schemas_of(streams: list[str]) -> str:
    fields = rules()["fields"][0]
    return "create schema Point(x int, y double);;" + "".join(f"create schema {name}({fields});;" for name in streams)


def draw(comparison: Comparison, dice: Random, bench: Bench, on_refusal: Callable[[str], None]) -> Trial:
    """The grammar knows types but not every rule of the language, so a refused program is drawn again."""
    numbers = range(comparison.size)
    # A statement that has its stream to itself gets other column code than those that share one.
    is_long = comparison.rule == "by_columns"
    first = [("A" if n < SHARING else f"A{n}") if is_long else "A" for n in numbers]
    streams = sorted(set(first)) if is_long else ["A", "B"]

    def program(number: int) -> str:
        return Writer(dice, number, (first[number], "B"), comparison.without).program(comparison.rule)

    lines = long_log(dice, streams) if is_long else short_log(dice)
    options = ["--start", str(lines[0]["time"] - dice.choice([0, 250]))] * dice.randrange(2)
    options += ["--drain"] * (comparison.drains and dice.random() < 0.5)
    trial = Trial(schemas_of(streams), {n: program(n) for n in numbers}, [], tuple(options), comparison.plain_options)
    while refused := refusals(trial, bench):
        for message in refused.values():
            on_refusal(message)
        trial = replace(trial, programs=trial.programs | {n: program(n) for n in refused})
    return replace(trial, lines=lines)


def refusals(trial: Trial, bench: Bench) -> dict[int, str]:
    """The first error of each program."""
    trial.write(bench.folder, Way(()))
    errors = re.findall(r"^query\.epl:(\d+):\d+: error: (.*)", bench.check().messages, re.MULTILINE)
    owners = trial.program_of_line()
    return {owners[int(line)]: message for line, message in reversed(errors)}

"""Writes programs from the rules in grammar/.

A rule is `name:` and then an indented line for each choice, with its weight in front as `3*`. In a choice:

  {rule}        a choice of that rule. If there is a `rule.leaf`, deep terms take that instead.
  {$rule}       the same, but chosen once for the whole program
  {rule:a b}    with the rows a and b in scope, where {row} gives `a.` or `b.`; {rule:} has just the one bare row
  {rule:A=d}    with the rule `d` in place of the rule `A`
  «...»         half of the time
  {name}, {out} a new column name, and the annotation of a new output
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from random import Random

from marks import spans

SLOT = re.compile(r"\{(\$?)([A-Za-z][\w.]*)(?::([\w =]*))?\}")
DEEPEST = 3


@cache
def rules() -> dict[str, list[str]]:
    """A choice is listed as often as it weighs."""
    found: dict[str, list[str]] = {}
    for path in sorted((Path(__file__).parent / "grammar").glob("*.txt")):
        for name, lines in re.findall(r"^([\w.]+):\n((?:  .*\n)+)", path.read_text(encoding="utf-8"), re.MULTILINE):
            assert name not in found, f"{path} defines '{name}' again"
            choices = re.findall(r"^  (?:(\d+)\* ?)?(.*)$", lines, re.MULTILINE)
            found[name] = [choice for weight, choice in choices for _ in range(int(weight or 1))]
    return found


@dataclass(frozen=True)
class Scope:
    rows: tuple[str, ...] = ("",)
    swapped: dict[str, str] = field(default_factory=dict)
    depth: int = 0

    def entered(self, words: list[str]) -> Scope:
        swaps = dict(word.split("=") for word in words if "=" in word)
        rows = tuple(f"{word}." for word in words if "=" not in word)
        return replace(self, rows=rows or (self.rows if swaps else ("",)), swapped=self.swapped | swaps)


class Writer:
    """Of one program. Its outputs are named `p{number}_...`, and it never takes a rule that is in `without`."""

    def __init__(self, dice: Random, number: int, streams: tuple[str, str], without: frozenset[str]) -> None:
        self.dice = dice
        self.fixed = {"p": str(number), "A": streams[0], "B": streams[1]}
        self.without = without
        self.chosen: dict[str, str] = {}
        self.names = 0

    def program(self, rule: str) -> str:
        return self.expand(rule, Scope())

    def expand(self, name: str, scope: Scope) -> str:
        name = scope.swapped.get(name, name)
        if name in self.fixed:
            return self.fixed[name]
        if name == "row":
            return self.dice.choice(scope.rows)
        if name in ("name", "out"):
            self.names += 1
            return f"c{self.names}" if name == "name" else f"@name('p{self.fixed['p']}_{self.names}')"
        if f"{name}.leaf" not in rules():
            return self.fill(self.choose(name), scope)
        goes_on = self.dice.random() < 0.55 * (1 - scope.depth / DEEPEST)
        choice = self.choose(name if goes_on else f"{name}.leaf")
        return f"‹{self.fill(choice, replace(scope, depth=scope.depth + 1))}›"

    def choose(self, name: str) -> str:
        while True:
            choice = self.dice.choice(rules()[name])
            if self.without.isdisjoint(slot[2] for slot in SLOT.finditer(choice)):
                return self.toss(choice)

    def toss(self, choice: str) -> str:
        dropped = sorted(span for span in spans(choice, "«»") if self.dice.random() < 0.5)
        kept, at = "", 0
        for begin, end in dropped:
            kept += choice[at:begin]
            at = max(at, end)
        return kept + choice[at:]

    def fill(self, choice: str, scope: Scope) -> str:
        def text_of(slot: re.Match[str]) -> str:
            once, name, words = slot.groups()
            inner = scope if words is None else scope.entered(words.split())
            if not once:
                return self.expand(name, inner)
            if name not in self.chosen:
                self.chosen[name] = self.expand(name, inner)
            return self.chosen[name]
        return SLOT.sub(text_of, choice)

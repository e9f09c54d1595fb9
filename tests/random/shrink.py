"""Makes a failing trial small, and saves it as a case for tests/cases."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from marks import plain, simpler
from trial import Trial, Way

Item = TypeVar("Item")
Fails = Callable[[Trial], bool]


def fewest(items: list[Item], fails: Callable[[list[Item]], bool]) -> list[Item]:
    """Leaves out halves, then quarters, and so on down to single items."""
    size = len(items)
    while size > 1:
        size = (size + 1) // 2
        for end in range(len(items), 0, -size):
            rest = items[:max(end - size, 0)] + items[end:]
            if rest and fails(rest):
                items = rest
    return items


def simplest(text: str, fails: Callable[[str], bool]) -> str:
    tried = {plain(text)}
    while True:
        for candidate in simpler(text):
            if plain(candidate) not in tried:
                tried.add(plain(candidate))
                if fails(candidate):
                    text = candidate
                    break
        else:
            return text


def shrink(trial: Trial, suspects: list[int], fails: Fails) -> Trial:
    """Programs first, then their statements and clauses, and last the rows, whose trials compile nothing."""
    def of(numbers: list[int]) -> Trial:
        return replace(trial, programs={number: trial.programs[number] for number in numbers})

    def with_text(number: int, text: str) -> Trial:
        return replace(trial, programs=trial.programs | {number: text})

    alone = suspects[:1]
    trial = of(alone if alone and fails(of(alone)) else fewest(list(trial.programs), lambda some: fails(of(some))))
    for number, program in trial.programs.items():
        trial = with_text(number, simplest(program, lambda text: fails(with_text(number, text))))
    trial = replace(trial, lines=fewest(trial.lines, lambda lines: fails(replace(trial, lines=lines))))
    bare = without_unread_fields(trial)
    return bare if fails(bare) else trial


def without_unread_fields(trial: Trial) -> Trial:
    read = {"id", "k", *re.findall(r"\w+", plain(";;".join(trial.programs.values())))}
    schemas = re.sub(r"«, (\w+) .*?»", lambda field: field[0] if field[1] in read else "", trial.schemas)
    lines = [line | {"event": {name: value for name, value in line["event"].items() if name in read}}
             if "event" in line else line for line in trial.lines]
    return replace(trial, schemas=schemas, lines=lines)


def save_case(folder: Path, trial: Trial, way: Way, expected: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    trial.write(folder, way)
    (folder / "expected.jsonl").write_text(expected, encoding="utf-8")
    meta = {"args": ["--input", "input.jsonl", *trial.options], "modes": [way.options]}
    (folder / "meta.json").write_text(json.dumps(meta) + "\n")

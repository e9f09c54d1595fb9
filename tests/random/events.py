"""Random input: stretches that each have their own pace, nulls and awkward values."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

Json = dict[str, Any]

DEVICES = 5
EDGES: dict[str, list[Any]] = {
    "h": [-2**15, 2**15 - 1],
    "n": [-2**31, 2**31 - 1, 46341, -1],
    "g": [-2**63, 2**63 - 1, 2**53 + 1, 10**15, -1],
    "f": ["NaN", "Infinity", -0.0, 3.4e38, 1e-45, 16777217],
    "v": ["NaN", "Infinity", "-Infinity", -0.0, 1e308, -1e308, 5e-324, 1e18, 1e-30, 2147483647.5],
    "s": ["", "A", "é", "a longer key than most"],
    "t": ["", " ab ", "É😀ß", 'q"\\\n\t,', "50%", "-12", "1e3", "a\0b", "ab" * 20],
}


@dataclass(frozen=True)
class Stretch:
    """`nulls` and `edges` are the shares of such values."""

    gaps: list[int]
    keys: range
    nulls: float
    edges: float
    digits: int

    def event(self, dice: Random, number: int, time: int) -> Json:
        key = dice.choice(self.keys)
        values: Json = {
            "s": dice.choice(["a", "a", "b", "ab"]), "ok": dice.random() < 0.6, "h": dice.randrange(-3, 4),
            "n": dice.randrange(7), "g": dice.choice([dice.randrange(5), time + dice.randrange(-900, 900)]),
            "f": round(dice.uniform(-2, 6), self.digits), "v": round(dice.uniform(-2, 6), self.digits),
            "t": dice.choice(["1", "7", "a", "ba", "abc"]), "xs": dice.choices(range(6), k=dice.randrange(5)),
            "at": {"x": dice.randrange(4), "y": dice.randrange(9) / 2},
            "extra": dice.choice([1, 2.5, "3", True, [1], {"a": 1}, None])}
        values |= {name: dice.choice(edges) for name, edges in EDGES.items() if dice.random() < self.edges}
        given = {name: value for name, value in values.items() if dice.random() >= self.nulls}
        return {"id": number, "ts": time, "k": key, "z": key % 2, **given}


def short_log(dice: Random) -> list[Json]:
    """Events of A and B, most of them on the grid of the programs' periods, so that they meet timers."""
    time = dice.choice([0, 0, 250, 1_700_000_000_000])
    lines: list[Json] = []
    while len(lines) < 150:
        gaps = dice.choice([[0, 0, 250], [250, 500], [0, 0, 1, 249, 250, 1000, 2500], [0] * 9 + [8000]])
        stretch = Stretch(gaps, range(dice.choice([1, 3, DEVICES, DEVICES])), dice.choice([0, 0.1, 0.1, 0.4]),
                          dice.choice([0, 0.05, 0.3]), dice.choice([0, 1, 17]))
        streams = dice.choice(["A", "AAB", "AAB", "AB"])
        for _ in range(dice.randrange(10, 40)):
            time += dice.choice(stretch.gaps)
            lines.append({"stream": dice.choice(streams), "time": time, "event": stretch.event(dice, len(lines), time)})
    return lines + [{"time": time + 9000}] * dice.randrange(2)


def long_log(dice: Random, streams: list[str]) -> list[Json]:
    """The same few thousand events for each stream in turn, so that they come in long batches."""
    events = list(long_run(dice))
    length = events[-1]["ts"] + 1
    return [{"stream": stream, "time": event["ts"] + turn * length, "event": event}
            for turn, stream in enumerate(streams) for event in events]


def long_run(dice: Random) -> Iterator[Json]:
    time = count = 0
    while count < 3000:
        first = dice.choice([0] * 5 + [-20, 1000, 2**31 - 400])
        stretch = Stretch(dice.choice([[0, 0, 0, 1], [1], [0] * 200 + [900], [0, 7]]),
                          range(first, first + dice.choice([1, 4, 30, 300])), dice.choice([0, 0, 0, 0.1, 0.9]),
                          dice.choice([0, 0, 0, 0, 0.01]), dice.choice([0, 2, 17]))
        for count in range(count + 1, count + dice.randrange(50, 900)):
            time += dice.choice(stretch.gaps)
            event = stretch.event(dice, count, time)
            yield {name: value for name, value in event.items() if name not in ("t", "xs", "at", "extra")}


def promises(lines: list[Json]) -> Json:
    """The tightest that a system file can say of this input, so that a bound that is too low loses rows."""
    events = [line["event"] for line in lines if "event" in line]
    names = "k z s ok h n g f v t".split()
    fields: Json = {name: {"keys": len({json.dumps(event.get(name)) for event in events})} for name in names}
    for name in "st":
        fields[name]["length"] = max(len(event.get(name, "").encode()) for event in events)
    for name in "kh":
        values = [event.get(name, 0) for event in events]
        fields[name]["range"] = [min(values), max(values)]
    fields["xs"] = {"items": max(len(event.get("xs", [])) for event in events)}
    return {"max_rate": "4 Hz", "burst": max(burst(lines, stream, 250) for stream in "AB"), "fields": fields}


def burst(lines: list[Json], stream: str, gap: int) -> int:
    """How far the stream ever runs ahead of one event in each `gap` milliseconds."""
    most, due = 1, 0
    for time in (line["time"] for line in lines if line.get("stream") == stream):
        due = max(due, time) + gap
        most = max(most, -((time - due) // gap))
    return most

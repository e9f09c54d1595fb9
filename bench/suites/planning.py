"""Whole runs of `eplc plan -o plan.json`, for several shapes of graph, on one wearer's devices and on a fleet."""

import json
import random
from collections.abc import Callable, Iterator
from typing import Any

from harness import Bench, require

SCHEMA = "create schema {}(device int, x int, y int, z int);"


def threshold(dice: random.Random) -> str:
    return f"{dice.choice('xyz')} {dice.choice(['>', '<', '=', '!='])} {dice.randrange(10000)}"


def summary(dice: random.Random, stream: str) -> str:
    """A query that keeps state for each device."""
    function = f"{dice.choice(['sum', 'max', 'avg', 'stddev'])}(x * {dice.randrange(2, 99)} + y)"
    window = f"#groupwin(device)#{dice.choice(['length', 'length_batch'])}({dice.randrange(4, 100)})"
    return (f"select device, {function} as v from {stream}({threshold(dice)}){window} group by device "
            f"having {function} > {dice.randrange(10000)};")


def chain(dice: random.Random, operators: int) -> Iterator[str]:
    yield SCHEMA.format("T0")
    steps = operators // 3
    for step in range(steps):
        yield (f"insert into T{step + 1} select device, x + y * {step + 2} as x, y - z as y, z * x as z "
               f"from T{step} where x + y + z != {dice.randrange(10000)};")
    yield f"select device, x from T{steps};"


def independent(dice: random.Random, operators: int) -> Iterator[str]:
    for number in range(-(-operators // 7)):
        yield SCHEMA.format(f"S{number}")
        yield summary(dice, f"S{number}")


def fan_out(dice: random.Random, operators: int) -> Iterator[str]:
    yield SCHEMA.format("S")
    yield "insert into Clean select device, x, y + z as y, z from S where z > 0;"
    for _ in range(-(-operators // 6)):
        yield summary(dice, dice.choice(["S", "Clean"]))


def joins(dice: random.Random, operators: int) -> Iterator[str]:
    streams = [f"S{number}" for number in range(max(3, operators // 50))]
    yield from map(SCHEMA.format, streams)
    for _ in range(-(-operators // 9)):
        a, b = (f"{name}({threshold(dice)})#groupwin(device)#length({dice.randrange(1, 9)})"
                for name in dice.sample(streams, 2))
        yield f"select a.device, a.x + b.y as v from {a} a, {b} b where a.device = b.device and a.z = b.z;"


def totals(dice: random.Random, operators: int) -> Iterator[str]:
    """Over all devices, so that a fleet splits each into partial steps."""
    yield SCHEMA.format("S")
    for _ in range(-(-operators // 8)):
        rows = f"S({threshold(dice)})#time_batch({dice.randrange(10, 600)} sec)"
        yield f"select count(*) as n, max(x) as top from {rows};"


def system(fleet: bool, ram: str) -> dict[str, Any]:
    nodes: dict[str, dict[str, Any]] = {"sensor": {"profile": "nrf52840", "ram": ram, "battery": "1000 mAh"},
                                        "hub": {"profile": "phone"}, "site": {"profile": "rpi4"},
                                        "cloud": {"profile": "server", "ram": "1 TiB"}}
    source: dict[str, Any] = {"at": "sensor", "rate": "1 Hz", "max_rate": "2 Hz"}
    if fleet:
        for name, count in {"sensor": 100_000, "hub": 10_000, "site": 100}.items():
            nodes[name]["count"] = count
        source |= {"rate": "1/min", "device_key": "device"}
    else:
        del nodes["site"]
        source["fields"] = {"device": {"keys": 1}}
    types = ["ble", "wifi", "ethernet"]
    return {"nodes": nodes, "sources": {"*": source}, "outputs": {"*": {"to": "cloud", "max_latency": "120 s"}},
            "links": [{"from": a, "to": b, "type": kind} for a, b, kind in zip(nodes, list(nodes)[1:], types)]}


Shape = Callable[[random.Random, int], Iterator[str]]
#: Each with the sensor's RAM for every operator, in bytes.
SHAPES: dict[str, tuple[Shape, int]] = {
    "a chain": (chain, 2000), "independent queries": (independent, 2000), "fan-out": (fan_out, 2000),
    "joins": (joins, 2000), "totals": (totals, 2000), "independent, tight RAM": (independent, 160),
    "fan-out, tight RAM": (fan_out, 160), "joins, tight RAM": (joins, 160),
}


def measure(bench: Bench, operators: int, fleet: bool) -> Iterator[list[str | float | None]]:
    for name, (shape, ram) in SHAPES.items():
        stem = f"plan-{operators}-{name.replace(',', '').replace(' ', '-')}"
        queries = bench.write(f"{stem}.epl", "\n".join(shape(random.Random(1), operators)))
        devices = bench.write(f"{stem}.json", json.dumps(system(fleet, f"{1024 + ram * operators} B")))
        timing = bench.time([bench.eplc, "plan", queries, "--system", devices, "-o", "plan.json"])
        report = json.loads((bench.folder / "plan.json").read_text())
        require(report["search"]["gap"] <= 0.01, f"{name}: the gap is {report['search']['gap']}")
        yield [name, len(report["chosen"]["operators"]), 1000 * timing.cpu, timing.megabytes,
               f"{100 * report['search']['gap']:.2g}%", "yes" if report["search"]["used_cbc"] else "no"]


def run(bench: Bench) -> None:
    columns = ["Graph", "Operators", "CPU ms", "MB", "Gap", "CBC"]
    bench.table("Planning for 3 nodes", columns, measure(bench, bench.pick(16, 32, 32), fleet=False))
    bench.table("Planning for 100,000 devices in 4 tiers", columns,
                measure(bench, bench.pick(24, 1000, 1000), fleet=True))

#!/usr/bin/env python3
"""day.py [SEED]: prints a made-up recording of a wrist as CSV, with walks, a jump and one fall."""

import math
import random
import sys
from collections.abc import Iterator

PERIOD_MS = 20
PACE = 108


def hold(seconds: float, g: float) -> Iterator[float]:
    yield from [g] * round(seconds * 1000 / PERIOD_MS)


def walk(minutes: int) -> Iterator[float]:
    for elapsed in range(0, minutes * 60_000, PERIOD_MS):
        yield 1 + 0.5 * math.sin(2 * math.pi * PACE * elapsed / 60_000)


def drop() -> Iterator[float]:
    yield from hold(0.4, 0.1)
    yield from hold(0.06, 3.5)


def main() -> None:
    noise = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    # The first drop is a jump, for the walk goes on. After the second, the wearer lies still.
    parts = [hold(30, 1), walk(3), drop(), walk(2), hold(60, 1), walk(1), drop(), hold(180, 1)]
    print("ts,x,y,z")
    for sample, g in enumerate(g for part in parts for g in part):
        tilt = 0.3 + 0.2 * math.sin(sample / 200)
        axes = (g * math.sin(tilt), 0, -g * math.cos(tilt))
        print(sample * PERIOD_MS, *(round(noise.gauss(1000 * axis, 6)) for axis in axes), sep=",")
    print(f"The recording has {6 * PACE} steps and one fall.", file=sys.stderr)


if __name__ == "__main__":
    main()

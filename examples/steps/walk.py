#!/usr/bin/env python3
"""Prints a made-up recording of a wrist accelerometer as CSV, and the number of its steps on standard error."""

import math
import random
import sys

G = 8192
PERIOD_MS = 80
# Minutes, and steps a minute. It ends at rest, for long enough that the last batch of steps closes.
OUTING = [(1, 0), (5, 108), (2, 0), (3, 126), (2, 150), (3, 96), (3, 0)]


def main() -> None:
    noise = random.Random(1)
    time = steps = 0
    print("ts,x,y,z")
    for minutes, pace in OUTING:
        for elapsed in range(0, minutes * 60_000, PERIOD_MS):
            phase = 2 * math.pi * pace * elapsed / 60_000
            size = G * (1 + 0.5 * math.sin(phase))
            swing = 0.2 + 0.4 * math.sin(phase / 2)
            axes = (size * math.sin(swing), 500, -size * math.cos(swing))
            time += PERIOD_MS + noise.randint(-1, 1)
            print(time, *(round(noise.gauss(axis, 60)) for axis in axes), sep=",")
        steps += minutes * pace
    print(f"The walk has {steps} steps in {round(time / 60_000)} minutes.", file=sys.stderr)


if __name__ == "__main__":
    main()

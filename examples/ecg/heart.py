#!/usr/bin/env python3
"""heart.py [SEED]: prints five minutes of a made-up ECG as CSV: 72 beats a minute, and one pause of four seconds."""

import math
import random
import sys

PERIOD_MS = 4
END_MS = 305_000
PAUSE_AT_MS = 200_000
# The P, Q, R, S and T waves: milliseconds from the R wave, microvolts, and width in milliseconds.
WAVES = [(-160, 120, 25), (-30, -120, 8), (0, 1200, 10), (30, -250, 10), (250, 300, 45)]


def main() -> None:
    noise = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    last, following = -400.0, 400.0
    print("ts,uv")
    for time in range(0, END_MS, PERIOD_MS):
        if time > following:
            gap = 4000 if last < PAUSE_AT_MS <= following else noise.gauss(60_000 / 72, 30)
            last, following = following, following + gap
        waves = sum(height * math.exp(-((time - beat - offset) / width) ** 2 / 2)
                    for beat in (last, following) for offset, height, width in WAVES)
        breathing = 80 * math.sin(2 * math.pi * time / 4000)
        print(time, round(noise.gauss(waves + breathing, 8)), sep=",")


if __name__ == "__main__":
    main()

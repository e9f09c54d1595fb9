#!/usr/bin/env python3
"""Prints a log of made-up temperatures: each of 1,000 sensors once a minute, for MINUTES (default 120)."""

import json
import math
import random
import sys

SENSORS = 1000
OUTDOORS = 600
START_MS = 1_767_225_600_000
OVERHEATS = 777


def main() -> None:
    dice = random.Random(1)
    offsets = sorted((dice.randrange(60_000), sensor) for sensor in range(SENSORS))
    for minute in range(int(sys.argv[1]) if len(sys.argv) > 1 else 120):
        for offset, sensor in offsets:
            zone = sensor % 10
            celsius = 8 + zone + 4 * math.sin(minute / 229) if sensor < OUTDOORS else 21
            if sensor == OVERHEATS and 50 <= minute < 55:
                celsius = 45
            event = {"sensor": sensor, "zone": zone, "decidegrees": round(10 * dice.gauss(celsius, 0.3))}
            print(json.dumps({"stream": "Outdoor" if sensor < OUTDOORS else "Indoor",
                              "time": START_MS + 60_000 * minute + offset, "event": event}))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Prints a log of made-up frames: one a second from each camera, with up to two vehicles in each."""

import argparse
import base64
import json
import random

WIDTH, HEIGHT = 32, 8
PAINTS = [(200, 30, 30), (30, 160, 60), (40, 60, 210)]


def frame(dice: random.Random) -> bytes:
    rows = [[(90, 90, 90)] * WIDTH for _ in range(HEIGHT)]
    for left in dice.sample([1, 17], dice.randint(0, 2)):
        width, paint = dice.choice([9, 13]), dice.choice(PAINTS)
        for row in rows:
            row[left:left + width] = [paint] * width
        plate = "".join(dice.choices("ABCDEFGH", k=3) + dice.choices("0123456789", k=3))
        rows[-1][left + 1:left + 7] = [(ord(c), ord(c), ord(c)) for c in plate]
    return f"P6\n{WIDTH} {HEIGHT}\n255\n".encode() + bytes(part for row in rows for pixel in row for part in pixel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=10)
    options = parser.parse_args()
    dice = random.Random(1)
    for second in range(options.seconds):
        for camera in range(options.cameras):
            image = "data:;base64," + base64.b64encode(frame(dice)).decode()
            event = {"camera": camera, "street": camera // 10, "district": camera // 100, "image": image}
            time = 1000 * second + 1000 * camera // options.cameras
            print(json.dumps({"stream": "Frame", "time": time, "event": event}))
    print(json.dumps({"time": 1000 * options.seconds}))


if __name__ == "__main__":
    main()

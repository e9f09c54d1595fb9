#!/usr/bin/env python3
"""Prints a log of both streams: streams.py SECONDS:HZ1:HZ2..., such as 10:100:100 5:20:20."""
import json
import sys

start = 0
for phase in sys.argv[1:]:
    seconds, *rates = map(int, phase.split(":"))
    events = [(start + 1000 * n // rate, stream) for stream, rate in enumerate(rates, 1) for n in range(seconds * rate)]
    for time, stream in sorted(events):
        print(json.dumps({"stream": f"Stream{stream}", "time": time, "event": {"ts": time, "reading": time % 97}}))
    start += 1000 * seconds

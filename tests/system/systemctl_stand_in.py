#!/usr/bin/env python3
"""As much of `systemctl` as an agent uses, for the units in $UNITS. It starts a unit once, and never again."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

UNITS = Path(os.environ["UNITS"])


def process_of(unit: str) -> int | None:
    try:
        process = int((UNITS / f"{unit}.pid").read_text())
        return process if Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z" else None
    except OSError:
        return None


def stop(unit: str) -> None:
    if process := process_of(unit):
        os.kill(process, signal.SIGTERM)
    while process_of(unit):
        time.sleep(0.01)
    (UNITS / f"{unit}.pid").unlink(missing_ok=True)


def start(unit: str) -> None:
    """From the copy that the last `daemon-reload` took."""
    lines = (UNITS / f"{unit}.loaded").read_text().replace("%%", "%").replace("$$", "$").splitlines()
    settings = dict(line.split("=", 1) for line in lines if "=" in line)
    with open(settings["StandardOutput"].removeprefix("append:"), "a") as output:
        process = subprocess.Popen(shlex.split(settings["ExecStart"]), cwd=settings["WorkingDirectory"], stdout=output,
                                   stderr=subprocess.DEVNULL, start_new_session=True)
    (UNITS / f"{unit}.pid").write_text(str(process.pid))


def main() -> None:
    match sys.argv[2:]:
        case ["daemon-reload"]:
            for file in UNITS.glob("*.service"):
                (UNITS / f"{file.name}.loaded").write_text(file.read_text())
        case ["enable", unit] if (UNITS / unit).exists():
            pass
        case ["disable", "--now", unit]:
            stop(unit)
        case ["restart", unit]:
            stop(unit)
            start(unit)
        case ["start", unit]:
            if not process_of(unit):
                start(unit)
        case ["show", "--property=ActiveState,NRestarts", unit]:
            down = "activating" if (UNITS / f"{unit}.pid").exists() else "inactive"
            print(f"NRestarts=0\nActiveState={'active' if process_of(unit) else down}")
        case _:
            sys.exit(f"unknown command: {sys.argv}")


main()

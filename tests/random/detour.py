"""Input that comes to its rows by way of revisions."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from random import Random

from events import Json

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))
from revised_input import standing  # noqa: E402


def by_detour(lines: list[Json], seed: int) -> list[Json]:
    """Some rows first come wrong, some come late, and some come that are taken back.

    Each row's lot depends on its number alone, so that it stays the same while a trial shrinks."""
    rows = [line for line in lines if "event" in line]
    due: list[tuple[float, Json]] = []
    for at, (row, following) in enumerate(zip(rows, [*rows[1:], None])):
        number = row["event"]["id"]
        dice = Random(f"{seed}:{number}")
        lot, later = dice.random(), at + dice.choice([0.5, 3.5, 30.5, 300.5])
        wrong = row | {"id": number, "event": dice.choice(rows)["event"]}
        if lot < 0.08:
            due += [(at, wrong), (later, row | {"id": number, "kind": "replace"})]
        elif lot < 0.16:
            due += [(at, wrong), (at, row), (later, {"time": row["time"], "id": number, "kind": "delete"})]
        else:
            # A late row goes after all others of its millisecond.
            is_late = lot < 0.3 and (following is None or following["time"] > row["time"])
            due.append((later if is_late else at, row))
    return [line for _, line in sorted(due, key=lambda pair: pair[0])] + [line for line in lines if "event" not in line]


def standing_rows(by_output: dict[str, list[str]]) -> dict[str, list[str]]:
    """Sorted, since a correction comes out of turn."""
    return defaultdict(list, {output: sorted(standing(list(map(json.loads, lines))).elements())
                              for output, lines in by_output.items()})

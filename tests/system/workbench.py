"""What the tests of the built program share."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

EPLC = os.environ["EPLC"]
EXAMPLE = Path("examples/steps").resolve()
STEPS = str(EXAMPLE / "steps.epl")
WRIST = str(EXAMPLE / "wrist.json")
PATIENCE = 600

Result = subprocess.CompletedProcess[str]


def call(*command: object, **options: Any) -> Result:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=PATIENCE, **options)


class Workbench(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def log(self, lines: list[dict[str, Any]]) -> Path:
        return self.write("log.jsonl", "".join(json.dumps(line) + "\n" for line in lines))

    def succeed(self, *command: object, **options: Any) -> Result:
        result = call(*command, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result

    def refuse(self, reason: str, *command: object, **options: Any) -> Result:
        result = call(*command, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(reason, result.stderr)
        return result

    def walk(self) -> str:
        return "Accel=" + str(self.write("walk.csv", self.succeed(sys.executable, EXAMPLE / "walk.py").stdout))

    def system(self, nodes: dict[str, str], links: str, sources: dict[str, Any], to: str) -> Path:
        """`links` is like "a>b b>c"."""
        ends = [link.split(">") for link in links.split()]
        kinds = ["ble" if nodes[sender] in ("nrf52840", "pebble") else "ethernet" for sender, _ in ends]
        return self.write("system.json", json.dumps({
            "nodes": {name: {"profile": profile} for name, profile in nodes.items()},
            "links": [{"from": sender, "to": receiver, "type": kind} for (sender, receiver), kind in zip(ends, kinds)],
            "sources": sources,
            "outputs": {"*": {"to": to, "max_latency": "10 s"}},
        }))

    def servers(self) -> Path:
        return self.system({"near": "server", "far": "server"}, "near>far", {"*": {"at": "near"}}, "far")

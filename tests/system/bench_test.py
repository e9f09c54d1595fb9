"""The benchmarks run, and their answers agree. Nothing here depends on a time."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Benchmarks(unittest.TestCase):
    def test_every_suite_runs(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            figures = Path(folder) / "figures.json"
            done = subprocess.run([sys.executable, ROOT / "bench/run", "--size", "smoke", "--folder", folder,
                                   "--json", figures], capture_output=True, encoding="utf-8", timeout=600)
            self.assertEqual(done.returncode, 0, done.stderr)
            tables = json.loads(figures.read_text())["tables"]
        self.assertTrue(all(table["rows"] for table in tables))
        compared = next(table for table in tables if table["title"].startswith("CSV to CSV"))
        self.assertEqual([row["Query"] for row in compared["rows"]], ["filter", "Q1", "Q5", "Q6", "tumbling"])


if __name__ == "__main__":
    unittest.main()

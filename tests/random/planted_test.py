"""A planted fault is found, and shrunk to a case that fails."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from random import Random

from bundle import schemas_of
from comparisons import CLANG, Check
from events import short_log
from sweep import Sweep
from trial import Bench, Trial, Way

EPLC = Path(os.environ["EPLC"]).resolve()
WRONG_ROOTS = Way(("--compiler", f"{CLANG} -D__builtin_sqrt=__builtin_fabs"))
PROGRAMS = {0: "@name('p0_1') select id from A",
            1: "@name('p1_1') select ‹1 + ‹Math.sqrt(v)›› as c from A«#length(3)»"}


class Planted(unittest.TestCase):
    def test_a_wrong_square_root(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        bench, trial = Bench(EPLC, EPLC, folder), Trial(schemas_of(["A", "B"]), PROGRAMS, short_log(Random(1)), (), ())
        self.assertIsNone(bench.judge(trial, Way(())))
        finding = bench.judge(trial, WRONG_ROOTS)
        assert finding
        self.assertEqual((finding.kind, finding.suspects), ("rows differ", [1]))

        Sweep(EPLC, EPLC, cases=folder).report("case", bench, trial, Check("planted", WRONG_ROOTS), finding)
        self.assertTrue((folder / "case/query.epl").read_text().endswith("select Math.sqrt(v) as c from A;\n"))
        self.assertEqual((folder / "case/input.jsonl").read_text().count("\n"), 1)
        again = subprocess.run([sys.executable, "tests/run_cases.py", folder / "case"], capture_output=True, text=True)
        self.assertIn("__builtin_fabs: expected", again.stdout)


if __name__ == "__main__":
    unittest.main()

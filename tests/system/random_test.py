"""A seeded slice of tests/random: a small bundle for each comparison."""

import sys
import unittest

from workbench import EPLC, Workbench

SWEEP = (sys.executable, "tests/random/sweep.py", "--jobs", "1", "--eplc", EPLC)


class RandomPrograms(Workbench):
    def test_every_way_gives_the_plain_rows(self) -> None:
        counts = self.succeed(*SWEEP, "--programs", "1", "--size", "4", "--cases", self.folder).stdout
        for way in ("optimized against unoptimized", "in batches", "saved and restored", "Clang -O2", "GCC",
                    "a column at a time", "split by key", "split by statement", "placed at random", "with faults",
                    "on the devices of a fleet", "in fixed memory", "on an emulated Cortex-M4", "revised",
                    "revised across links", "revised in a fleet"):
            self.assertRegex(counts, rf"[1-9]\d* {way}\n")


if __name__ == "__main__":
    unittest.main()

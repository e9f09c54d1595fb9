"""State that the last release saved still loads, and the queries go on as if they had never stopped."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EPLC = Path(os.environ.get("EPLC", ROOT / "build/bin/eplc")).resolve()
HERE = ROOT / "tests/system/saved_state"


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


class SavedState(unittest.TestCase):
    def test_format_1_loads(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        code = output(EPLC, "run", HERE / "query.epl", "--print-code")
        pieces = re.split(r"^// ---- (\S+)$", code, flags=re.MULTILINE)
        for name, text in zip(pieces[1::2], pieces[2::2]):
            (folder / name).write_text(text, encoding="utf-8")
        resume = folder / "resume"
        output("g++", "-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-I", ROOT, "-I", folder,
               HERE / "resume.cpp", "-o", resume)
        unbroken = output(resume)
        self.assertEqual(len({line.split()[0] for line in unbroken.splitlines()}), 8)
        self.assertEqual(output(resume, "load", HERE / "format1.bin"), unbroken)


if __name__ == "__main__":
    unittest.main()

"""Holds each folder to what it may include."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# For each folder, the beginnings of the paths that it may include besides its own.
MAY_INCLUDE: dict[str, list[str]] = {
    "ir/": [],
    "frontend/": ["ir/"],
    "optimizer/": ["ir/", "runtime/core/scalar/", "runtime/core/compare.h", "runtime/core/env.h"],
    "placement/": ["ir/", "targets/embedded.h"],
    "codegen/": ["ir/", "placement/plan.h", "placement/profile.h", "targets/embedded.h"],
    "runtime/core/": [],
    "runtime/host/": ["runtime/core/"],
    "targets/": ["runtime/"],
}

# The runtime's core has no heap, exceptions, threads or clock.
FREESTANDING = {"cfloat", "climits", "cstddef", "cstdint", "initializer_list", "limits", "new", "type_traits",
                "utility", "stdbool.h", "stddef.h", "stdint.h"}


def code_of(file: Path) -> str:
    """Without raw strings, which hold the text of generated files."""
    return re.sub(r'(?s)\bR"(\w*)\(.*?\)\1"', "", file.read_text("utf-8"))


def includes(folder: str, opening: str) -> list[tuple[str, str]]:
    """Each C++ file under `folder`, with each path that it includes after `opening`."""
    pattern = re.compile(rf'^\s*#\s*include\s*{opening}([^">]+)', re.MULTILINE)
    files = [path for path in sorted((ROOT / folder).rglob("*")) if path.suffix in (".h", ".cpp", ".c")]
    return [(str(file.relative_to(ROOT)), path) for file in files for path in pattern.findall(code_of(file))]


class Layers(unittest.TestCase):
    def test_folders_include_only_what_they_may(self) -> None:
        for folder, others in MAY_INCLUDE.items():
            with self.subTest(folder):
                ours = [(file, path) for file, path in includes(folder, '"') if ".." in path or (ROOT / path).exists()]
                self.assertNotEqual(ours, [])
                strays = [(file, path) for file, path in ours if ".." in path or not path.startswith((folder, *others))]
                self.assertEqual(strays, [])

    def test_core_is_freestanding(self) -> None:
        self.assertEqual([each for each in includes("runtime/core/", "<") if each[1] not in FREESTANDING], [])


if __name__ == "__main__":
    unittest.main()

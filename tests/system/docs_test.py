"""Runs the manual's commands, and follows its links.

A page's `sh` blocks run in order in one shell, in a folder with examples/ and the step counter's files. A block opened
with `file=NAME` is written to that file, and the page must print each line of its `text output` blocks. `bash` blocks
need servers or devices, so only their options are checked.
"""

import functools
import os
import re
import shlex
import shutil
import unittest
from pathlib import Path
from typing import NamedTuple

from ports import free_port
from workbench import EPLC, EXAMPLE, Workbench, call

PAGES = [Path("README.md"), *sorted(Path("docs").rglob("*.md")), *sorted(Path("examples").rglob("*.md"))]


class Block(NamedTuple):
    language: str
    role: str
    text: str


def blocks_of(page: Path) -> list[Block]:
    return [Block(*found) for found in re.findall(r"(?ms)^```(\w*) ?(\S*)\n(.*?)^```$", page.read_text())]


def prose_of(page: Path) -> str:
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def script_of(blocks: list[Block]) -> str:
    steps = []
    for block in blocks:
        if block.role.startswith("file="):
            steps.append(f"printf %s {shlex.quote(block.text)} > {shlex.quote(block.role.removeprefix('file='))}")
        elif block.language == "sh":
            steps.append(block.text)
    return re.sub(r"\b7001\b", str(free_port()), "\n".join(steps))


@functools.cache
def options_of(command: str) -> set[str]:
    usage = call(EPLC, command, "--help")
    return set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", usage.stdout)) if f"eplc {command}" in usage.stdout else set()


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(Workbench):
    def run_page(self, page: Path, blocks: list[Block]) -> None:
        folder = self.folder / "-".join(page.parts)
        (folder / "build").mkdir(parents=True)
        (folder / "examples").symlink_to(EXAMPLE.parent)
        for file in (EXAMPLE / "steps.epl", EXAMPLE / "wrist.json", self.folder / "walk.csv"):
            shutil.copy(file, folder)
        path = f"{Path(EPLC).resolve().parent}:{os.environ['PATH']}"
        ran = self.succeed("timeout", "500", "bash", "-eo", "pipefail", "-c", script_of(blocks), cwd=folder,
                           env={**os.environ, "PATH": path})
        for line in "".join(block.text for block in blocks if block.role == "output").splitlines():
            self.assertIn(line, ran.stdout + ran.stderr)

    def test_commands_run_and_print_what_the_page_shows(self) -> None:
        self.walk()
        for page in PAGES:
            blocks = blocks_of(page)
            if any(block.language == "sh" for block in blocks) and os.environ.get("EPLC_TEST_PAGE", "") in str(page):
                with self.subTest(str(page)):
                    self.run_page(page, blocks)

    def test_other_commands_have_their_options(self) -> None:
        for page in PAGES:
            lines = [line for block in blocks_of(page) if block.language == "bash"
                     for line in block.text.replace("\\\n", " ").splitlines()]
            for line in lines + re.findall(r"`(eplc [^`]*)`", prose_of(page)):
                if command := re.search(r"(?:^|\| )eplc ([a-z]+)\b((?:(?! -- )[^#|&])*)", line):
                    with self.subTest(f"{page}: {line}"):
                        used = set(re.findall(r"(?<= )--?[a-zA-Z][\w-]*", command[2]))
                        self.assertLessEqual(used - {"--help"}, options_of(command[1]))
                        self.assertNotEqual(options_of(command[1]), set())

    def test_the_page_of_commands_has_them_all(self) -> None:
        listed = set(re.findall(r"`eplc ([a-z]+)", Path("docs/commands.md").read_text()))
        self.assertEqual(listed, set(re.findall(r"(?m)^  ([a-z]+)  ", call(EPLC, "--help").stdout)))

    def test_links_lead_somewhere_and_to_every_page(self) -> None:
        reached = set()
        for page in PAGES:
            for link in re.findall(r"\]\((?!\w+://)([^)\s]+)\)", prose_of(page)):
                file, _, anchor = link.partition("#")
                target = (page.parent / file if file else page).resolve()
                reached.add(target)
                with self.subTest(f"{page}: {link}"):
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors_of(target)))
        self.assertEqual([page for page in Path("docs").rglob("*.md") if page.resolve() not in reached], [])


if __name__ == "__main__":
    unittest.main()

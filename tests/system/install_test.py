"""eplc outside its checkout: an installed tree, a Debian package, and FetchContent."""

import os
import shutil
import unittest
from pathlib import Path

from workbench import EPLC, Workbench

BUILD = Path(EPLC).parents[1]
QUERY = ("fridge.epl", "--input", "Reading=readings.csv")


class Installed(Workbench):
    def starter(self, eplc: Path) -> Path:
        project = self.folder / "my fridge"
        self.succeed(eplc, "init", project)
        return project

    def build(self, project: Path, *arguments: str) -> str:
        return self.succeed("cmake", "--build", project / "build", *arguments).stdout

    def configure(self, project: Path, *arguments: str) -> None:
        self.succeed("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", *arguments)

    def frames(self, project: Path) -> list[str]:
        self.build(project)
        return self.succeed(project / "build/firmware").stdout.splitlines()

    def test_a_moved_tree_builds_the_starter_again_when_its_query_changes(self) -> None:
        self.succeed("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        project = self.starter(prefix / "bin/eplc")
        alone = self.succeed(prefix / "bin/eplc", "run", *QUERY, cwd=project).stdout
        self.assertEqual(alone.count('"alarm"'), 1)
        placed = self.succeed(prefix / "bin/eplc", "run", *QUERY, "--system", "system.json", cwd=project).stdout
        self.assertEqual(placed, alone)

        self.configure(project, f"-DCMAKE_PREFIX_PATH={prefix}")
        with_alarm = self.frames(project)
        self.assertIn("no work to do", self.build(project))
        query = project / "fridge.epl"
        query.write_text(query.read_text().replace("WARM = 8.0", "WARM = 20.0"))
        self.assertLess(len(self.frames(project)), len(with_alarm))

        self.build(project, "--target", "fridge")
        self.assertIn("--from", self.succeed(project / "build/fridge/cloud/bin/cloud", "--help").stdout)

    def test_the_package_holds_a_working_program(self) -> None:
        self.succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("eplc_*.deb")
        self.assertIn("libclang-cpp19", self.succeed("dpkg-deb", "--field", package, "Depends").stdout)
        self.succeed("dpkg-deb", "--extract", package, self.folder / "root")
        eplc = self.folder / "root/usr/bin/eplc"
        self.assertIn('"average"', self.succeed(eplc, "run", *QUERY, cwd=self.starter(eplc)).stdout)

    def test_fetch_content_gives_the_function(self) -> None:
        """With this build's eplc, unless EPLC_TEST_THOROUGH is set: building another takes minutes."""
        repository = self.folder / "eplc"
        shutil.copytree(".", repository, ignore=shutil.ignore_patterns("build", "build-*", ".git", "cases"))
        for step in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit -m test"):
            self.succeed("git", *step.split(), cwd=repository)
        project = self.starter(Path(EPLC))
        script = project / "CMakeLists.txt"
        script.write_text(script.read_text().replace("find_package(eplc REQUIRED)", f"""include(FetchContent)
            FetchContent_Declare(eplc GIT_REPOSITORY "{repository.as_uri()}" GIT_TAG HEAD)
            FetchContent_MakeAvailable(eplc)"""))
        self.configure(project, *([] if "EPLC_TEST_THOROUGH" in os.environ else [f"-DEPLC_EXECUTABLE={EPLC}"]))
        self.assertNotEqual(self.frames(project), [])

    def test_init_replaces_nothing(self) -> None:
        mine = self.write("system.json", "mine")
        self.refuse("is there already", EPLC, "init", self.folder)
        self.assertEqual((list(self.folder.iterdir()), mine.read_text()), ([mine], "mine"))

    def test_bash_completes_commands_options_and_choices(self) -> None:
        script = self.write("completion", self.succeed(EPLC, "completion", "bash").stdout)
        for line, offered in (("comp", "compile completion"), ("run --dr", "--drain"), ("plan --place f", "first"),
                              ("run steps.e", "")):
            typed = f'COMP_WORDS=(eplc {line}); COMP_CWORD={len(line.split())}'
            asked = '_eplc eplc "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"'
            self.assertEqual(self.succeed("bash", "-c", f"source {script}; {typed}; {asked}").stdout.strip(), offered)


if __name__ == "__main__":
    unittest.main()

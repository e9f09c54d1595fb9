"""docs/limits.md: what is too large is refused soon and in little memory, and users' text stays text."""

import csv
import io
import json
import resource
import unittest
from collections.abc import Callable

from workbench import EPLC, Workbench, call

SCHEMA = "create schema T(ts long, a int, s string);\n"
SELECT = SCHEMA + "select a from T;"


def capped(seconds: int = 20) -> Callable[[], None]:
    """A gigabyte of address space, of which the libraries take a fifth."""
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    return cap


def each(count: int, text: str, separator: str = " ") -> str:
    return separator.join(text.format(n=n, m=n + 1) for n in range(count))


def doubling(count: int) -> str:
    """`c{count}` is small to write, and twice as large as the one before."""
    return "create constant variable int c0 = 1;" + each(count, "create constant variable int c{m} = c{n} + c{n};")


def system(**changes: object) -> str:
    return json.dumps({"nodes": {"a": {"profile": "server"}}, "links": [], "sources": {"*": {"at": "a"}},
                       "outputs": {"*": {"to": "a"}}, **changes})


class Refusals(Workbench):
    def refuse_soon(self, reason: str, *command: object) -> None:
        with self.subTest(reason):
            self.assertLess(len(self.refuse(reason, EPLC, *command, preexec_fn=capped()).stderr), 30_000)

    def test_queries(self) -> None:
        for reason, text in [
            ("at most 4 MiB", " " * (5 << 20)),
            ("at most 5000 statements", "select a from T;" * 5000),
            ("more than 300000 operations", doubling(15) + "select c15 from T;" * 4000),
            ("too large once it is written out", doubling(60)),
            ("nested more than 200 deep", "select " + "(" * 100_000 + "a" + ")" * 100_000 + " from T;"),
            ("nested more than 200 deep", "select " + " -" * 100_000 + " a from T;"),
            ("nested more than 200 deep", "select a" + " + a" * 100_000 + " from T;"),
            ("at most 2000 fields", "create schema N0(x int);" + each(40, "create schema N{m}(l N{n}, r N{n});")),
            ("at most 16 streams", "select 1 from " + each(17, "T#length(1) t{n}", ",") + ";"),
            ("at most 32 keys", "select a from T order by " + each(70, "a + {n}", ",") + ";"),
            ("at most 32 keys", "select a from T#sort(3, " + each(70, "a + {n}", ",") + ");"),
            ("at most 200 tags", "select 1 from pattern [" + each(201, "t{n}=T", " or ") + "];"),
            ("256 grouping sets", "select count(*) from T group by cube(" + each(40, "a + {n}", ",") + ");"),
            ("more than 1000 places", "select * from T match_recognize (measures 1 as x pattern ((A{900}){900}));"),
            ("the distance of 'prior'", "select prior(1000000000, a) from T;"),
        ]:
            self.refuse_soon(reason, "check", self.write("q.epl", SCHEMA + text))
        self.refuse_soon("larger than 64 MiB", "check", "/dev/zero")

    def test_systems(self) -> None:
        query = self.write("q.epl", SELECT)
        for reason, text in [
            ("nest more than 32 deep", "[" * 100_000),
            ("more than 500000 values", "[" + "1," * 10_000_000 + "1]"),
            ("64", system(nodes={f"n{n}": {"profile": "server"} for n in range(20_000)})),
            ("128", system(links=[{"from": "a", "to": "a", "type": "wifi"}] * 20_000)),
            ("count", system(nodes={"a": {"profile": "server", "count": 1e12}})),
        ]:
            self.refuse_soon(reason, "plan", query, "--system", self.write("system.json", text))

    def test_rows(self) -> None:
        query = self.write("q.epl", SELECT)
        for reason, name, text in [
            ("16 MiB", "rows.csv", 'ts,a,s\n1,1,"' + "x\n" * (9 << 20)),
            ("16 MiB", "rows.jsonl", '{"ts":1,"s":"' + "x" * (17 << 20) + '"}'),
            ("256", "rows.jsonl", '{"ts":1,"z":' + "[" * 1_000_000 + "}"),
            ("rows.csv:2", "rows.csv", "ts,a,s\n1," + "1" * 1_000_000 + ",x\n"),
        ]:
            self.refuse_soon(reason, "run", query, "--threads", 1, "--input", f"T={self.write(name, text)}")

    def test_a_long_condition_and_a_long_chain_compile_in_little_memory(self) -> None:
        text = (SCHEMA + "insert into C0 select a from T where " + each(200, "s like '%{n}_'", " or ") + ";" +
                each(40, "insert into C{m} select max(a) as a from C{n}#length(2);") + "select a from C40;")
        result = self.succeed(EPLC, "run", self.write("q.epl", text), "--input", "T=-", "--threads", 1,
                              input="ts,a,s\n1,7,199x\n2,9,x\n", preexec_fn=capped(60))
        self.assertEqual([json.loads(line)["event"] for line in result.stdout.splitlines()], [{"a": 7}])


class Text(Workbench):
    ODD = "*/ \\\" ??/ ${X} @NAME@ ]] ; </script> %s {0}"

    def test_a_name_stays_text_in_a_project(self) -> None:
        literal = self.ODD.replace("\\", "\\\\")
        query = self.write("a\"b\n#error .epl", f"""
            create schema `{self.ODD}`(`{self.ODD}` int); // */ \\
            create variable int `v{self.ODD}` = 1;
            @name('{literal}') select `{self.ODD}`, '{literal}' as text from `{self.ODD}`#length_batch(2)
            where `{self.ODD}` > `v{self.ODD}`;""")
        nodes = {name: {"profile": "nrf52840"} for name in ("a", "test", "class")}
        links = [{"from": one, "to": other, "type": "ble"} for one, other in (("a", "test"), ("test", "class"))]
        given = self.write("system.json", system(nodes=nodes, links=links, outputs={"*": {"to": "class"}}))
        self.succeed(EPLC, "compile", query, "--system", given, "-o", self.folder / "out")
        for path in (self.folder / "out").rglob("*"):
            if path.name == "CMakeLists.txt" or path.suffix in (".cmake", ".html"):
                self.assertNotIn("</script> %s" if path.suffix == ".html" else "${X}", path.read_text(), path)
        log = self.log([{"stream": self.ODD, "time": 1, "event": {self.ODD: 2}}] * 2)
        line = json.loads(self.succeed(EPLC, "run", query, "--input", log).stdout.splitlines()[0])
        self.assertEqual((line["stream"], line["event"]), (self.ODD, {self.ODD: 2, "text": self.ODD}))

    def test_a_nodes_name_cannot_reach_outside_the_folder(self) -> None:
        query = self.write("q.epl", SELECT)
        for name in ("../a", "/a", "a/../../b", ".", "", "a b", "a\nb", "a$(b)", "a\0"):
            given = self.write("system.json", system(nodes={name: {"profile": "server"}}))
            self.refuse("cannot name a node", EPLC, "compile", query, "--system", given, "-o", self.folder / "deep/out")
        self.assertEqual(sorted(self.folder.iterdir()), [query, self.folder / "system.json"])

    def test_a_spreadsheet_runs_nothing_of_a_result(self) -> None:
        risky = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "\t=1", " =1", '=HYPERLINK("a","b")']
        plain = ["-5", "+1.5", "-", "a=b", "x"]
        log = self.log([{"stream": "T", "time": 1, "event": {"a": -1, "s": text}} for text in risky + plain])
        query = self.write("q.epl", SCHEMA + "select a, s as `=s` from T;")
        table = list(csv.reader(io.StringIO(call(EPLC, "run", query, "--input", log, "--format", "csv").stdout)))
        self.assertEqual(table, [["a", "'=s"], *(["-1", text] for text in ["'" + one for one in risky] + plain)])


if __name__ == "__main__":
    unittest.main()

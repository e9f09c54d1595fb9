"""`eplc pack` and `eplc unpack`, and the codecs of placed runs."""

import json
import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

EPLC = os.environ["EPLC"]
COLUMNS = "ts long, name string, on boolean, tiny byte, f float, d double"
ODD_ROWS = """ts,name,on,tiny,f,d
9223372036854775807,"a,""b""\nc",true,-128,0.1,-0.0
-9223372036854775808,"",false,127,NaN,Infinity
,,,,,
3,,,,3.4028235e+38,5e-324
2,é,true,0,-0.0,NaN
"""
FORMAT_1 = Path("tests/system/format_1.eplz")


def readings(count: int) -> list[dict[str, Any]]:
    """Twelve meters that take turns. No random numbers, so that every Python makes the same rows."""
    return [{"ts": 1000 * n, "meter": f"m{n * 5 % 12}", "load": round(n % 12 * 137.5 + n * n % 7 / 100 + n // 50, 2),
             "volts": 2300 + n * n * n % 11} for n in range(count)]


def as_csv(rows: list[dict[str, Any]]) -> str:
    return "".join(",".join(map(str, line)) + "\n" for line in [rows[0], *(row.values() for row in rows)])


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.packed = self.folder / "t.eplz"

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def eplc(self, *words: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        result = subprocess.run([EPLC, *map(str, words)], capture_output=True, encoding="utf-8", timeout=600)
        self.assertEqual(result.returncode, status, result.stderr)
        return result


class Packing(Commands):
    def pack(self, text: str, columns: str, *options: object, status: int = 0) -> str:
        """Gives the messages."""
        return self.eplc("pack", self.write("t.csv", text), "--columns", columns, "-o", self.packed, *options,
                         status=status).stderr

    def unpack(self) -> str:
        return self.eplc("unpack", self.packed).stdout

    def test_odd_values_come_back_under_both_goals_and_any_frame_size(self) -> None:
        for goal in ("size", "speed"):
            for rows in (1, 3, 4, 5):
                self.pack(ODD_ROWS, COLUMNS, "--goal", goal, "--batch-rows", rows)
                self.assertEqual(self.unpack(), ODD_ROWS.replace(",,,,,\n", ""))

    def test_columns_are_chosen_by_name_and_a_table_may_be_empty(self) -> None:
        self.pack("Export\r\nA;Wind Speed;c\r\n1;2,5;x\r\n", "`Wind Speed` double, a int")
        self.assertEqual(self.unpack(), "Wind Speed,a\n2.5,1\n")
        self.pack("a,b\n", "b int")
        self.assertEqual(self.unpack(), "b\n")

    def test_a_row_whose_chosen_columns_are_null_stays_a_row(self) -> None:
        self.pack("a,b,c\n1,,\n2,3,4\n", "b int, c int")
        self.pack(self.unpack(), "b int, c int")
        self.assertEqual(self.unpack(), "b,c\nnull,\n3,4\n")

    def test_a_file_of_format_1_still_unpacks(self) -> None:
        self.assertEqual(self.eplc("unpack", FORMAT_1).stdout, as_csv(readings(5000)))

    def test_a_general_bound_spares_times_and_keys(self) -> None:
        dice = random.Random(1)
        rows = [{"ts": n, "sensor_id": 900 + n % 40, "room": dice.randrange(8), "level": n + dice.randrange(9),
                 "floor": n // 3, "truck": dice.randrange(300), "hum": round(dice.gauss(0, 20))} for n in range(2000)]
        notes = self.pack(as_csv(rows), ", ".join(f"{name} int" for name in rows[0]), "--max-error", 5,
                          "--key", "floor")
        self.assertIn("'sensor_id', 'room', 'truck';", notes)
        got = [list(map(int, line.split(","))) for line in self.unpack().splitlines()[1:]]
        errors = [max(abs(row[name] - cells[i]) for row, cells in zip(rows, got, strict=True))
                  for i, name in enumerate(rows[0])]
        self.assertEqual(errors, [0, 0, 0, 5, 0, 0, 5])

    def test_a_bad_row_is_named_and_leaves_the_old_file(self) -> None:
        self.pack("x\n1\n", "x short")
        self.assertIn("t.csv:3:1: error:", self.pack("x\n2\n70000\n", "x short", status=1))
        self.assertEqual(self.unpack(), "x\n1\n")
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["t.csv", "t.eplz"])

    def test_wrong_usage_is_explained(self) -> None:
        for columns, options, reason in [("x", "", "not a name and a type"), ("x word", "", "not one of the types"),
                                         ("x int, x int", "", "twice"), ("x int", "--max-error y=1", "'y'"),
                                         ("x int", "--max-error=-1", "'-1'"), ("x int", "--goal s", "size"),
                                         ("x string", "--max-error x=1", "not a number"),
                                         ("x int", "--codec zstd", "needs --goal speed")]:
            self.assertIn(reason, self.pack("x\n1\n", columns, *options.split(), status=2))

    def test_foreign_later_and_cut_files_are_refused(self) -> None:
        sound = FORMAT_1.read_bytes()
        for content, reason in [(b"x\n1\n2\n", "not written by"), (b"EPLZ\2" + sound[5:], "format 2"),
                                (sound[:-9], "cut short"), (sound[:99] + b"?" + sound[100:], "damaged")]:
            self.packed.write_bytes(content)
            result = self.eplc("unpack", self.packed, status=1)
            self.assertIn(reason, result.stderr)
            self.assertEqual(result.stdout.splitlines()[1:], [])


class Links(Commands):
    def cross(self, link: dict[str, Any], fields: dict[str, Any]) -> tuple[list[dict[str, Any]], int]:
        """The rows that arrive, and the bytes on the link."""
        query = self.write("q.epl", "create schema S(ts long, meter string, load double, volts short);"
                                    "select * from S;")
        system = self.write("system.json", json.dumps({
            "nodes": {"near": {"profile": "server"}, "far": {"profile": "server"}},
            "links": [{"from": "near", "to": "far", "type": "lte", **link}],
            "sources": {"S": {"at": "near", "fields": fields}},
            "outputs": {"*": {"to": "far", "max_latency": "10 min"}}}))
        data = self.write("s.csv", as_csv(readings(3000)))
        result = self.eplc("run", query, "--input", f"S={data}", "--system", system, "--stats")
        sent = re.search(r"near -> far: (\d+) B", result.stderr)
        assert sent is not None, result.stderr
        return [json.loads(line)["event"] for line in result.stdout.splitlines()], int(sent[1])

    def test_each_codec_is_exact_and_smaller_than_the_one_before(self) -> None:
        fields = {"meter": {"keys": 12}, "load": {"scale": 0.01}, "volts": {"range": [2000, 2500]}}
        sizes = []
        for codec in ("plain", "light", "strong"):
            rows, size = self.cross({"codec": codec, "restart_every": 1000}, fields)
            self.assertEqual(rows, readings(3000))
            sizes.append(size)
        self.assertLess(sizes[1], sizes[0])
        self.assertLess(3 * sizes[2], sizes[1])

    def test_only_a_field_with_a_bound_moves(self) -> None:
        rows, _ = self.cross({"codec": "light"}, {"load": {"max_error": 0.5}})
        errors = [abs(got.pop("load") - sent["load"]) for got, sent in zip(rows, readings(3000), strict=True)]
        self.assertTrue(0.4 < max(errors) <= 0.5)
        self.assertEqual(rows, [{name: row[name] for name in ("ts", "meter", "volts")} for row in readings(3000)])


if __name__ == "__main__":
    unittest.main()

"""Operators in .op files: their errors, their files, and where they and virtual streams are placed."""

import base64
import json
import random
import sys
import unittest
from pathlib import Path
from typing import Any

from workbench import EPLC, Workbench, call

TRAFFIC = Path("examples/traffic").resolve()
DOUBLE = "%%\n%in In<int, null, JSON>\n%out Out<int, null, JSON>\n%%\n%{ Out.pushItem(2 * In.getNext()); %}\n"
SIZE = """#include <numeric>
#include <vector>
%%
%in In<std::vector<unsigned char>, null, File>
%out Out<long long, null, JSON>
%%
%{ Out.pushItem(std::accumulate(In.getNext().begin(), In.getNext().end(), 0LL)); %}
"""
PICTURES = "create schema Shot(image file); select image from Shot;"


def events(text: str) -> list[dict[str, Any]]:
    return [json.loads(line)["event"] for line in text.splitlines()]


class Errors(Workbench):
    def test_a_fault_is_shown_at_its_place_in_the_operator(self) -> None:
        for old, new, message in [
            ("2 * In", "two * In", "f.op:5:17: error: use of undeclared identifier 'two'"),
            ("%%\n%in", "#include <cmath>\nint broken(;\n%%\n%in", "f.op:2:12: error:"),
            ("getNext", "getWindow", "call getNext(), or give it a window"),
            ("In<int", "In<Int", "f.op:2:8: error: unknown type name 'Int'"),
            ("In<int, null", "In<int, tumbling", "f.op:2:13: error: unknown window 'tumbling'"),
            ("In<int, null, JSON", "In<int, null, File", "f.op:2:8: error: static assertion failed"),
            ("%%\n%in", "struct P { int a; int* b; };\n%%\n%in A<P, null, JSON>\n%in", "3:7: error: the member 'b'"),
            ("%%\n%{", "%in More<void*, null, JSON>\n%%\n%{", "f.op:4:10: error: 'void*' cannot be a JSON payload"),
            ("%%\n%{", "%state const char* name\n%%\n%{", "f.op:4:8: error: %state is saved and moved as bytes"),
            ("%%\n%{", "%cots 5\n%%\n%{", "did you mean '%cost'?"),
            ("%%\n%{", "%size 5 parsecs\n%%\n%{", "f.op:4:7: error: expected the size of an item"),
            (" %}", "", "f.op:5:1: error: this '%{' is not closed"),
            ("%%\n%{", "%name count\n%%\n%{", "an operator named 'count' would hide the aggregate"),
        ]:
            with self.subTest(new):
                self.refuse(message, EPLC, "check", self.write("f.op", DOUBLE.replace(old, new)))

    def test_a_call_must_suit_the_ports(self) -> None:
        window = DOUBLE.replace("In<int, null", "In<int, fixed").replace("getNext()", "getWindow()[0]")
        operators = [self.write("f.op", "\ufeff" + DOUBLE.replace("\n", "\r\n")), self.write("g.op", window)]
        query = self.write("query.epl", """create schema S(n int, text string);
            select f(text) from S;
            select n from S where f(n) > 0;
            select g(n) from S#length(3);
            select f(*) from S;
            @virtual insert into V select n from S;""")
        errors = self.refuse("query.epl:2:22: error: 'In' must be an int", EPLC, "check", query, *operators).stderr
        for message in ["the operator 'f' is not allowed here", "'g' reads a fixed window", "which field 'In' takes",
                        "the virtual stream 'V' could differ from node to node"]:
            self.assertIn(message, errors)


class Files(Workbench):
    def test_a_row_reads_only_within_the_folder(self) -> None:
        allowed = self.folder / "allowed"
        allowed.mkdir()
        (allowed / "good.bin").write_bytes(b"\xff\0good")
        secret = self.write("allowed-not", "secret")
        (allowed / "link").symlink_to(secret)
        query = self.write("query.epl", PICTURES)

        def arguments(name: object) -> list[object]:
            return [EPLC, "run", query, "--input", f"Shot={self.write('shots.csv', f'ts,image{chr(10)}1,{name}')}"]

        shown = events(self.succeed(*arguments("good.bin"), "--files", allowed).stdout)[0]["image"]
        self.assertEqual(base64.b64decode(shown.split(",")[1]), b"\xff\0good")
        self.refuse("shots.csv:2:3: error: 'good.bin' names a file, but no folder", *arguments("good.bin"))
        for name in ["../allowed-not", secret, "link", "missing", "."]:
            with self.subTest(name):
                self.assertEqual(self.refuse("is no file within", *arguments(name), "--files", allowed).stdout, "")

    def test_files_cross_links_whole(self) -> None:
        dice = random.Random(1)
        contents = [dice.randbytes(size) for size in [0, 1, 1400, 300_000, *range(2, 20)]]
        for number, content in enumerate(contents):
            (self.folder / f"{number}.bin").write_bytes(content)
        log = self.log([{"stream": "Shot", "time": n, "event": {"image": f"{n}.bin"}} for n in range(len(contents))])
        query = self.write("query.epl", PICTURES.replace("select image", "select image, total(image)"))
        system = self.system({"near": "server", "far": "server"}, "near>far", {"*": {"at": "near"}}, "far")
        system.write_text(system.read_text().replace('"server"', '"server", "count": 2', 1))
        results = events(self.succeed(EPLC, "run", query, self.write("total.op", SIZE), "--input", log, "--files",
                                      self.folder, "--save-files", self.folder / "saved", "--system", system,
                                      "--place", "last", "--faults", "drop=0.1,kill=5,seed=1").stdout)
        self.assertEqual([row["value"] for row in results], [sum(content) for content in contents])
        self.assertEqual([Path(row["image"]).read_bytes() for row in results], contents)
        self.assertEqual(len(list((self.folder / "saved").iterdir())), len(contents))


class Placement(Workbench):
    def plan(self, *arguments: object) -> dict[str, Any]:
        chosen: dict[str, Any] = json.loads(self.succeed(EPLC, "plan", *arguments, "-o", "-").stdout)["chosen"]
        return chosen

    def nodes_of(self, kind: str, *arguments: object) -> list[str]:
        return [each["node"] for each in self.plan(*arguments)["operators"] if each["kind"] == kind]

    def test_map_work_starts_at_its_data_and_reduce_work_at_the_nearest_common_ancestor(self) -> None:
        files = [TRAFFIC / "x.epl", TRAFFIC / "detect.op", TRAFFIC / "largest.op", "--system", TRAFFIC / "system.json"]
        for key, node in [("camera", "camera"), ("street", "access_point"), ("district", "router"), ("1", "cloud")]:
            window = f"#groupwin({key})#time_batch(10 sec) group by {key}" if key != "1" else "#time_batch(10 sec)"
            query = self.write("query.epl", f"select {key}, largest(picture) from Vehicle{window};")
            with self.subTest(key):
                self.assertEqual(self.nodes_of("operator", *files[:3], query, *files[3:], "--place", "first"),
                                 ["camera", node])

    def test_stated_figures_decide_the_place(self) -> None:
        query = self.write("query.epl", "create schema Shot(image file); select total(image) from Shot;")
        system = self.system({"near": "rpi4", "far": "server"}, "near>far", {"*": {"at": "near"}}, "far")
        for figures, node in [("%cost 1000", "near"), ("%cost 3e9", "far"), ("%selectivity 1e6", "far")]:
            with self.subTest(figures):
                total = self.write("total.op", SIZE.replace("%%\n%{", figures + "\n%%\n%{"))
                self.assertEqual(self.nodes_of("operator", query, total, "--system", system), [node])

    def test_an_operator_without_a_heap_may_run_on_a_microcontroller(self) -> None:
        query = self.write("query.epl", "create schema Shot(n int, image file); select f(n) as a from Shot;")
        system = self.system({"watch": "nrf52840", "far": "server"}, "watch>far", {"*": {"at": "watch"}}, "far")
        self.assertEqual(self.nodes_of("operator", query, self.write("f.op", DOUBLE), "--system", system, "--place",
                                       "first"), ["watch"])

    def test_a_virtual_stream_is_made_on_each_node_that_reads_it(self) -> None:
        query = self.write("query.epl", """create schema S(n int);
            @virtual insert into Tick select current_timestamp as t from pattern [every timer:interval(1 sec)];
            @name('here') select t from Tick;
            @name('there') select n, t from S unidirectional, Tick#lastevent;""")
        system = self.write("system.json", json.dumps({
            **json.loads(self.servers().read_text()), "outputs": {"here": {"to": "near"}, "there": {"to": "far"}}}))
        for place in ["first", "last", "random:1", "random:2"]:
            with self.subTest(place):
                operators = self.plan(query, "--system", system, "--place", place)["operators"]
                joins = [each["node"] for each in operators if each["kind"] == "join"]
                self.assertEqual([each["node"] for each in operators if each["kind"] == "pattern"], ["near", *joins])


class Changes(Workbench):
    def test_traffic_job_b_joins_x_and_a(self) -> None:
        log = self.write("frames.jsonl", self.succeed(sys.executable, TRAFFIC / "frames.py", "--seconds", 4).stdout)
        x, a, b = (TRAFFIC / f"{job}.epl" for job in "xab")
        common = [EPLC, "run", *sorted(TRAFFIC.glob("*.op")), x, a, "--input", log]
        whole = [json.loads(line) for line in self.succeed(*common, b).stdout.splitlines()]
        run = self.succeed(*common, "--add", f"{b}@2000", "--system", TRAFFIC / "system.json", "--stats")
        self.assertEqual([json.loads(line) for line in run.stdout.splitlines()],
                         [row for row in whole if row["stream"] == "plates" or row["time"] >= 2000])
        self.assertEqual(run.stderr.count("operator detect: 2000 calls"), 2)
        self.assertIn("camera: 1000 of 1000 devices", run.stderr)
        self.assertRegex(run.stderr, r"sharing saves [1-4]\d%")

    def test_state_outlives_changes(self) -> None:
        x = self.write("x.epl", """create schema S(id int, zone int, v int);
            insert into Recent select id, zone, sum(v) as total, max(v) as most from S#time(3 sec) group by id, zone""")
        a = self.write("a.epl", """
            @name('a') select zone, sum(total) as n from Recent#groupwin(zone)#length(5) group by zone;
            @name('all') select count(*) as n, sum(v) as total from S#time_batch(2 sec);""")
        b = self.write("b.epl", "@name('b') select id, most from Recent;")
        dice = random.Random(1)
        ids = [dice.randrange(8) for _ in range(120)]
        log = self.log([{"stream": "S", "time": 100 * n + 1, "event": {"id": device, "zone": device % 2, "v": n}}
                        for n, device in enumerate(ids)])
        system = self.write("system.json", json.dumps({
            "nodes": {"sensor": {"profile": "rpi4", "count": 8}, "gateway": {"profile": "rpi4", "count": 2},
                      "cloud": {"profile": "server"}},
            "links": [{"from": "sensor", "to": "gateway", "type": "wifi"},
                      {"from": "gateway", "to": "cloud", "type": "ethernet"}],
            "sources": {"S": {"at": "sensor", "device_key": "id", "areas": {"zone": "gateway"}}},
            "outputs": {"*": {"to": "cloud"}, "b": {"max_latency": "100 ms"}}}))

        def rows(*arguments: object) -> list[dict[str, Any]]:
            lines = self.succeed(EPLC, "run", x, a, "--input", log, *arguments).stdout.splitlines()
            return sorted(map(json.loads, lines), key=lambda row: str(row["stream"]))

        wanted = [row for row in rows(b) if row["stream"] != "b" or 4550 <= row["time"] < 9050]
        for placed in [(), ("--system", system, "--place", "first")]:
            with self.subTest(placed):
                self.assertEqual(rows("--add", f"{b}@4550", "--remove", f"{b}@9050", *placed), wanted)

    def test_a_bad_change_is_refused_before_the_first_row(self) -> None:
        x = self.write("x.epl", "create schema S(n int); select n from S;")
        common = [EPLC, "run", x, "--input", self.log([{"stream": "S", "time": 1, "event": {"n": 1}}])]
        wrong = self.write("b.epl", "select m from S;")
        self.assertEqual(self.refuse("b.epl:1:8: error:", *common, "--add", f"{wrong}@5").stdout, "")
        self.assertEqual(call(*common, "--remove", f"{wrong}@5").returncode, 2)
        self.assertEqual(call(*common, "--add", f"{x}@5").returncode, 2)
        window = self.write("w.epl", "create window W#length(2) as S; insert into W select * from S;")
        late = self.write("late.epl", "select count(*) from W;")
        self.refuse("w.epl:1:1: error: the change at 5 would reset", *common, window, "--add", f"{late}@5")
        self.refuse("would see rows leave", *common, window, "--add", f"{late}@5", "--no-optimize")


if __name__ == "__main__":
    unittest.main()

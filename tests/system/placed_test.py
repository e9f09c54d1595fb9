"""`eplc run --system` and `eplc compile`, and the programs that they make."""

import html
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from workbench import EPLC, PATIENCE, STEPS, WRIST, Workbench


def by_output(results: str) -> list[str]:
    """Results of different outputs at one time come in no promised order."""
    return sorted(results.splitlines(), key=lambda line: (json.loads(line)["time"], json.loads(line)["stream"]))


def children_of(parent: int) -> list[int]:
    return [int(word) for word in Path(f"/proc/{parent}/task/{parent}/children").read_text().split()]


def is_running(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


class PlacedRuns(Workbench):
    def test_the_emulated_step_counter_gives_the_rows_of_one_node_within_its_budget(self) -> None:
        run = [EPLC, "run", STEPS, "--input", self.walk()]
        alone = self.succeed(*run).stdout
        self.assertEqual(sum(json.loads(line)["event"]["steps"] for line in alone.splitlines()), 1506)
        for place in ("last", "first", "cheapest"):
            placed = self.succeed(*run, "--system", WRIST, "--place", place, "--emulate", "--stats")
            self.assertEqual(placed.stdout, alone)
        figures = re.search(r"watch: (\d+) B of flash, (\d+) B of static RAM, .* ([\d.]+) instructions", placed.stderr)
        assert figures is not None
        self.assertLessEqual(int(figures[1]), 12 * 1024)
        self.assertLessEqual(int(figures[2]), 2 * 1024)
        self.assertTrue(10 < float(figures[3]) <= 100, figures[3])

    def test_lost_repeated_and_reordered_packets_and_kills_change_no_row(self) -> None:
        run = [EPLC, "run", STEPS, "--input", self.walk()]
        alone = self.succeed(*run).stdout
        for seed, place in enumerate(("first", "last", "cheapest")):
            faults = f"drop=0.2,repeat=0.1,reorder=0.1,kill=10,seed={seed}"
            placed = self.succeed(*run, "--system", WRIST, "--place", place, "--faults", faults)
            self.assertEqual(placed.stdout, alone)

    def test_every_type_crosses_two_emulated_microcontrollers(self) -> None:
        query = self.write("q.epl", "create schema S(b boolean, l long, f float, d double, s string, a int[]);"
                                    "select irstream * from S#length(2);")
        events = [{"b": True, "l": 2**63 - 1, "f": 0.1, "d": -0.0, "s": "\u00c0\u06c0" * 100, "a": [1, None, -3]},
                  {"d": "NaN", "s": "", "a": []}, {}, {"b": False, "l": -1, "s": "x"}]
        log = self.log([{"stream": "S", "time": n, "event": event} for n, event in enumerate(events)])
        source = {"at": "ring", "fields": {"s": {"length": 400}, "a": {"items": 4}}}
        system = self.system({"ring": "pebble", "watch": "nrf52840"}, "ring>watch", {"S": source}, "watch")
        alone = self.succeed(EPLC, "run", query, "--input", log).stdout
        self.assertEqual(len(alone.splitlines()), 6)
        placed = self.succeed(EPLC, "run", query, "--input", log, "--system", system, "--emulate", "--place", "first")
        self.assertEqual(placed.stdout, alone)

    def test_a_node_merges_links_and_its_own_events_in_input_order(self) -> None:
        query = self.write("q.epl", """
            create schema A(v int); create schema B(v int); create schema C(v int); create schema D(v int);
            @name('chain') select a.v as a, b.v as b, c.v as c
              from pattern [every a=A -> (b=B -> c=C) where timer:within(40 msec)];
            @name('sums') select sum(v) as total from B#time_batch(1 sec);""")
        dice = random.Random(1)
        times = sorted(dice.randrange(0, 30_000, 20) for _ in range(3000))
        log = self.log([{"stream": dice.choice("ABCD"), "time": at, "event": {"v": n}} for n, at in enumerate(times)])
        system = self.system(dict.fromkeys(("left", "right", "hub"), "server"), "left>hub right>hub",
                             {"A": {"at": "left"}, "B": {"at": "right"}, "C": {"at": "hub"}}, "hub")
        run = [EPLC, "run", query, "--input", log, "--drain"]
        alone = self.succeed(*run).stdout
        self.assertGreater(len(alone.splitlines()), 100)
        for place in ("first", "last"):
            placed = self.succeed(*run, "--system", system, "--place", place).stdout
            self.assertEqual(by_output(placed), by_output(alone))

    def test_a_watch_sends_on_two_links_one_of_them_through_a_forwarder(self) -> None:
        query = self.write("q.epl", """create schema S(v int); @name('alarm') select v from S(v > 990);
            @name('totals') select sum(v) as total from S#time_batch(5 min);""")
        system = self.write("system.json", json.dumps({
            "nodes": {"watch": {"profile": "nrf52840"}, "phone": {"profile": "phone"},
                      "mast": {"profile": "rpi4", "forward_only": True}, "cloud": {"profile": "server"}},
            "links": [{"from": "watch", "to": "phone", "type": "ble"},
                      {"from": "watch", "to": "mast", "type": "lorawan"},
                      {"from": "mast", "to": "cloud", "type": "ethernet"}],
            "sources": {"*": {"at": "watch"}},
            "outputs": {"alarm": {"to": "phone"}, "totals": {"to": "cloud", "max_latency": "20 min"}}}))
        rows = self.write("s.csv", "ts,v\n" + "".join(f"{1000 * n},{n * 37 % 1000}\n" for n in range(2000)))
        run = [EPLC, "run", query, "--input", f"S={rows}"]
        placed = self.succeed(*run, "--system", system, "--stats")
        self.assertIn("watch -> phone, cloud", placed.stderr)
        self.assertEqual(by_output(placed.stdout), by_output(self.succeed(*run).stdout))

    def test_names_that_mean_something_to_cpp_or_html_stay_names(self) -> None:
        fields = ["int", "NULL", "errno", "\u6e29", "\u6e7f", 'a"b', "a b", "a_b", "null", "??/", "*/", "%s{}"]
        query = self.write("q.epl", "create schema `class`(" + ", ".join(f"`{name}` int" for name in fields) + ");"
                                    "@name('</table><b>') select * from `class`#length(2);")
        event = {name: n for n, name in enumerate(fields)}
        system = self.system({"int": "nrf52840", "main": "server"}, "int>main", {"*": {"at": "int"}}, "main")
        log = self.log([{"stream": "class", "time": 1, "event": event}])
        placed = self.succeed(EPLC, "run", query, "--input", log, "--system", system, "--emulate")
        self.assertEqual(json.loads(placed.stdout), {"stream": "</table><b>", "time": 1, "event": event})
        self.succeed(EPLC, "plan", query, "--system", system, "-o", self.folder / "plan.html")
        page = (self.folder / "plan.html").read_text()
        self.assertNotIn("</table><b>", page)
        self.assertIn("</table><b>", html.unescape(page))

    def test_a_bad_row_ends_a_placed_run_as_it_ends_one_node(self) -> None:
        query = self.write("q.epl", "create schema S(v int); select v from S;")
        run = [EPLC, "run", query, "--input", "S=" + str(self.write("s.csv", "ts,v\n1,1\n2,2\n3,x\n4,4\n"))]
        alone = self.refuse("s.csv:4:", *run)
        placed = self.refuse("s.csv:4:", *run, "--system", self.servers())
        self.assertEqual((placed.stdout, placed.stderr), (alone.stdout, alone.stderr))

    def test_losses_are_reported_with_their_node(self) -> None:
        query = self.write("q.epl", "create schema S(v int); select 6 % v as rest from S;")
        events = "S=" + str(self.write("s.csv", "ts,v\n1,0\n2,4\n"))
        placed = self.succeed(EPLC, "run", query, "--input", events, "--system", self.servers(), "--place", "first")
        self.assertIn("node near: 1 row was lost", placed.stderr)

    def test_a_stream_that_statements_feed_is_an_input_if_the_files_feed_it_too(self) -> None:
        query = self.write("q.epl", "create schema A(v int); create schema B(v int);"
                                    "insert into A select 2 * v as v from B; select v from A;")
        log = self.log([{"stream": stream, "time": 1, "event": {"v": 3}} for stream in "AB"])
        run = [EPLC, "run", query, "--system", self.servers(), "--input"]
        results = self.succeed(*run, log).stdout.splitlines()
        self.assertEqual([json.loads(line)["event"]["v"] for line in results], [3, 6])
        self.refuse("events of A, which no node takes in", *run, "-", input=log.read_text())
        self.assertIn("A is no input", self.succeed(EPLC, "plan", query, "--system", self.servers()).stdout)

    def test_one_header_serves_the_emulated_watch_and_the_server_and_overflows_are_counted(self) -> None:
        for folder in ("app", "common"):
            (self.folder / folder).mkdir()
        self.write("common/units.h", "#define Int int\n#define time 3\n#define GAIN time\n")
        header = self.write("app/watch.h", """
            #include <sys/socket.h>
            #include <iostream>
            #include <map>
            #include "../common/units.h"
            inline Int amplify(char v) { return GAIN * v; }
            static std::map<Int, Int> seen;
            inline Int remember(Int v) { if (v == 0) throw v; std::clog.flush(); return ++seen[v]; }""")
        query = self.write("q.epl", "create schema S(v byte, s string);"
                                    "insert into T select v, s, count(*) as n from S(amplify(v) < 0) group by v, s;"
                                    "select s, n, remember(v) as seen from T;")
        rows = "S=" + str(self.write("s.csv", "ts,v,s\n1,-1,a\n2,1,a\n3,-1,too long\n4,-1,b\n5,-1,c\n6,-1,a\n"))
        source = {"at": "watch", "fields": {"v": {"keys": 1}, "s": {"keys": 2, "length": 2}}}
        system = self.system({"watch": "nrf52840", "hub": "server"}, "watch>hub", {"S": source}, "hub")
        placed = self.succeed(EPLC, "run", query, "--host", header, "--input", rows, "--system", system, "--emulate",
                              "--place", "first")
        self.assertEqual([tuple(json.loads(line)["event"].values()) for line in placed.stdout.splitlines()],
                         [("a", 1, 1), ("b", 1, 2), ("a", 2, 3)])
        self.assertEqual(placed.stderr.count("node watch: 1 row was lost"), 2, placed.stderr)

    def test_an_emulated_run_that_loses_its_reader_leaves_no_files(self) -> None:
        query = self.write("q.epl", "create schema S(v int); select v from S;")
        system = self.system({"watch": "nrf52840"}, "", {"*": {"at": "watch"}}, "watch")
        scratch = self.folder / "scratch"
        scratch.mkdir()
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = subprocess.run([EPLC, "run", query, "--input", "S=-", "--system", system, "--emulate"], stdout=writer,
                              input=b"ts,v\n1,1\n", env={**os.environ, "TMPDIR": str(scratch)}, timeout=PATIENCE)
        self.assertEqual(done.returncode, -signal.SIGPIPE)
        self.assertEqual(list(scratch.iterdir()), [])

    def start_live_run(self) -> tuple["subprocess.Popen[str]", list[int]]:
        """Returns once a result has come through both nodes."""
        query = self.write("q.epl", "create schema S(v int); select v from S;")
        pipe = subprocess.PIPE
        run = self.enterContext(subprocess.Popen([EPLC, "run", query, "--input", "S=-", "--system", self.servers()],
                                                 stdin=pipe, stdout=pipe, stderr=pipe, text=True))
        self.addCleanup(run.kill)
        assert run.stdin is not None and run.stdout is not None
        print("ts,v\n1,7\n60000,8", file=run.stdin, flush=True)
        self.assertIn('"v":7', run.stdout.readline())
        nodes = children_of(run.pid)
        self.assertEqual(len(nodes), 2)
        return run, nodes

    def test_a_node_that_dies_ends_the_run_while_input_is_still_open(self) -> None:
        for victim, name in enumerate(("near", "far")):
            run, nodes = self.start_live_run()
            os.kill(nodes[victim], signal.SIGKILL)
            self.assertEqual(run.wait(PATIENCE), 1)
            assert run.stderr is not None
            self.assertIn(f"node {name} was ended by a signal", run.stderr.read())
            self.assertFalse(any(map(is_running, nodes)))

    def test_nodes_do_not_outlive_eplc(self) -> None:
        run, nodes = self.start_live_run()
        run.kill()
        deadline = time.monotonic() + PATIENCE
        while any(map(is_running, nodes)):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)


class CompiledPrograms(Workbench):
    def compile(self, query: object, system: object, *more: str) -> Path:
        self.succeed(EPLC, "compile", query, "--system", system, "-o", self.folder / "out", *more)
        return self.folder / "out"

    def test_the_watch_builds_with_cmake_and_has_no_heap_or_cpp_runtime(self) -> None:
        out = self.compile(STEPS, WRIST)
        machines = {"watch": 40, "phone": 183, "gateway": 183, "cloud": 62}
        self.assertEqual({node: (out / node / "bin" / node).read_bytes()[18] for node in machines}, machines)
        project = Path(shutil.copytree(out / "watch", self.folder / "a folder", ignore=shutil.ignore_patterns("bin")))
        self.succeed("cmake", "-S", project, "-B", project / "build", "-G", "Ninja")
        self.assertNotIn("warning", self.succeed("cmake", "--build", project / "build").stdout)
        for product in (out / "watch/bin/watch", out / "watch/lib/libwatch.a", project / "bin/watch"):
            symbols = self.succeed("arm-none-eabi-nm", product).stdout
            self.assertIn("watch_push_Accel", symbols)
            self.assertNotRegex(symbols, r"malloc|_sbrk|\b_Zn[wa]j|_ZdlPv|__cxa_|__gxx_|_Unwind_|__aeabi_unwind|_ZTV")

    def test_two_fragments_link_into_one_c_program_and_survive_a_restart(self) -> None:
        out = self.compile(STEPS, self.servers(), "--place", "last")
        program = self.folder / "both"
        self.succeed("gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "tests/system/two_fragments.c",
                     "-I", out / "near", "-I", out / "far", out / "near/lib/libnear.a", out / "far/lib/libfar.a", "-lm",
                     "-o", program)
        self.assertEqual(self.succeed(program).stdout, "120100 120\n240100 120\n")

    def test_node_programs_talk_over_tcp_a_serial_line_and_files(self) -> None:
        out = self.compile(STEPS, self.servers(), "--place", "last")
        near, far = [out / "near/bin/near", "--input", self.walk()], out / "far/bin/far"
        alone = self.succeed(EPLC, "run", STEPS, *near[1:]).stdout

        def receiver(endpoint: str) -> "subprocess.Popen[str]":
            process = self.enterContext(subprocess.Popen([far, "--from", endpoint], text=True, stdout=subprocess.PIPE,
                                                         stderr=subprocess.PIPE))
            self.addCleanup(process.kill)
            return process

        listener = receiver("listen:0")
        assert listener.stderr is not None
        address = listener.stderr.readline().split()[-1]
        self.assertRegex(address, r"^127\.0\.0\.1:")
        self.succeed(*near, "--to", "tcp:" + address)
        self.assertEqual(listener.communicate(timeout=PATIENCE)[0], alone)

        line, device = os.openpty()
        self.addCleanup(os.close, line)
        self.addCleanup(os.close, device)
        reader = self.enterContext(subprocess.Popen([far, "--from", f"fd:{line}"], text=True, stdout=subprocess.PIPE,
                                                    pass_fds=[line]))
        self.addCleanup(reader.kill)
        self.succeed(*near, "--to", f"serial:{os.ttyname(device)}:921600")
        self.assertEqual(reader.communicate(timeout=PATIENCE)[0], alone)

        capture = self.folder / "frames"
        self.succeed(*near, "--to", f"file:{capture}")
        frames = [frame + b"\xc0" for frame in capture.read_bytes().split(b"\xc0")[:-1]]
        half = len(frames) // 2
        endings: list[tuple[str, list[bytes]]] = [
            ("closed before its input had ended", []),
            ("missing, repeated", frames[half - 1:]), ("is damaged", [frames[half][:-2] + b"\xc0"])]
        for reason, rest in endings:
            capture.write_bytes(b"".join(frames[:half] + rest))
            rows = self.refuse(reason, far, "--from", f"file:{capture}").stdout
            self.assertTrue(rows and alone.startswith(rows))

        capture.write_bytes(b"".join(frames[:half] + frames[half + 1:]))
        resumed = self.refuse("rows were lost: a link lost it", far, "--from", f"file:{capture}").stdout.splitlines()
        self.assertEqual([resumed[0], resumed[-1]], [alone.splitlines()[0], alone.splitlines()[-1]])

    def test_host_headers_go_with_the_nodes_that_call_them(self) -> None:
        (self.folder / "more").mkdir()
        self.write("more/gain.h", "#pragma once\nconstexpr int kGain = 3;\n")
        header = self.write("time.h", '#include "more/gain.h"\n'
                                      "[[eplc::cost(2)]] inline int amplify(int v) { return kGain * v; }\n")
        query = self.write("q.epl", "create schema S(v int); select amplify(v) as loud from S;")
        nodes = {"link": "nrf52840", "my-hub": "server", "all": "esp32"}
        system = self.system(nodes, "link>my-hub", {"*": {"at": "link"}}, "my-hub")
        out = self.compile(query, system, "--host", str(header), "--place", "first")
        self.assertTrue((out / "link/host/more/gain.h").is_file())
        self.assertFalse((out / "my-hub/host").exists())
        self.assertEqual(sorted(path.name for path in out.glob("*/bin/*")), ["link", "my-hub"])
        self.assertTrue((out / "all/all.cpp").is_file())

    def test_a_node_that_calls_into_its_firmware_gets_a_library(self) -> None:
        header = self.write("watch.h", '[[eplc::target("wearable")]] int read_adc(int channel);')
        query = self.write("q.epl", "create schema S(v int); select read_adc(v) from S;")
        system = self.system({"watch": "nrf52840"}, "", {"*": {"at": "watch"}}, "watch")
        done = self.succeed(EPLC, "compile", query, "--host", header, "--system", system, "-o", self.folder / "out")
        self.assertRegex(done.stderr, "(?s)watch gets a library but no program.*read_adc")
        self.assertEqual([path.name for path in self.folder.glob("out/watch/[bl]i[nb]/*")], ["libwatch.a"])


class PlannedMemory(Workbench):
    """Each query runs whole on a microcontroller of its own, so that no slack in one hides a shortfall in another."""

    QUERIES = {
        "sliding": "select s, sum(d), stddev(d), min(v), median(v), count(distinct v) from $#time(5 sec) group by s",
        "expr": "select irstream v, s from $#expr(sum(v) < 100 and current_count < 50)",
        "ranked": "select irstream * from $#groupwin(s)#sort(10, d desc)#unique(v) output every 2 sec order by d",
        "joined": "select a.v, b.s from $(v > 0)#length(30) a left outer join $#time(3 sec) b on a.s = b.s",
        "pattern": "select a.s, b.d from pattern [every a=$ -> b=$(s = a.s) where timer:within(4 sec)]",
        "matched": "select * from $#length(20) match_recognize (partition by s measures A.d as d, last(B.v) as v"
                   " pattern (A B+ C) define B as B.v > A.v, C as C.v < A.v)",
        "sketched": "select approx_distinct(s), approx_median(d), approx_frequency(v, v, 0.1) from $",
        "sketched_window": "select approx_distinct(v, 0.1), approx_median(d) from $#length(50) group by s",
    }

    def test_the_plan_never_promises_less_ram_than_the_image_takes(self) -> None:
        query = self.write("q.epl", "".join(
            f"create schema In_{name}(v int, d double, s string); @name('{name}') {text.replace('$', 'In_' + name)};\n"
            for name, text in self.QUERIES.items()))
        limits = {"max_rate": "10 Hz", "fields": {"s": {"keys": 4, "length": 12}}}
        system = self.write("system.json", json.dumps({
            "nodes": {name: {"profile": "nrf52840", "ram": "1 MiB"} for name in self.QUERIES},
            "sources": {"In_" + name: {"at": name, **limits} for name in self.QUERIES},
            "outputs": {name: {"to": name} for name in self.QUERIES},
            "capacities": {"*": {"rows": 64, "keys": 16}},
        }))
        built = self.succeed(EPLC, "compile", query, "--system", system, "-o", self.folder / "out").stderr
        taken = dict(re.findall(r"/bin/(\w+): \d+ B of flash, (\d+) B of static RAM", built))
        planned = json.loads((self.folder / "out/plan.json").read_text())["chosen"]["nodes"]
        for name in self.QUERIES:
            with self.subTest(name):
                self.assertLessEqual(int(taken[name]), planned[name]["ram_bytes"])
                self.assertLess(planned[name]["ram_bytes"], 3 * int(taken[name]))


class OutputFolder(Workbench):
    """Without any compiler on the PATH, `compile` writes sources only."""

    def setUp(self) -> None:
        super().setUp()
        self.out = self.folder / "out"
        self.command = [EPLC, "compile", STEPS, "--system", WRIST, "-o", self.out]
        self.bare = {**os.environ, "PATH": str(self.folder / "nothing")}
        self.first = self.succeed(*self.command, env=self.bare)

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_a_missing_compiler_is_named_and_sources_are_written(self) -> None:
        self.assertIn("gcc-arm-none-eabi", self.first.stderr)
        self.assertIn("g++-aarch64-linux-gnu", self.first.stderr)
        for path in ("plan.json", "plan.html", "watch/watch.h", "watch/CMakeLists.txt", "cloud/cloud.cpp"):
            self.assertTrue((self.out / path).is_file(), path)
        self.refuse("gcc-arm-none-eabi", EPLC, "run", STEPS, "--system", WRIST, "--input", self.walk(), "--emulate",
                    env=self.bare)

    def test_its_own_output_and_build_output_are_replaced_by_the_same_bytes(self) -> None:
        before = self.contents()
        (self.out / "watch/build").mkdir()
        self.write("out/watch/build/watch.o", "")
        (self.out / "phone/phone.h").unlink()
        self.succeed(*self.command, env=self.bare)
        self.assertEqual(self.contents(), before)

    def test_foreign_and_edited_files_stay(self) -> None:
        for name, reason in [("watch/watch.cpp", "was edited"), ("notes.txt", "did not write")]:
            path = self.write("out/" + name, "mine")
            before = self.contents()
            self.refuse(reason, *self.command, env=self.bare)
            self.assertEqual(self.contents(), before)
            path.unlink()
        self.refuse("did not write", *self.command[:-1], self.folder, env=self.bare)
        self.refuse("not a folder", *self.command[:-1], self.out / "plan.json", env=self.bare)

    def test_a_failure_leaves_the_folder_as_it_was(self) -> None:
        system = self.system({"../near": "server"}, "", {"*": {"at": "../near"}}, "../near")
        before = self.contents()
        self.refuse("system.json:1:", EPLC, "compile", STEPS, "--system", system, "-o", self.out, env=self.bare)
        self.assertEqual(self.contents(), before)


if __name__ == "__main__":
    unittest.main()

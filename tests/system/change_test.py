"""Queries are added, removed and moved while the nodes run, and the rows are those of a run that nothing disturbed."""

import json
import random
import select
import shutil
import socket
import socketserver
import threading
import time
import unittest
from pathlib import Path
from typing import Any

from ports import free_port
from servers import Field, Running, is_listening, text_so_far, wait_for
from workbench import EPLC, Result, Workbench, call

Row = dict[str, Any]


def system_of(nodes: dict[str, Row], links: str, sources: Row, latency: str = "50 ms") -> Row:
    """`links` is like "a>b b>c", and results are due at the last node."""
    ends = [link.split(">") for link in links.split()]
    return {"nodes": {name: {"profile": "server", **({} if "count" in more else {"state": name}), **more}
                      for name, more in nodes.items()},
            "links": [{"from": sender, "to": receiver, "type": "ethernet", "codec": "light"}
                      for sender, receiver in ends],
            "sources": sources, "outputs": {"*": {"to": ends[-1][1], "max_latency": latency}}}


def of_stream(name: str, text: str) -> list[Row]:
    return [row for row in map(json.loads, text.splitlines()) if row["stream"] == name]


class Doorman(socketserver.ThreadingUnixStreamServer):
    """Stands in for a node's state folder. It passes requests on, but a promise's answer only once `door` is set."""

    def __init__(self, folder: Path, state: Path) -> None:
        folder.mkdir()
        super().__init__(str(folder / "control.sock"), socketserver.BaseRequestHandler)
        self.state, self.promised, self.door = state, threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, request: Any, client_address: Any) -> None:
        with socket.socket(socket.AF_UNIX) as node:
            node.connect(str(self.state / "control.sock"))
            head = request.recv(4096)
            node.sendall(head)
            while node not in select.select([node, request], [], [])[0]:
                node.sendall(request.recv(65536))
            if b"change-promise" in head:
                self.promised.set()
                self.door.wait()
            while answer := node.recv(65536):
                request.sendall(answer)


class Changing(Field):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(self.built / "out", self.folder / "out")

    def change(self, *command: object) -> Result:
        return self.succeed(EPLC, *command, "--running", "out", cwd=self.folder)

    def await_nodes(self, *states: str) -> None:
        wait_for(lambda: all(self.figures(state) for state in states))

    def await_decision(self, command: Running) -> None:
        while command.process.poll() is None and not (self.folder / "out.pending/decision").exists():
            time.sleep(0.001)

    def undisturbed(self, *arguments: object) -> str:
        return self.succeed(EPLC, "run", self.built / "q.epl", *arguments, cwd=self.folder).stdout


class Moving(Changing):
    QUERIES = """
        create schema S(ts long, k int, v int);
        insert into Level select k, sum(v) as level from S(v != 13)#length(5000) group by k;
        @name('peaks') select k, count(*) as n, max(level) as peak from Level#time_batch(200 msec) group by k;"""
    SYSTEM = system_of({"edge": {}, "gateway": {}, "cloud": {}}, "edge>gateway gateway>cloud", {"*": {"at": "edge"}})

    def kill_at_random(self, nodes: dict[str, Running]) -> None:
        """Each gets a few milliseconds for its next step."""
        dice = random.Random(5)
        for _ in range(15):
            time.sleep(dice.random() * 0.02)
            name = dice.choice(list(nodes))
            nodes[name].kill()
            nodes[name].start()
            self.await_nodes(name)

    def test_state_moves_both_ways_under_load_and_kills(self) -> None:
        dice = random.Random(3)
        rows = self.write("s.csv", "ts,k,v\n" + "".join(f"{n // 3},{dice.randrange(8)},{dice.randrange(1000)}\n"
                                                        for n in range(400_000)))
        ports = free_port(), free_port()
        to_gateway = "--to", f"tcp:127.0.0.1:{ports[0]}"
        nodes = [self.node("edge", "--input", f"S={rows}", *to_gateway, "--with=pace=4kB/s", "--with=spool=2kB"),
                 self.node("gateway", "--from", f"listen:{ports[0]}", "--to", f"tcp:127.0.0.1:{ports[1]}"),
                 self.node("cloud", "--from", f"listen:{ports[1]}", "--write", "file:results.jsonl")]
        self.await_nodes("edge", "gateway", "cloud")
        wait_for(lambda: self.figures("cloud").get("rows_out_total", 0) > 0)
        pids = [node.process.pid for node in nodes]
        self.assertIn("the state of Level moves from cloud to edge", self.change("move", "Level", "edge").stdout)
        self.assertEqual([node.process.pid for node in nodes if node.process.poll() is None], pids)

        moving = self.launch(EPLC, "move", "Level", "gateway", "--running", "out", "--wait", "10 min")
        self.await_decision(moving)
        self.kill_at_random(dict(zip(("edge", "gateway", "cloud"), nodes)))
        self.assertEqual(moving.finish(), 0, "".join(moving.log))

        nodes[0].kill()
        nodes[0].start(*to_gateway, "--with=pace=1GB/s", "--with=spool=64MB")
        self.assertEqual([node.finish() for node in nodes], [0, 0, 0])
        self.assertEqual((self.folder / "results.jsonl").read_text(), self.undisturbed("--input", f"S={rows}"))
        plan = json.loads((self.folder / "out/plan.json").read_text())
        self.assertEqual({one["node"] for one in plan["chosen"]["operators"] if one["source"] == "q.epl:3" and
                          one["kind"] == "aggregate"}, {"gateway"})


class Adding(Changing):
    QUERIES = """
        create schema Door(ts long, open boolean);
        create schema S(ts long, k int, v int, note string);
        insert into Level select k, sum(v) as level from S#length(7) group by k;
        @name('a') select k, max(level) as peak from Level#length(5);"""
    SYSTEM = system_of({"edge": {}, "cloud": {}}, "edge>cloud",
                       {"*": {"at": "edge", "idle": "1 h", "lateness": "5 ms"}})
    PLACE = "first"
    ADDED = """
        insert into Level select k, sum(v) as level from S#length(7) group by k;
        @name('b') select level from Level;
        @name('notes') select note from S;
        @name('doors') select open from Door;"""

    def await_result(self, at: int) -> None:
        wait_for(lambda: f'"time":{at},' in text_so_far(self.folder / "a.jsonl"))

    def test_queries_come_and_go_between_rows(self) -> None:
        link, door = free_port(), free_port()
        edge = self.node("edge", "--read", "stdin", "--to", f"tcp:127.0.0.1:{link}")
        cloud = self.node("cloud", "--from", f"listen:{link}", "--write", "a=file:a.jsonl")
        lines = ["note,v,k,ts", *(f"n{n},{n * n % 17},{n % 3},{n}" for n in range(300))]
        edge.send(*lines[:101])
        self.await_figure("edge", "rows_in_total", 95)
        self.write("b.epl", self.ADDED)
        adding = "add", "b.epl", "--write", "b=file:b.jsonl", "--read", f"Door=listen:{door}"

        # Five rows wait that were read without their note, so the cut comes after them.
        self.refuse("has not come to the cut", EPLC, *adding, "--running", "out", "--wait", "10ms", cwd=self.folder)
        self.assertNotIn("doors", (self.folder / "out/plan.json").read_text())
        edge.send(*lines[101:106])
        self.assertIn("has been completed", self.change(*adding).stderr)
        self.assertTrue(is_listening(door))
        edge.send(*lines[106:201])
        with socket.create_connection(("127.0.0.1", door)) as sensor:
            sensor.sendall(b'{"ts":199,"open":true}\n{"ts":400,"open":false}\n')
        self.await_figure("edge", "rows_in_total", 195)
        self.await_result(194)

        self.change("remove", "b.epl")
        cloud.kill()
        printed = cloud.rest()
        cloud.start()
        edge.send(*lines[201:], "last,0,0,999")
        self.await_result(299)
        self.assertEqual([edge.stop(), cloud.stop()], [0, 0])

        whole = self.undisturbed(self.write("all.epl", "@name('b') select level from Level;"), "--input",
                                 "S=" + str(self.write("s.csv", "\n".join(lines))))
        self.assertEqual(of_stream("a", (self.folder / "a.jsonl").read_text()), of_stream("a", whole))
        self.assertEqual(of_stream("b", (self.folder / "b.jsonl").read_text()),
                         [row for row in of_stream("b", whole) if 100 <= row["time"] < 195])
        self.assertEqual([row["event"]["note"] for row in printed], [f"n{n}" for n in range(100, 195)])
        self.assertEqual(len(list((self.folder / "cloud").glob("fragment-*"))), 1)


class Merging(Changing):
    QUERIES = """
        create schema R(ts long, id int, v int, w int);
        create schema Rate(ts long, factor int);
        insert into Mean select id, avg(v) as mean from R#groupwin(id)#length(4) group by id;
        @name('a') select sum(mean * (select factor from Rate#lastevent)) as total from Mean#length(10);"""
    SYSTEM = system_of({"sensor": {"count": 3}, "cloud": {}}, "sensor>cloud",
                       {"R": {"at": "sensor", "device_key": "id", "idle": "1 h"},
                        "Rate": {"at": "cloud", "idle": "1 h"}})
    PLACE = "first"

    def test_a_class_and_a_local_source_cut_at_one_time(self) -> None:
        port = free_port()
        cloud = self.node("cloud", "--start=0", "--read", "stdin", "--from", f"listen:{port}")
        sensors = [self.node("sensor", "--start=0", "--device", n, "--state", f"s{n}", "--read", "stdin", "--to",
                             f"tcp:127.0.0.1:{port}") for n in range(3)]
        log: list[Row] = []

        def send(times: range) -> None:
            for n in times:
                node, stream, event = ((cloud, "Rate", {"factor": n}) if n % 4 == 3 else
                                       (sensors[n % 4], "R", {"id": n % 4, "v": n * n % 23, "w": -n}))
                node.send({"ts": n, **event})
                log.append({"stream": stream, "time": n, "event": {"ts": n, **event}})

        send(range(200))
        wait_for(lambda: sum(name.startswith("received_bytes") for name in self.figures("cloud")) == 3)
        self.write("b.epl", "@name('b') select id, w from R(v > 5);")
        places = [word for n in range(3) for word in ("--at", f"s{n}")]
        self.refuse("sensor/2 has to change too", EPLC, "add", "b.epl", "--running", "out", *places[:4],
                    cwd=self.folder)
        # The command is killed while the sensors stand still for it.
        doorman = self.enterContext(Doorman(self.folder / "door", self.folder / "s2"))
        self.addCleanup(doorman.shutdown)
        self.addCleanup(doorman.door.set)
        adding = self.launch(EPLC, "add", "b.epl", "--running", "out", *places[:4], "--at", "door")
        wait_for(doorman.promised.is_set)
        adding.process.kill()
        doorman.door.set()
        adding.finish()
        send(range(200, 300))
        self.await_figure("cloud", "changes_total", 1)
        self.assertIn("has been completed", self.change("add", "b.epl", *places).stderr)
        send(range(300, 399))
        # The sensors' links go on as they are.
        self.write("c.epl", "@name('c') select factor from Rate;")
        self.assertEqual(self.change("add", "c.epl").stdout, "cloud: changed\n")
        send(range(399, 500))
        self.assertEqual([node.finish() for node in (*sensors, cloud)], [0, 0, 0, 0])

        printed = cloud.rest()
        whole = self.undisturbed("b.epl", "--input", self.log(log))
        self.assertEqual([row for row in printed if row["stream"] == "a"], of_stream("a", whole))
        self.assertEqual([row for row in printed if row["stream"] == "b"],
                         [row for row in of_stream("b", whole) if row["time"] >= 200])
        self.assertEqual([row["time"] for row in printed if row["stream"] == "c"], list(range(399, 500, 4)))


class Planning(Workbench):
    """No node runs, and nothing is built."""

    QUERIES = """create schema S(ts long, k int, v int, w int);
        insert into Level select k, sum(v) as level, max(v) as top from S#length(7);
        @name('a') select k, avg(level) as mean from Level#length(5);
        create window Recent#length(9) as (k int);
        insert into Recent select k from Level;
        @name('r') select k from Recent;"""

    def compile(self, first: str, *options: str, queries: str = QUERIES) -> None:
        system = self.system({"near": first, "far": "server"}, "near>far", {"*": {"at": "near", "max_rate": "10 Hz"}},
                             "far")
        self.succeed(EPLC, "compile", self.write("q.epl", queries), "--system", system, "-o", self.folder / "out",
                     "--sources-only", *options)

    def attempt(self, *command: object) -> Result:
        return call(EPLC, *command, "--running", "out", "--dry-run", cwd=self.folder)

    def add(self, queries: str, *options: str) -> Result:
        return self.attempt("add", self.write("b.epl", queries), *options)

    def assert_refused(self, result: Result, reason: str) -> None:
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        self.assertIn(reason, result.stderr)

    def test_a_microcontroller_is_left_alone_or_named(self) -> None:
        self.compile("nrf52840", "--place", "last")
        self.assertEqual(self.add("select k from S(v > 3);").stdout, "far: would change\n")
        self.assert_refused(self.add("select w from S;"), "near is a microcontroller")
        self.assert_refused(self.attempt("move", "Level", "near"), "near is a microcontroller")

    def test_state_that_was_not_kept_is_not_made_up(self) -> None:
        self.compile("server")
        self.assert_refused(self.add("select top from Level;"), "Level would lose its state")
        self.assertIn("Level starts afresh", self.add("select top from Level;", "--reset").stdout)
        self.assert_refused(self.add("@name('n') select count(*) from Recent;"), "n would see rows leave q.epl:4")
        self.compile("server", "--changeable")
        self.assertEqual(self.add("select top from Level;").returncode, 0)

    def test_a_window_that_nobody_read_is_known_to_be_empty(self) -> None:
        self.compile("server", queries="""create schema S(ts long, v int); @name('a') select v from S;
            create window Unread#length(9) as S; insert into Unread select * from S;""")
        reader = "@name('n') select (select max(v) from Unread) as top from S;"
        self.assert_refused(self.add(reader), "would lose its state")
        self.assertIn("starts afresh", self.add(reader, "--reset").stdout)

    def test_a_statement_whose_state_another_shares_is_only_muted(self) -> None:
        self.compile("server", "--place", "first", queries="""create schema S(ts long, v int);
            @name('a') select sum(v) as total from S#length(9) having sum(v) > 1;
            @name('b') select sum(v) as total from S#length(9) having sum(v) > 2;""")
        self.assertIn("still computed, since otherwise b would lose its state", self.attempt("remove", "a").stderr)
        self.assertEqual(self.attempt("remove", "b").stderr, "")

    def test_added_operators_share_the_headers_of_those_that_run(self) -> None:
        traffic = Path("examples/traffic").resolve()
        self.succeed(EPLC, "compile", *(traffic / name for name in ("x.epl", "a.epl", "detect.op", "read_plate.op")),
                     "--system", traffic / "system.json", "-o", self.folder / "out", "--sources-only")
        added = self.attempt("add", traffic / "b.epl", traffic / "describe.op")
        self.assertIn("cloud: would change", added.stdout, added.stderr)

    def test_mistakes_are_named(self) -> None:
        self.compile("server")
        self.assert_refused(self.attempt("remove", "level"), "did you mean 'Level'")
        self.assert_refused(self.attempt("remove", "Level"), "q.epl:3:")
        self.assert_refused(self.attempt("move", "a", "fra"), "did you mean 'far'")
        self.assert_refused(self.add(self.QUERIES), "run already")
        self.assert_refused(self.add("select z from S;"), "b.epl:1:8")
        self.refuse("nothing says where node", EPLC, "remove", "a", "--running", self.folder / "out")
        self.refuse("no folder that this version", EPLC, "remove", "a", "--running", self.folder)


if __name__ == "__main__":
    unittest.main()

"""Nodes with replicas: deaths for good, silence, broken lines and repairs."""

import json
import random
import shutil
import signal
import socket
import sqlite3
import unittest
from contextlib import closing
from typing import Any

from ports import free_port
from servers import Field, Running, is_listening, text_so_far, wait_for
from workbench import EPLC, Workbench

QUERIES = """
    create schema S(ts long, k int, v int);
    create variable int least = 0;
    insert into Moving select k, sum(v) as level from S(v >= least)#length(50) group by k;
    @name('peaks') select k, count(*) as n, max(level) as peak from Moving#time_batch(20 msec) group by k;"""


def rows(count: int) -> list[dict[str, int]]:
    dice = random.Random(4)
    return [{"ts": 1000 + n, "k": dice.randrange(7), "v": dice.randrange(100)} for n in range(count)]


class Pairs(Field):
    """The gateway's witness is the cloud, which it calls. The cloud's is the edge, which calls it."""

    QUERIES = QUERIES
    PLACE = "first"
    PORTS = [free_port() for _ in range(4)]
    SYSTEM = {"nodes": {"edge": {"profile": "server", "state": "edge", "operators": ["project", "stream"]},
                        "gateway": {"profile": "server", "state": "gateway",
                                    "replica": {"state": "gateway2", "patience": "500 ms"}},
                        "cloud": {"profile": "server", "state": "cloud",
                                  "replica": {"state": "cloud2", "witness": "edge", "patience": "500 ms"}}},
              "links": [{"from": sender, "to": receiver, "type": "ethernet", "codec": "light",
                         "address": f"tcp:127.0.0.1:{port}", "replica": f"tcp:127.0.0.1:{other}"}
                        for sender, receiver, port, other in (("edge", "gateway", *PORTS[:2]),
                                                              ("gateway", "cloud", *PORTS[2:]))],
              "sources": {"*": {"at": "edge", "read": "stdin", "idle": "1 h"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "50 ms", "write": "sqlite:results.db"}}}

    def setUp(self) -> None:
        super().setUp()
        self.rows = rows(3000)
        self.sent = 0
        self.edge = self.node("edge")
        self.programs = {"gateway": self.node("gateway"), "gateway2": self.node("gateway", "--replica"),
                         "cloud": self.node("cloud"), "cloud2": self.node("cloud", "--replica")}
        for state in self.programs:
            self.await_figure(state, "replica_in_step", 1)

    def results(self) -> list[Any]:
        try:
            with closing(sqlite3.connect(self.folder / "results.db")) as database:
                return database.execute("select _time, k, n, peak from peaks order by rowid").fetchall()
        except sqlite3.OperationalError:
            return []

    def send(self, count: int) -> None:
        self.edge.send(*self.rows[self.sent:self.sent + count])
        self.sent += count

    def flow(self, count: int) -> None:
        """Sends rows, and waits until the results are all but there."""
        self.send(count)
        wait_for(lambda: any(row[0] >= self.rows[self.sent - 1]["ts"] - 60 for row in self.results()))

    def destroy(self, state: str) -> Running:
        self.programs[state].kill()
        shutil.rmtree(self.folder / state)
        return self.programs[state]

    def conclude(self, *options: object) -> None:
        self.send(len(self.rows) - self.sent)
        self.assertEqual(self.edge.finish(), 0)
        whole = self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in self.rows))
        lines = self.succeed(EPLC, "run", self.built / "q.epl", "--input", f"S={whole}", *options).stdout.splitlines()
        expected = [(line["time"], *line["event"].values()) for line in map(json.loads, lines)]
        wait_for(lambda: len(self.results()) >= len(expected))
        self.assertGreater(len(expected), 500)
        self.assertEqual(self.results(), expected)

    def test_each_program_is_killed_for_good_under_load_and_rejoins_empty(self) -> None:
        self.assertIn("window", {operator["kind"] for operator in json.loads(
            (self.built / "out/plan.json").read_text())["chosen"]["operators"] if operator["node"] == "gateway"})
        for victim, other in (("gateway", "gateway2"), ("cloud", "cloud2"), ("gateway2", "gateway"),
                              ("cloud2", "cloud"), ("gateway2", "gateway"), ("cloud2", "cloud")):
            self.send(200)
            dead = self.destroy(victim)
            self.flow(200)
            self.await_figure(other, "replica_leads", 1)
            dead.start()
            self.await_figure(victim, "replica_in_step", 1)
        status = self.succeed(EPLC, "status", "--system", self.built / "system.json", cwd=self.folder).stdout
        self.assertEqual((status.count("leads, in step"), status.count("stands by, in step")), (2, 2), status)
        self.conclude()
        for program in self.programs.values():
            self.assertEqual(program.finish(), 0)

    def test_a_leader_that_was_only_frozen_lets_nothing_more_out_and_stands_by(self) -> None:
        self.flow(500)
        frozen = self.programs["gateway"].process
        frozen.send_signal(signal.SIGSTOP)
        self.flow(500)
        frozen.send_signal(signal.SIGCONT)
        self.programs["gateway"].await_message("standing by, in step")
        self.destroy("gateway2")
        self.conclude()

    def test_a_standby_that_has_missed_steps_does_not_lead(self) -> None:
        self.flow(500)
        self.programs["gateway2"].kill()
        self.flow(500)
        self.programs["gateway"].kill()
        self.programs["gateway2"].start()
        self.programs["gateway2"].await_message("the witness knows of a later state")
        self.assertEqual(self.figures("gateway2")["replica_leads"], 0)
        self.programs["gateway"].start()
        self.conclude()

    def test_without_its_witness_a_leader_waits_and_loses_nothing(self) -> None:
        self.flow(500)
        for state in ("cloud2", "cloud"):
            self.programs[state].kill()
        self.destroy("gateway2")
        self.await_figure("gateway", "pushing_back", 1)
        self.send(500)
        self.programs["cloud"].start()
        self.programs["cloud2"].start()
        self.conclude()

    def test_a_change_to_come_survives_the_leader(self) -> None:
        self.flow(500)
        self.succeed(EPLC, "set", "least=50", "--at", 2500, self.built / "out", cwd=self.folder)
        self.destroy("gateway")
        self.flow(500)
        now = self.succeed(EPLC, "set", "least=20", self.built / "out", cwd=self.folder).stdout.split()[0]
        self.conclude("--set", "least=50@2500", "--set", now)


class Deployed(Field):
    QUERIES = "create schema S(ts long, v int); @name('echo') select v from S(v > 0);"
    PORTS = [free_port() for _ in range(10)]
    AT = [f"127.0.0.1:{port}" for port in PORTS]
    SYSTEM = {"nodes": {"edge": {"profile": "server", "agent": AT[0]}, "cloud": {"profile": "server", "agent": AT[1]},
                        "gateway": {"profile": "server", "agent": AT[2],
                                    "replica": {"agent": AT[3], "pair": AT[4:6], "patience": "10 s"}}},
              "links": [{"from": "edge", "to": "gateway", "type": "ethernet", "codec": "light",
                         "address": f"tcp:{AT[6]}", "replica": f"tcp:{AT[7]}"},
                        {"from": "gateway", "to": "cloud", "type": "ethernet", "codec": "light",
                         "address": f"tcp:{AT[8]}", "security": "tls"}],
              "sources": {"*": {"at": "edge", "read": f"listen:{PORTS[9]}", "idle": "1 h"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "50 ms", "write": "file:echo.jsonl"}}}

    def echo(self, value: int) -> None:
        wait_for(lambda: is_listening(self.PORTS[9]))
        with socket.create_connection(("127.0.0.1", self.PORTS[9])) as sensor:
            sensor.sendall(b'{"ts":%d,"v":%d}\n' % (value, value))
        results = self.folder / "cloud/echo.jsonl"
        wait_for(lambda: text_so_far(results).count("\n") >= value)
        self.assertEqual([json.loads(line)["event"]["v"] for line in results.read_text().splitlines()],
                         list(range(1, value + 1)))

    def test_both_are_deployed_meet_over_tls_and_change_their_links(self) -> None:
        self.succeed(EPLC, "ca", "--system", self.built / "system.json", "-o", self.folder / "keys")
        agents = [self.launch(EPLC, "agent", "--node", root.rstrip("2"), "--keys", "keys", "--root", root,
                              "--listen", port, "--trial", 0, *["--replica"] * root.endswith("2"))
                  for root, port in zip(("edge", "cloud", "gateway", "gateway2"), self.PORTS)]
        wait_for(lambda: all(map(is_listening, self.PORTS[:4])))
        deployed = self.succeed(EPLC, "deploy", self.built / "out", "--keys", self.folder / "keys")
        self.assertIn("gateway (replica): started", deployed.stdout)
        self.await_figure("gateway2/state-1", "replica_in_step", 1)
        self.echo(1)
        changed = self.compile(self.QUERIES.replace("v int", "v long"))
        self.succeed(EPLC, "deploy", changed / "out", "--keys", self.folder / "keys")
        self.echo(2)
        self.await_figure("gateway/state-2", "replica_in_step", 1)
        agents[3].stop()
        self.echo(3)


class InARun(Workbench):
    def with_replica(self, replica: object, /, **link: str) -> object:
        return self.write("system.json", json.dumps({
            "nodes": {"watch": {"profile": "nrf52840", "operators": ["project", "stream"]},
                      "gateway": {"profile": "server", "replica": replica}},
            "links": [{"from": "watch", "to": "gateway", "type": "ble", **link}],
            "sources": {"*": {"at": "watch"}}, "outputs": {"*": {"to": "gateway"}}}))

    def test_kills_for_good_leave_the_results_unchanged(self) -> None:
        run = [EPLC, "run", self.write("q.epl", QUERIES), "--input",
               self.log([{"stream": "S", "time": row["ts"], "event": row} for row in rows(3000)])]
        placed = self.succeed(*run, "--system", self.with_replica(True), "--faults", "drop=0.05,kill=12,seed=2")
        self.assertEqual(placed.stdout, self.succeed(*run).stdout)

    def test_a_replica_that_could_not_work_is_refused(self) -> None:
        query = self.write("q.epl", QUERIES)
        cases: list[tuple[object, dict[str, str], str]] = [
            ({"pair": ["a:1", "b:1"]}, {}, "needs another Linux node"),
            ({"pair": ["a:1", "a:1"]}, {}, "different places"),
            ({"agent": "b"}, {}, "'pair' gives the two places"),
            ({"witness": "watch"}, {}, "the witness is another node"),
            ({"patiense": "1 s"}, {}, "did you mean 'patience'"),
            (False, {"address": "tcp:a:1", "replica": "tcp:b:1"}, "has no replica")]
        for replica, link, reason in cases:
            self.refuse(reason, EPLC, "plan", query, "--system", self.with_replica(replica, **link))


if __name__ == "__main__":
    unittest.main()

"""Nodes joined by real links: outages, crashes, TLS and upgrades."""

import json
import random
import resource
import signal
import sqlite3
import time
import unittest
from contextlib import closing
from typing import Any

from ports import free_port
from servers import Cable, Field, Running, wait_for
from workbench import EPLC


class Chain(Field):
    QUERIES = """
        create schema S(ts long, k int, v int);
        insert into Moving select k, sum(v) as level from S(v != 13)#length(50) group by k;
        @name('peaks') select k, count(*) as n, max(level) as peak from Moving#time_batch(200 msec) group by k;
        @name('total') select count(*) as n from S;"""
    SYSTEM = {"nodes": {name: {"profile": "server", "state": name} for name in ("edge", "gateway", "cloud")},
              "links": [{"from": "edge", "to": "gateway", "type": "ethernet", "codec": "light"},
                        {"from": "gateway", "to": "cloud", "type": "ethernet", "codec": "light"}],
              "sources": {"*": {"at": "edge", "idle": "1 h"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "50 ms"}}}

    def setUp(self) -> None:
        super().setUp()
        self.ports = free_port(), free_port()

    def edge(self, *more: object, **options: Any) -> Running:
        return self.node("edge", "--read", "stdin", "--to", f"tcp:127.0.0.1:{self.ports[0]}", *more, **options)

    def gateway(self, *more: object, **options: Any) -> Running:
        return self.node("gateway", "--to", f"tcp:127.0.0.1:{self.ports[1]}", "--from", f"listen:{self.ports[0]}",
                         *more, **options)

    def cloud(self, *more: object, **options: Any) -> Running:
        return self.node("cloud", "--output", "total", "--from", f"listen:{self.ports[1]}", *more, **options)

    def table(self, name: str) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "results.db")) as database:
            return database.execute(f"SELECT * FROM {name} ORDER BY rowid").fetchall()


class Endurance(Chain):
    def test_kills_stalls_a_cut_link_and_a_full_disk_leave_the_tables_of_a_quiet_run(self) -> None:
        dice = random.Random(7)
        rows = self.write("s.csv", "ts,k,v\n" + "".join(f"{n},{dice.randrange(8)},{dice.randrange(1000)}\n"
                                                        for n in range(150_000)))
        broker, port = self.broker()
        cable = Cable(self.ports[1])
        self.addCleanup(cable.listener.close)
        link = f"mqtt://127.0.0.1:{port}/plant"
        often = "--checkpoint=30ms"
        nodes = [self.node("edge", "--input", f"S={rows}", "--to", link, "--with=pace=30kB/s", "--with=spool=20kB",
                           often),
                 self.node("gateway", "--from", link, "--to", f"tcp:127.0.0.1:{cable.port}", often),
                 self.node("cloud", "--from", f"listen:{self.ports[1]}", "--write", "sqlite:results.db", "--write",
                           "file:results.jsonl", often)]
        for kill in range(200):
            time.sleep(dice.random() * 0.06)
            victim = dice.choice([*nodes, broker])
            self.assertIsNone(victim.process.poll(), "".join(victim.log[-5:]))
            victim.kill()
            victim.start()
            if kill % 50 == 10:
                self.stall(nodes[1])
            if kill % 50 == 25:
                self.fill_disk(nodes[1 + kill // 50 % 2], ("gateway", "cloud")[kill // 50 % 2])
            cable.is_cut = 40 <= kill % 50 < 48
        self.assertTrue(self.table("total"))
        nodes[0].kill()
        nodes[0].start("--to", link, "--with=pace=1GB/s")
        self.assertEqual([node.finish() for node in nodes], [0, 0, 0])

        quiet = self.succeed(EPLC, "run", self.built / "q.epl", "--input", f"S={rows}").stdout
        self.assertEqual((self.folder / "results.jsonl").read_text(), quiet)
        results = [json.loads(line) for line in quiet.splitlines()]
        for name in ("peaks", "total"):
            self.assertEqual(self.table(name), [(result["time"], 0, *result["event"].values())
                                                for result in results if result["stream"] == name])

    @staticmethod
    def stall(node: Running) -> None:
        node.process.send_signal(signal.SIGSTOP)
        time.sleep(0.3)
        node.process.send_signal(signal.SIGCONT)

    def fill_disk(self, node: Running, state: str) -> None:
        """Each write to a file fails, as on a full disk."""
        wait_for(lambda: self.figures(state))
        most = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (10, most[1]))
        self.await_figure(state, "disk_refuses", 1)
        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, most)


class Links(Chain):
    def test_a_node_starts_and_spools_while_its_peer_is_down(self) -> None:
        edge = self.edge()
        edge.send(*({"ts": n, "k": 1, "v": n} for n in range(1, 6)))
        self.await_figure("edge", "rows_in_total", 5)
        self.assertIn("NOT CONNECTED", self.succeed(EPLC, "status", self.folder / "edge").stdout)
        self.assertEqual(edge.stop(), 0)
        edge.start()
        self.gateway()
        cloud = self.cloud()
        self.assertEqual([cloud.result()["event"]["n"] for _ in range(5)], [1, 2, 3, 4, 5])
        self.await_figure("cloud", "rows_in_total", 5)

    def test_a_sender_that_has_lost_its_state_begins_a_new_stream(self) -> None:
        cloud = self.cloud()
        self.gateway()
        for boot in (1, 2):
            edge = self.edge("--state", f"boot{boot}")
            edge.send({"ts": 1000 * boot, "k": 1, "v": 1})
            self.assertEqual(cloud.result(), {"stream": "total", "time": 1000 * boot, "event": {"n": boot}})
            edge.kill()

    def test_a_damaged_checkpoint_is_refused(self) -> None:
        edge = self.edge()
        wait_for(lambda: self.figures("edge"))
        edge.stop()
        checkpoint = self.folder / "edge/checkpoint"
        checkpoint.write_bytes(checkpoint.read_bytes()[:-1])
        edge.start()
        self.assertEqual(edge.finish(), 1)
        edge.await_message("checkpoint is damaged")

    def test_tls_without_keys_is_refused(self) -> None:
        edge = self.edge("--with=security=tls")
        self.assertEqual(edge.finish(), 1)
        edge.await_message("needs TLS")

    def test_decode_prints_the_rows_of_a_tapped_link(self) -> None:
        cable = Cable(self.ports[0])
        self.addCleanup(cable.listener.close)
        nodes = [self.cloud(), self.gateway(),
                 self.node("edge", "--read", "stdin", "--to", f"tcp:127.0.0.1:{cable.port}")]
        nodes[2].send(*({"ts": n, "k": 1, "v": 10 * n} for n in (1, 2, 3)))
        self.assertEqual([node.finish() for node in reversed(nodes)], [0, 0, 0])
        capture = self.folder / "capture"
        capture.write_bytes(cable.carried)
        self.assertRegex(self.succeed(EPLC, "decode", capture).stdout, "(?s)hello: 'edge'.*a restart point")
        plan = [EPLC, "decode", capture, self.built / "q.epl", "--system", self.built / "system.json", "--place"]
        rows = map(json.loads, self.succeed(*plan, "last").stdout.splitlines())
        self.assertEqual([(row["time"], row["event"]["v"]) for row in rows], [(1, 10), (2, 20), (3, 30)])
        self.refuse("no frame of the capture", *plan, "first")

    def test_tls_admits_only_the_planned_sender(self) -> None:
        system = self.built / "system.json"
        for folder in ("keys", "others"):
            self.succeed(EPLC, "ca", "--system", system, "-o", self.folder / folder)
        (self.folder / "others/ca.pem").write_bytes((self.folder / "keys/ca.pem").read_bytes())
        cloud = self.cloud()
        gateway = self.gateway("--with=security=tls", "--keys", "keys")
        for options, reason in [(["--keys", "others"], "certificate verify failed"),
                                (["--keys", "keys", "--node", "cloud"], "refused 'cloud'")]:
            stranger = self.edge("--with=security=tls", *options, "--state", "stranger")
            stranger.send({"ts": 1, "k": 1, "v": 1})
            gateway.await_message(reason)
            stranger.kill()
        self.edge("--state", "plain").send({"ts": 1, "k": 1, "v": 1})
        self.await_figure("plain", 'connected{to="gateway"}', 1)
        self.edge("--with=security=tls", "--keys", "keys").send({"ts": 5, "k": 1, "v": 1})
        self.assertEqual(cloud.result(), {"stream": "total", "time": 5, "event": {"n": 1}})

    def test_an_upgrade_that_changes_the_links_loses_no_row_and_keeps_unchanged_state(self) -> None:
        new = self.compile(self.QUERIES.replace("sum(v)", "sum(v + ts)"))
        old = [self.cloud(), self.gateway(), self.edge()]
        old[2].send({"ts": 1, "k": 1, "v": 1})
        self.assertEqual(old[0].result()["event"], {"n": 1})
        upgraded = []
        for count, (start, name) in enumerate([(self.cloud, "cloud"), (self.gateway, "gateway"), (self.edge, "edge")]):
            old[2].send({"ts": 2 + count, "k": 1, "v": 1})
            self.assertEqual(old[0].result()["event"], {"n": 2 + count})
            self.assertEqual(old[count].stop(), 0)
            old[count].start("--retired")
            upgraded.append(start("--state", f"new-{name}", "--previous", name, built=new))
        upgraded[2].send({"ts": 9, "k": 1, "v": 1})
        self.assertEqual(upgraded[0].result()["event"], {"n": 5})
        self.assertEqual([node.finish() for node in old], [0, 0, 0])


class Fleet(Field):
    QUERIES = """
        create schema R(id int, v int);
        @name('mean') select count(*) as n, avg(v) as mean from R(id >= 0)#time_batch(1 sec, 0L);"""
    SYSTEM = {"nodes": {"sensor": {"profile": "server", "count": 3},
                        "gateway": {"profile": "server", "state": "gateway", "deadline": "200 ms"}},
              "links": [{"from": "sensor", "to": "gateway", "type": "ethernet", "security": "tls"}],
              "sources": {"*": {"at": "sensor", "device_key": "id", "idle": "100 ms"}},
              "outputs": {"*": {"to": "gateway", "max_latency": "200 ms"}}}

    def test_a_device_key_that_its_field_cannot_hold_is_refused(self) -> None:
        sensor = self.node("sensor", "--device", 2**40, "--read", "stdin", "--to", "file:frames")
        self.assertEqual(sensor.finish(), 2)
        sensor.await_message("is no value of the field 'id'")

    def test_a_fleet_result_closes_without_a_silent_device_and_without_a_forged_row(self) -> None:
        self.succeed(EPLC, "ca", "--system", self.built / "system.json", "-o", self.folder / "keys", "sensor/0",
                     "sensor/1")
        port = free_port()
        secured = ["--with=security=tls", "--keys", "keys"]
        gateway = self.node("gateway", "--from", f"listen:{port}", *secured)
        second = int(time.time()) * 1000
        for device, rows in enumerate([[{"v": 10}], [{"v": 20}, {"v": 20}, {"v": 20}, {"id": 0, "v": 1000}]]):
            sensor = self.node("sensor", "--device", device, "--read", "stdin", "--to", f"tcp:127.0.0.1:{port}",
                               *secured)
            sensor.send(*({"ts": second, **row} for row in rows))
        self.assertEqual(gateway.result(), {"stream": "mean", "time": second + 1000, "event": {"n": 4, "mean": 17.5},
                                            "coverage": {"heard": 2, "of": 3}})
        self.await_figure("gateway", 'rows_lost_total{why="forged_key"}', 1)


if __name__ == "__main__":
    unittest.main()

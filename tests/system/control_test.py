"""The control port, and `eplc set` on Linux nodes, on a Cortex-M and in replays."""

import json
import os
import socket
import stat
import subprocess
import unittest
from pathlib import Path
from typing import Any

from ports import free_port
from servers import Field, Running, is_listening, wait_for
from workbench import EPLC, Workbench, call

HERE = Path("tests/system/control").resolve()


def parsed(text: str) -> list[Any]:
    return [json.loads(line) for line in text.splitlines()]


class Fleet(Field):
    QUERIES = """
        create schema S(ts long, id int, v int);
        create variable int least = 0;
        create variable string label = 'plain';
        create constant variable int FIXED = 1;
        insert into Kept select id, v from S(v >= least * FIXED);
        @name('kept') select id, v, count(*) as n, label from Kept;"""
    PLACE = "first"
    SYSTEM = {"nodes": {"sensor": {"profile": "server", "count": 2}, "cloud": {"profile": "server", "state": "cloud"}},
              "links": [{"from": "sensor", "to": "cloud", "type": "ethernet", "codec": "light"}],
              "sources": {"*": {"at": "sensor", "device_key": "id", "idle": "1 h"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "50 ms"}}}

    def setUp(self) -> None:
        super().setUp()
        self.port = free_port()

    def cloud(self, *more: object) -> Running:
        cloud = self.node("cloud", "--from", f"listen:{self.port}", "--start", 0, *more)
        wait_for(lambda: self.figures("cloud"))
        return cloud

    def sensor(self, key: int) -> Running:
        return self.node("sensor", "--device", key, "--state", f"sensor{key}", "--read", "stdin",
                         "--to", f"tcp:127.0.0.1:{self.port}")

    def set(self, *words: object) -> str:
        return self.succeed(EPLC, "set", *words, cwd=self.folder).stdout

    def kept(self, cloud: Running, sensors: list[Running]) -> list[tuple[int, int]]:
        for sensor in sensors:
            self.assertEqual(sensor.finish(), 0)
        self.assertEqual(cloud.finish(), 0)
        return sorted((line["event"]["id"], line["time"]) for line in cloud.rest())

    def test_a_change_reaches_every_device_or_one_at_its_time(self) -> None:
        cloud = self.cloud()
        sensors = [self.sensor(1), self.sensor(2)]
        self.assertEqual(self.set("least=5", "cloud"), "least=5 from the start on 2 of 2 devices of sensor\n")
        self.assertEqual(self.set("least=9", "--at", 30, "--system", self.built / "system.json"),
                         "least=9@30 on 2 of 2 devices of sensor\n")
        self.assertEqual(self.set("least=0", "--at", 50, "--device", 2, "cloud"), "least=0@50 on sensor/2\n")
        for sensor in sensors:
            sensor.send(*({"ts": ts, "v": v} for ts, v in ((10, 4), (20, 5), (29, 8), (30, 8), (31, 9), (50, 1))))
        self.assertEqual(self.kept(cloud, sensors), [(1, 20), (1, 29), (1, 31), (2, 20), (2, 29), (2, 31), (2, 50)])

    def test_a_change_survives_kills_and_reaches_a_device_that_comes_later(self) -> None:
        cloud = self.cloud()
        first = self.sensor(1)
        first.send({"ts": 10, "v": 1})
        self.await_figure("sensor1", "rows_in_total", 1)
        partly = self.refuse("it stands", EPLC, "set", "least=5", "cloud", "--wait", "1s", cwd=self.folder)
        self.assertEqual(partly.stdout, "least=5@11 on 1 of 2 devices of sensor\n")
        for node in (cloud, first):
            node.kill()
            node.start()
        second = self.sensor(2)
        wait_for(lambda: self.figures("sensor2").get("orders_standing") == 1)
        for sensor in (first, second):
            sensor.send({"ts": 20, "v": 4}, {"ts": 30, "v": 5})
        self.assertEqual(self.kept(cloud, [first, second]), [(1, 10), (1, 30), (2, 30)])

    def test_a_change_that_does_not_fit_is_refused_whole(self) -> None:
        cloud = self.cloud()
        for words, reason in ((["label=x", "least=1.5"], "'least' is an int, and '1.5' is not"),
                              (["least=3000000000"], "is an int"), (["lest=1"], "did you mean 'least'"),
                              (["FIXED=2"], "can set 'FIXED'"), (["label=x", "--at", "0"], "has passed"),
                              (["label=x", "--device", "1"], "no single device")):
            self.refuse(reason, EPLC, "set", *words, "cloud", cwd=self.folder)
        self.assertEqual(self.figures("cloud")["orders_standing"], 0)
        cloud.await_message("refused 'check-set' from 'operator:admin'")

    def exchange(self, request: bytes) -> bytes:
        with socket.socket(socket.AF_UNIX) as node:
            node.connect(str(self.folder / "cloud/control.sock"))
            node.sendall(request)
            node.shutdown(socket.SHUT_WR)
            with node.makefile("rb") as answer:
                return answer.read()

    def test_a_malformed_request_is_refused_and_logged(self) -> None:
        cloud = self.cloud()
        self.assertEqual(stat.S_IMODE((self.folder / "cloud/control.sock").stat().st_mode), 0o600)
        head = b"POST /control/set HTTP/1.0\r\nContent-Length: %s\r\n\r\n"
        cases = [(b"\x00\xff\r\n\r\n", 400), (b"x" * 17000, 431), (head % b"many", 411), (head % b"268435457", 413),
                 (head % b"9" + b"short", 400), (head % b"3" + b"\xff\xff\xff", 409),
                 (head % b"5000000" + bytes(5_000_000), 409), (b"POST /control/other HTTP/1.0\r\n\r\n", 404),
                 (b"POST /control/name HTTP/1.0\r\nEplc-Node: sensor\r\n\r\n", 421)]
        for request, status in cases:
            self.assertEqual(self.exchange(request)[:12], b"HTTP/1.0 %d" % status, request[:60])
        wait_for(lambda: sum("refused" in line for line in cloud.log) == len(cases))
        figures = self.figures("cloud")
        self.assertEqual((figures["control_refused_total"], figures["orders_standing"]), (len(cases), 0))

    def test_over_ip_only_an_operator_is_heard(self) -> None:
        self.succeed(EPLC, "ca", "-o", self.folder / "keys", "cloud", "sensor/1", "operator:ann")
        for suffix in ("pem", "key"):
            os.link(self.folder / f"keys/sensor/1.{suffix}", self.folder / f"keys/operator:pretender.{suffix}")
        port = free_port()
        cloud = self.cloud("--keys", "keys", "--control", f"listen:{port}")
        words = ["label=new", f"127.0.0.1:{port}", "--keys", self.folder / "keys", "--as"]
        self.refuse("'sensor/1' is no operator", EPLC, "set", *words, "pretender")
        cloud.await_message("refused a request from 'sensor/1'")
        self.assertEqual(self.set(*words, "ann"), "label=new@1 on cloud\n")
        cloud.await_message("operator:ann sets 'label' to 'new'")

    def test_an_agent_passes_requests_on(self) -> None:
        self.succeed(EPLC, "ca", "-o", self.folder / "keys", "cloud", "operator:admin")
        port = free_port()
        self.launch(EPLC, "agent", "--node", "cloud", "--keys", "keys", "--root", "root", "--listen", port,
                    "--trial", "0", "--", "--from", f"listen:{self.port}")
        wait_for(lambda: is_listening(port))
        self.succeed(EPLC, "deploy", self.built / "out", "--keys", self.folder / "keys", "--only", "cloud",
                     "--agent", f"cloud=127.0.0.1:{port}")
        self.assertEqual(self.set("label=new", f"127.0.0.1:{port}", "--keys", "keys"),
                         "label=new from the start on cloud\n")


class Watch(Field):
    QUERIES = """
        create schema Pulse(bpm int);
        create variable double most = 90;
        @name('high') select bpm from Pulse(bpm > most);"""
    PLACE = "first"
    SYSTEM = {"nodes": {"watch": {"profile": "nrf52840"}, "hub": {"profile": "nrf52840"},
                        "gateway": {"profile": "server", "state": "gateway"}},
              "links": [{"from": "watch", "to": "hub", "type": "ble"}, {"from": "hub", "to": "gateway", "type": "ble"}],
              "sources": {"*": {"at": "watch", "rate": "100 Hz"}},
              "outputs": {"*": {"to": "gateway", "max_latency": "2 s"}}}

    def build(self) -> None:
        watch, hub = self.built / "out/watch", self.built / "out/hub"
        self.succeed("arm-none-eabi-g++", "-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", "-Os",
                     "-fno-exceptions", "-fno-rtti", "-nostartfiles", "--specs=nano.specs", "-Wl,--gc-sections", "-I.",
                     "-Ttargets/wearable/mps2/image.ld", HERE / "watch.cpp", "targets/wearable/mps2/board.cpp",
                     "lib/libwatch.a", "-o", self.folder / "watch", cwd=watch)
        self.succeed("gcc", "-I.", HERE / "hub.c", "hub.cpp", "hub_port.cpp", "-lstdc++", "-o", self.folder / "hub",
                     cwd=hub)

    def spawn(self, *command: object, ends: list[socket.socket]) -> None:
        process = subprocess.Popen([str(word) for word in command], pass_fds=[end.fileno() for end in ends],
                                   stdin=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        for end in ends:
            end.close()

    def test_the_image_takes_a_change_through_a_relay_and_a_replay_agrees(self) -> None:
        self.build()
        port = free_port()
        gateway = self.node("gateway", "--from", f"listen:{port}")
        wait_for(lambda: is_listening(port))
        radio, hub_radio = socket.socketpair()
        line = socket.create_connection(("127.0.0.1", port))
        self.spawn(self.folder / "hub", hub_radio.fileno(), line.fileno(), ends=[hub_radio, line])
        self.spawn("qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-monitor", "none", "-semihosting",
                   "-chardev", f"socket,fd={radio.fileno()},id=radio", "-serial", "chardev:radio",
                   "-kernel", self.folder / "watch", ends=[radio])
        results = [gateway.result()]
        change = self.succeed(EPLC, "set", "most=96.5", self.folder / "gateway").stdout
        self.assertRegex(change, r"^most=96.5@\d+ on watch\n$")
        while results[-1]["time"] < int(change.split()[0].split("@")[1]) + 3000:
            results.append(gateway.result())
        samples = self.log([{"stream": "Pulse", "time": time, "event": {"bpm": time // 10 % 100}}
                            for time in range(0, results[-1]["time"] + 1, 10)])
        run = [EPLC, "run", self.built / "q.epl", "--input", samples, "--set", change.split()[0]]
        self.assertEqual({line["event"]["bpm"] for line in results[-6:]}, {97, 98, 99})
        self.assertEqual(parsed(self.succeed(*run).stdout), results)
        emulated = self.succeed(*run, "--system", self.built / "system.json", "--place", "first", "--emulate")
        self.assertEqual(parsed(emulated.stdout), results)


class Replay(Workbench):
    QUERIES = """
        create schema S(k int, v double);
        create variable double least = 4;
        create variable string[] names = {'a'};
        create variable boolean report = false;
        insert into Roots select k, v from S(Math.sqrt(v) > least - 2 and true);
        @name('late') select k, v * least as scaled, names from Roots#time_batch(10 msec);
        @name('last') select sum(v) as total from Roots output last when report then set report = false;"""

    def setUp(self) -> None:
        super().setUp()
        log = self.log([{"stream": "S", "time": time, "event": {"k": time, "v": v}}
                        for time, v in ((0, 9), (5, 1), (6, 1), (20, 1))])
        self.command = [EPLC, "run", self.write("q.epl", self.QUERIES), "--input", log]

    def test_a_change_comes_before_the_timers_and_events_of_its_instant_however_the_queries_run(self) -> None:
        changes = ["--set=least=10@10", "--set=least=0@6", "--set=names=x,'y,z',null@7", "--set=report=true@8"]
        expected = [{"stream": "last", "time": 8, "event": {"total": 10}}] + [
            {"stream": "late", "time": 10, "event": {"k": k, "scaled": scaled, "names": ["x", "y,z", None]}}
            for k, scaled in ((0, 90), (6, 10))]
        placed = ["--system", str(self.servers())]
        ways: list[list[str]] = [[], ["--no-optimize"], ["--checkpoint-every", "1"], [*placed, "--place", "last"],
                                 [*placed, "--place", "first", "--faults", "kill=3,drop=0.2,seed=1"]]
        for how in ways:
            self.assertEqual(parsed(self.succeed(*self.command, *changes, *how).stdout), expected, how)

    def test_threads_and_a_fleet_take_it_too(self) -> None:
        query = self.write("k.epl", """create schema S(k int, v int); create variable int least = 0;
                                       select k, sum(v) as total from S(v >= least) group by k;""")
        log = self.log([{"stream": "S", "time": n, "event": {"k": n % 4, "v": n % 10}} for n in range(400)])
        run = [EPLC, "run", query, "--input", log, "--set", "least=9@200"]
        alone = self.succeed(*run, "--threads", 1).stdout
        self.assertEqual(alone.count("\n"), 220)
        fleet = self.write("fleet.json", json.dumps({
            "nodes": {"sensor": {"profile": "nrf52840", "count": 4}, "cloud": {"profile": "server"}},
            "links": [{"from": "sensor", "to": "cloud", "type": "ble"}],
            "sources": {"*": {"at": "sensor", "device_key": "k"}}, "outputs": {"*": {"to": "cloud"}}}))
        for how in (["--threads", 2, "--split-after", 0], ["--system", fleet, "--place", "first"]):
            self.assertEqual(self.succeed(*run, *how).stdout, alone, how)

    def test_a_change_is_checked(self) -> None:
        self.refuse("did you mean 'least'", *self.command, "--set", "lest=1@0")
        self.refuse("is true or false", *self.command, "--set", "report=1@0")
        self.assertEqual(call(*self.command, "--set", "least=1").returncode, 2)

    def test_a_program_without_variables_has_nothing_of_this(self) -> None:
        constant = self.write("c.epl", "create schema S(v int); create constant variable int c = 1; select c from S;")
        self.assertNotIn("orders", self.succeed(EPLC, "run", constant, "--print-code").stdout)
        self.assertIn("orders", self.succeed(*self.command[:3], "--print-code").stdout)


if __name__ == "__main__":
    unittest.main()

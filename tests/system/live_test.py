"""One node with live input and real sinks: the faults that users of other systems met, and each connector."""

import base64
import json
import os
import socket
import sqlite3
import ssl
import unittest
import urllib.parse
import urllib.request
from contextlib import closing
from typing import Any

from ports import free_port
from servers import Field, Running, is_listening, wait_for
from workbench import EPLC

ODD_TEXT = 'a "b", c=d\\ \'; DROP TABLE echo; --\n\u6e29'


def row(time: int, value: object = 1, **more: object) -> dict[str, Any]:
    return {"ts": time, "v": value, **more}


def ask_influxdb(url: str, statement: str, trust: ssl.SSLContext | None = None) -> Any:
    form = urllib.parse.urlencode({"q": statement, "db": "my plant", "epoch": "ms"}).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust))
    with opener.open(url, form) as answer:
        return json.load(answer)["results"][0]


class Hub(Field):
    QUERIES = """
        create schema S(ts long, id string, v int, d double);
        create schema A(v int); create schema B(v int); create schema Shot(image file);
        @name('batch') select count(*) as n, sum(v) as total from S#time_batch(100 msec, 0L);
        @name('alert') select a.v as v from pattern [every a=A -> (timer:interval(50 msec) and not B)];
        @name('echo') select id, v, d from S;
        @name('shots') select image from Shot;
        @name('alarm') select v from S(v > 100);"""
    SYSTEM = {"nodes": {"hub": {"profile": "server", "state": "state", "files": "seen", "save_files": "saved"}},
              "sources": {"*": {"at": "hub", "idle": "1 h"}},
              "outputs": {"*": {"to": "hub"}, "alarm": {"urgent": True}}}

    def hub(self, output: str, *settings: str, source: str = "S=stdin") -> Running:
        return self.node("hub", "--output", output, "--read", source, *(f"--with={setting}" for setting in settings))

    def events(self, hub: Running) -> list[Any]:
        return [result["event"] for result in hub.rest()]


class FieldFaults(Hub):
    def test_a_window_closes_on_an_idle_source(self) -> None:
        hub = self.hub("batch", "idle=200ms")
        hub.send(json.dumps([row(0), row(20)]))
        self.assertEqual(hub.result(), {"stream": "batch", "time": 100, "event": {"n": 2, "total": 2}})

    def test_a_timer_survives_a_kill(self) -> None:
        hub = self.hub("alert", source="A=stdin")
        hub.send(row(0, 7))
        self.await_figure("state", "rows_in_total", 1)
        hub.kill()
        hub.start("--with=idle=0")
        self.assertEqual(hub.result(), {"stream": "alert", "time": 50, "event": {"v": 7}})
        self.assertEqual((hub.stop(), hub.rest()), (0, []))

    def test_half_a_window_survives_a_kill(self) -> None:
        hub = self.hub("batch")
        hub.send(row(1, 1), row(2, 2))
        self.await_figure("state", "rows_in_total", 2)
        hub.kill()
        hub.start()
        hub.send(row(3, 3), row(100))
        self.assertEqual(hub.result()["event"], {"n": 3, "total": 6})

    def test_a_late_row_is_counted_and_shown_and_joins_no_window(self) -> None:
        hub = self.hub("batch", "lateness=20ms")
        hub.kill()
        hub.start("--write", "late=file:late.jsonl")
        hub.send(*map(row, (10, 110, 90, 130, 80)))
        self.assertEqual(hub.result()["event"]["n"], 2)
        self.await_figure("state", 'input_refused_total{why="late"}', 1)
        self.assertEqual((hub.finish(), hub.rest()), (0, []))
        self.assertEqual(json.loads((self.folder / "late.jsonl").read_text())["event"],
                         {"stream": "S", "time": 80, "reason": "late", "record": json.dumps(row(80))})

    def test_a_time_far_ahead_makes_no_other_row_late(self) -> None:
        hub = self.hub("echo")
        hub.send(row(1000, 1), row(2000, 2), row(4_000_000_000_000, 9), row(3000, 3))
        self.await_figure("state", 'input_refused_total{why="ahead"}', 1)
        hub.finish()
        self.assertEqual([event["v"] for event in self.events(hub)], [1, 2, 3])

    def test_an_old_file_replayed_twice_gives_the_same_bytes(self) -> None:
        rows = self.write("s.csv", "ts,id,v,d\n" + "".join(f"{10**11 + 7 * n},a,{n},0.5\n" for n in range(100)))
        hub = [self.built / "out/hub/bin/hub", "--input", f"S={rows}", "--state"]
        first, second = (self.succeed(*hub, self.folder / state).stdout for state in ("first", "second"))
        self.assertEqual(first, second)
        self.assertEqual(first, self.succeed(EPLC, "run", self.built / "q.epl", "--input", f"S={rows}").stdout)

    def test_a_slow_device_is_waited_for(self) -> None:
        hub = self.hub("echo", "device_key=id")
        hub.send(row(0, 1, id="slow"), row(500, 4, id="fast"), row(100, 2, id="slow"), row(200, 3, id="slow"))
        hub.finish()
        self.assertEqual([event["v"] for event in self.events(hub)], [1, 2, 3, 4])

    def test_one_bad_line_among_ten_leaves_nine_results(self) -> None:
        hub = self.hub("echo")
        hub.send(*(row(n, "seven" if n == 7 else n) for n in range(10)))
        self.await_figure("state", 'input_refused_total{why="malformed"}', 1)
        self.assertIn("1 malformed", self.succeed(EPLC, "status", self.folder / "state").stdout)
        hub.finish()
        self.assertEqual([event["v"] for event in self.events(hub)], [0, 1, 2, 3, 4, 5, 6, 8, 9])

    def test_a_row_that_is_sent_again_counts_once(self) -> None:
        hub = self.hub("batch", "sequence=seq")
        hub.send(*(row(n, n, seq=n) for n in (1, 2, 3, 3, 2, 4, 5)), row(100, seq=1))
        self.assertEqual(hub.result()["event"], {"n": 5, "total": 15})

    def test_overload_drops_readings_and_not_the_alarm(self) -> None:
        sink = "file:absent/results.jsonl"
        policy = ["--with=spool=170 B", "--with=when_full=drop"]
        hub = self.node("hub", "--write", "echo=" + sink, *policy, "--write", "alarm=" + sink, *policy, "--read",
                        "S=stdin")
        hub.send(row(1, 1), row(2, 2), row(3, 999))
        self.await_figure("state", f'spool_dropped_total{{to="{sink}"}}', 2)
        (self.folder / "absent").mkdir()
        self.assertEqual(hub.finish(), 0)
        written = map(json.loads, (self.folder / "absent/results.jsonl").read_text().splitlines())
        self.assertEqual([(line["stream"], line["event"]["v"]) for line in written], [("echo", 1), ("alarm", 999)])

    def test_a_changed_statement_alone_starts_afresh(self) -> None:
        hub = self.hub("batch")
        hub.send(row(1, 5), row(2, 6))
        self.await_figure("state", "rows_in_total", 2)
        hub.kill()
        changed = self.compile(self.QUERIES.replace("select id, v, d from S", "select id, max(v) as v, d from S"))
        upgraded = self.node("hub", "--read", "S=stdin", built=changed)
        upgraded.await_message("without stopping in order")
        self.assertEqual(upgraded.finish(), 1)
        hub.start()
        self.await_figure("state", "rows_in_total", 2)
        self.assertEqual(hub.stop(), 0)
        upgraded.start()
        upgraded.send(row(3, 1), row(100, 0))
        self.assertEqual([upgraded.result()["event"] for _ in range(2)],
                         [{"id": None, "v": 1, "d": None}, {"n": 3, "total": 12}])
        upgraded.await_message("changed statements start afresh")


class Connectors(Hub):
    def test_rows_without_a_time_take_that_of_their_arrival(self) -> None:
        hub = self.hub("alert", source="A=stdin")
        hub.send({"v": 3})
        self.assertGreater(hub.result()["time"], 1_600_000_000_000)

    def test_tcp_takes_json_and_csv_from_several_connections(self) -> None:
        port = free_port()
        hub = self.hub("echo", "lateness=1h", source=f"S=listen:{port}")
        wait_for(lambda: is_listening(port))
        for text in (b'{"ts": 3, "v": 3}\r\n{"ts": 1, "v": 1}', b"V;TS;d;ID\r\n2;2;;\r\n4;4;;"):
            with socket.create_connection(("127.0.0.1", port)) as sender:
                sender.sendall(text)
        self.await_figure("state", 'input_refused_total{why="malformed"}', 1)
        with socket.create_connection(("127.0.0.1", port)) as sender:
            sender.sendall(b'{"ts": 9000000}\n')
        self.assertEqual([hub.result()["event"]["v"] for _ in range(3)], [1, 2, 3])

    def test_a_serial_line(self) -> None:
        line, device = os.openpty()
        self.addCleanup(os.close, line)
        self.addCleanup(os.close, device)
        hub = self.hub("echo", source=f"S=serial:{os.ttyname(device)}:9600")
        wait_for(lambda: os.write(line, b"5,probe,42,0.5\r\n") and not hub.lines.empty())
        self.assertEqual(hub.result()["event"], {"id": "probe", "v": 42, "d": 0.5})

    def test_mqtt_maps_nested_json_and_keeps_what_comes_while_the_node_is_dead(self) -> None:
        broker, port = self.broker()
        address = ["-h", "127.0.0.1", "-p", port, "-q", 1]
        subscriber = self.launch("mosquitto_sub", *address, "-t", "results")
        hub = self.node("hub", "--write", f"echo=mqtt://127.0.0.1:{port}/results", "--read",
                        f"S=mqtt://127.0.0.1:{port}/plant/+/up",
                        "--with=map.id=$topic.1", "--with=map.v=env.levels.1", "--with=time=meta.at:s")
        wait_for(lambda: sum("Sending SUBACK" in line for line in broker.log) == 2)
        for n in (1, 2, 3):
            message = json.dumps({"meta": {"at": n}, "env": {"levels": [0, n]}, "d": 0.5}, indent=1)
            self.succeed("mosquitto_pub", *address, "-t", f"plant/{n}/up", "-m", message)
            if n == 1:
                self.await_figure("state", "rows_in_total", 1)
                hub.kill()
        hub.start()
        results: dict[int, Any] = {}
        while len(results) < 3:
            result = subscriber.result()
            self.assertEqual(results.setdefault(result.pop("seq"), result), result)
        self.assertEqual(results, {n: {"stream": "echo", "time": 1000 * n, "event": {"id": str(n), "v": n, "d": 0.5}}
                                   for n in (1, 2, 3)})

    def test_mqtt_with_certificates_and_a_password(self) -> None:
        self.succeed(EPLC, "ca", "-o", self.folder / "keys", "--host", "127.0.0.1", "broker", "hub", "sensor")
        self.succeed("mosquitto_passwd", "-c", "-b", self.folder / "passwords", "plant", "se:same")
        broker, port = self.broker("allow_anonymous false", "password_file passwords", "require_certificate true",
                                   "cafile keys/ca.pem", "certfile keys/broker.pem", "keyfile keys/broker.key")
        address = f"mqtt://127.0.0.1:{port}/"
        hub = self.node("hub", "--keys", "keys", "--write", f"echo={address}out", "--with=security=tls",
                        "--read", f"S={address}in", "--with=security=tls")
        hub.await_message("not authorised")
        self.write("keys/mqtt.auth", "plant:se:same\n")
        client = ["-h", "127.0.0.1", "-p", port, "-u", "plant", "-P", "se:same", "--cafile", "keys/ca.pem",
                  "--cert", "keys/sensor.pem", "--key", "keys/sensor.key"]
        subscriber = self.launch("mosquitto_sub", *client, "-t", "out")
        wait_for(lambda: sum("Sending SUBACK" in line for line in broker.log) == 2)
        self.succeed("mosquitto_pub", *client, "-t", "in", "-m", json.dumps(row(1, 7)), cwd=self.folder)
        self.assertEqual(subscriber.result()["event"]["v"], 7)
        self.assertNotIn("se:same", "".join(hub.log))

    def test_sqlite_takes_any_text(self) -> None:
        hub = self.node("hub", "--write", "sqlite:results.db", "--read", "S=stdin")
        hub.send(row(1, 1, id=ODD_TEXT, d=0.1), row(1, None, d="NaN"))
        self.assertEqual(hub.finish(), 0)
        with closing(sqlite3.connect(self.folder / "results.db")) as database:
            self.assertEqual(database.execute("SELECT _time, id, v, d FROM echo").fetchall(),
                             [(1, ODD_TEXT, 1, 0.1), (1, None, None, "NaN")])

    def test_a_file_sink_is_csv_in_any_letter_case(self) -> None:
        hub = self.node("hub", "--write", "alarm=file:ALARMS.CSV", "--read", "S=stdin")
        hub.send(row(1, 101))
        self.assertEqual(hub.finish(), 0)
        self.assertEqual((self.folder / "ALARMS.CSV").read_text(), "v\n101\n")

    def test_files_are_read_from_one_folder_and_saved_in_another(self) -> None:
        (self.folder / "seen").mkdir()
        self.write("seen/a.bin", "a picture")
        self.write("private", "no picture")
        hub = self.hub("shots", source="Shot=stdin")
        hub.send({"ts": 1, "image": "../private"}, {"ts": 2, "image": "a.bin"})
        self.assertEqual(hub.finish(), 0)
        saved = list((self.folder / "saved").iterdir())
        self.assertEqual([self.folder / event["image"] for event in self.events(hub)], saved)
        self.assertEqual([file.read_text() for file in saved], ["a picture"])

    def influxdb(self, port: int, settings: str = "") -> None:
        self.write("influxdb.conf", f"""
            reporting-enabled = false
            bind-address = "127.0.0.1:{free_port()}"
            [meta]\ndir = "meta"\n[data]\ndir = "data"\nwal-dir = "wal"\n[monitor]\nstore-enabled = false
            [http]\nbind-address = "127.0.0.1:{port}"\n{settings}""")
        self.launch("influxd", "run", "-config", "influxdb.conf")
        wait_for(lambda: is_listening(port))

    def test_influxdb_gets_every_point_once_though_it_starts_late(self) -> None:
        port = free_port()
        hub = self.node("hub", "--write", f"echo=influx://127.0.0.1:{port}/my plant", "--with=tag=id", "--read",
                        "S=stdin")
        hub.send(row(7, 1, id="a b,c=d", d=0.25), row(7, 2, id="a b,c=d", d="NaN"), row(8, 3, id=ODD_TEXT))
        hub.await_message("trying again")
        self.influxdb(port)
        server = f"http://127.0.0.1:{port}/query"
        ask_influxdb(server, 'CREATE DATABASE "my plant"')
        self.assertEqual(hub.finish(), 0)
        self.assertEqual(ask_influxdb(server, "SELECT id, v, d FROM echo")["series"][0]["values"],
                         [[7, "a b,c=d", 1, 0.25], [7, "a b,c=d", 2, None],
                          [8, ODD_TEXT.replace("\\", "_").replace("\n", "_"), 3, None]])

    def test_influxdb_with_tls_and_a_password(self) -> None:
        """Its certificate has no common name, as many have not, and the node has none of its own."""
        (self.folder / "keys").mkdir()
        self.succeed("openssl", "req", "-x509", "-noenc", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                     "-subj", "/O=plant", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "influx.key",
                     "-out", "keys/ca.pem", cwd=self.folder)
        port = free_port()
        self.influxdb(port, 'auth-enabled = true\nhttps-enabled = true\nhttps-certificate = "keys/ca.pem"\n'
                            'https-private-key = "influx.key"')
        trust = ssl.create_default_context(cafile=self.folder / "keys/ca.pem")
        server = f"https://127.0.0.1:{port}/query"
        ask_influxdb(server, "CREATE USER plant WITH PASSWORD 'se: same' WITH ALL PRIVILEGES", trust)
        server += "?u=plant&p=se:+same"
        ask_influxdb(server, 'CREATE DATABASE "my plant"', trust)

        def writer(host: str) -> Running:
            hub = self.node("hub", "--keys", "keys", "--state", host, "--read", "S=stdin",
                            "--write", f"echo=influx://{host}:{port}/my plant", "--with=security=tls")
            hub.send(row(1, 1))
            return hub

        writer("localhost").await_message("certificate verify failed")
        hub = writer("127.0.0.1")
        hub.await_message("answers 401")
        self.write("keys/influx.auth", "plant:se: same\r\n")
        wait_for(lambda: "series" in ask_influxdb(server, "SELECT v FROM echo", trust))
        self.write("keys/influx.auth", "Basic " + base64.b64encode(b"plant:se: same").decode())
        hub.send(row(2, 2))
        self.assertEqual(hub.finish(), 0)
        self.assertEqual(ask_influxdb(server, "SELECT v FROM echo", trust)["series"][0]["values"], [[1, 1], [2, 2]])
        self.assertNotIn("same", "".join(hub.log))

    def test_a_system_file_with_a_bad_address_is_refused_at_its_place(self) -> None:
        for key, value, reason in [("read", "mqtt://me:secret@broker/t", "no user or password"),
                                   ("read", "influx://localhost/db", "will not do"),
                                   ("idle", "soon", "soon")]:
            system = self.write("system.json", json.dumps({**self.SYSTEM, "sources": {"*": {"at": "hub", key: value}}}))
            self.assertIn("system.json:1:",
                          self.refuse(reason, EPLC, "plan", self.built / "q.epl", "--system", system).stderr)


if __name__ == "__main__":
    unittest.main()

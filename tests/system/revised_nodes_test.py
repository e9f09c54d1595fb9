"""Node programs that keep history: live revisions, kills, a cut link, and the frames of firmware."""

import json
import sqlite3
import time
import unittest
from collections import Counter
from contextlib import closing
from typing import Any

from ports import free_port
from revised_input import SCHEMA, Line, parse, revised_log
from servers import Cable, Field, Running, wait_for
from workbench import EPLC


class Plant(Field):
    """Two senders and a cloud. The link of the right one can be cut."""

    QUERIES = SCHEMA + """
        insert into Level select k, sum(v) as v from A#length(5) group by k;
        @name('both') select a.k as k, a.v as v, b.w as w from Level#time(300 msec) a, B#length(3) b where a.k = b.k;
        @name('batches') select count(*) as n, sum(w) as w from B#time_batch(400 msec);"""
    SYSTEM = {"nodes": {"left": {"profile": "server", "state": "left"},
                        "right": {"profile": "server", "state": "right"},
                        "cloud": {"profile": "server", "state": "cloud", "deadline": "200 ms"}},
              "links": [{"from": name, "to": "cloud", "type": "ethernet"} for name in ("left", "right")],
              "sources": {"A": {"at": "left", "idle": "1 h"}, "B": {"at": "right", "idle": "1 h"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "50 ms", "write": "sqlite:results.db"}},
              "history": "1 h"}
    PLACE = "first"

    def start(self, *cloud_options: object, start: int) -> tuple[dict[str, Running], Running, Cable]:
        port = free_port()
        cable = Cable(port)
        senders = {stream: self.node(name, "--read", "stdin", "--to", f"tcp:127.0.0.1:{to}", "--start", start)
                   for stream, name, to in (("A", "left", port), ("B", "right", cable.port))}
        return senders, self.node("cloud", "--from", f"listen:{port}", *cloud_options), cable

    @staticmethod
    def flat(line: Line) -> Line:
        return {**line.get("event", {}), **{key: line[key] for key in ("time", "id", "kind") if key in line}}

    def query(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "results.db")) as database:
            try:
                return database.execute(sql).fetchall()
            except sqlite3.OperationalError:
                return []

    def assert_stand(self, corrected: list[Line], start: int) -> None:
        alone = parse(self.succeed(EPLC, "run", self.built / "q.epl", "--input", self.log(corrected), "--start",
                                   start).stdout)
        for name, columns in (("both", "k, v, w"), ("batches", "n, w")):
            expected = Counter((0, row["time"], *row["event"].values()) for row in alone if row["stream"] == name)
            self.assertTrue(expected)
            self.assertEqual(Counter(self.query(f"SELECT _tentative, _time, {columns} FROM {name}")), expected)

    def test_live_revisions_reach_a_table_through_kills(self) -> None:
        log, corrected = revised_log(2, 200, 3000)
        # The two senders cannot know each other's order within a millisecond.
        streams = {line["id"]: line["stream"] for line in log if "id" in line and "stream" in line}
        for line in log + corrected:
            line["time"] = 2 * line["time"] + (line.get("stream", streams.get(line.get("id"))) == "B")
        last = {"stream": "B", "time": max(line["time"] for line in log) + 9, "event": {"k": 0, "w": 0}}
        log.append(last)
        corrected.append(last)
        senders, cloud, _ = self.start("--start", 0, start=0)
        for number, line in enumerate(log):
            senders[line.get("stream") or streams[line["id"]]].send(self.flat(line))
            if number % 80 == 50:
                senders["A"].send({"time": line["time"], "id": "nobody", "kind": "delete"})
                self.await_figure("left", 'input_refused_total{why="malformed"}', number // 80 + 1)
                for node in (senders["A"], cloud):
                    node.kill()
                    node.start()
        self.assertEqual([node.finish() for node in (*senders.values(), cloud)], [0, 0, 0])
        self.assertIn("no row of A has the id 'nobody'", "".join(senders["A"].log))
        self.assert_stand(sorted(corrected, key=lambda line: int(line["time"])), 0)

    def test_results_go_on_while_a_link_is_cut_and_are_put_right(self) -> None:
        start = int(time.time() * 1000)
        senders, cloud, cable = self.start(start=start)
        rows: list[Line] = []

        def feed_until(sql: str) -> None:
            def step() -> bool:
                now = max(int(time.time() * 1000), rows[-1]["time"] + 1 if rows else 0)
                stream = "AB"[len(rows) % 2]
                rows.append({"stream": stream, "time": now, "event": {"k": len(rows) // 2 % 3, "v": 1, "w": len(rows)}})
                senders[stream].send(self.flat(rows[-1]))
                time.sleep(0.02)
                return stream == "B" and bool(self.query(sql))
            wait_for(step)

        feed_until("SELECT 1 FROM both WHERE NOT _tentative")
        cable.is_cut = True
        cut_at = rows[-1]["time"]
        feed_until(f"SELECT 1 FROM both WHERE _tentative AND _time > {cut_at + 500}")
        cloud.kill()
        cloud.start()
        cable.is_cut = False
        feed_until(f"SELECT 1 FROM both WHERE NOT _tentative AND _time > {rows[-1]['time']}")
        self.assertEqual([node.finish() for node in (*senders.values(), cloud)], [0, 0, 0])
        self.assert_stand(rows, start)

    def test_a_sink_that_cannot_retract_is_refused(self) -> None:
        cloud = self.node("cloud", "--from", f"listen:{free_port()}", "--write", "both=file:both.csv")
        self.assertEqual(cloud.finish(), 2)
        self.assertIn("cannot retract a row", "".join(cloud.log))


class Firmware(Field):
    QUERIES = SCHEMA + "select irstream k, sum(v) as v from A(v > 1)#time(300 msec) group by k;"
    SYSTEM = {"nodes": {"watch": {"profile": "nrf52840"}, "cloud": {"profile": "server"}},
              "links": [{"from": "watch", "to": "cloud", "type": "ble"}],
              "sources": {"A": {"at": "watch", "max_rate": "1000 Hz"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "1 s"}}, "history": "1 h"}

    def test_a_node_with_history_reads_ordinary_frames(self) -> None:
        rows = [line for line in revised_log(0, 200, 100)[1] if line["stream"] == "A"]
        calls = "".join(f"  push({r['time']}, {r['event']['k']}, {r['event']['v'] or 0});\n" for r in rows)
        self.write("main.cpp", """#include <cstdio>
            #include "watch.cpp"
            static void put(void*, const uint8_t* frame, size_t size) {
              for (size_t i = 0; i < size; ++i) {
                if (frame[i] == 0xC0 || frame[i] == 0xDB) std::putchar(0xDB);
                std::putchar(frame[i] == 0xC0 ? 0xDC : frame[i] == 0xDB ? 0xDD : frame[i]);
              }
              std::putchar(0xC0);
            }
            static void push(int64_t time, int k, int v) {
              watch_A_event event{};
              event.k = k;
              event.v = v;
              watch_push_A(watch_static_fragment(), time, &event);
            }
            int main() {
              eplc_config config{};
              config.uplink.on_frame = put;
              watch_init(watch_static_fragment(), &config);
            """ + calls + "watch_finish(watch_static_fragment(), false);\n}\n")
        self.succeed("g++", "-std=c++17", "-I", self.built / "out/watch", "main.cpp", "-o", "watch", cwd=self.folder)
        self.succeed("sh", "-c", "./watch > frames", cwd=self.folder)
        cloud = self.succeed(self.built / "out/cloud/bin/cloud", "--from", "file:frames", cwd=self.folder)
        alone = self.succeed(EPLC, "run", self.built / "q.epl", "--input", self.log(rows))
        self.assertTrue(alone.stdout)
        self.assertEqual(list(map(json.loads, cloud.stdout.splitlines())), parse(alone.stdout))


if __name__ == "__main__":
    unittest.main()

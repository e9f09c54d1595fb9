"""Flink: what the planner says, `eplc run --engine flink`, and a compiled job on a cluster.

What needs Flink is skipped without it, unless EPLC_NEEDS_FLINK is set."""

import ipaddress
import json
import os
import random
import subprocess
import time
import unittest
from contextlib import suppress
from pathlib import Path
from typing import Any

import fleet_queries as queries
from flink_cluster import Cluster, committed, eventually, flink_home
from ports import free_port
from servers import Field
from workbench import EPLC, Result, Workbench, call

HOME = flink_home(EPLC)
needs_flink = unittest.skipUnless(HOME or os.environ.get("EPLC_NEEDS_FLINK"), "Flink is not installed")
SCHEMA = "create schema S(ts long, site int, id int, v int);\n"
BY_ID = "select id, sum(v) as total from S#time(2 sec) group by id;"


def sites(rate: str = "100 Hz", **cloud: object) -> dict[str, Any]:
    return {"nodes": {"site": {"profile": "server", "count": 3}, "cloud": {"profile": "server", **cloud}},
            "links": [{"from": "site", "to": "cloud", "type": "ethernet"}],
            "sources": {"*": {"at": "site", "rate": rate, "device_key": "site"}},
            "outputs": {"*": {"to": "cloud", "max_latency": "1 s"}}}


def crowded(**cloud: object) -> dict[str, Any]:
    system = sites("100 kHz", **cloud)
    system["nodes"]["site"]["count"] = 2000
    return system


def listening_addresses(process: int) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    sockets = set()
    for descriptor in Path(f"/proc/{process}/fd").iterdir():
        with suppress(FileNotFoundError):
            sockets.add(os.readlink(descriptor))
    tables = [path for path in Path(f"/proc/{process}/net").glob("tcp*") if path.name in ("tcp", "tcp6")]
    addresses = []
    for row in (line.split() for table in tables for line in table.read_text().splitlines()[1:]):
        if row[3] == "0A" and f"socket:[{row[9]}]" in sockets:
            words = bytes.fromhex(row[1].split(":")[0])
            address = ipaddress.ip_address(b"".join(words[n:n + 4][::-1] for n in range(0, len(words), 4)))
            addresses.append(getattr(address, "ipv4_mapped", None) or address)
    return addresses


class Planning(Workbench):
    def plan(self, query: str, system: dict[str, Any], *options: str) -> Result:
        return call(EPLC, "plan", self.write("q.epl", SCHEMA + query), "--place", "last", *options, "--system",
                    self.write("system.json", json.dumps(system)))

    def notes(self, query: str, system: dict[str, Any]) -> str:
        planned = self.plan(query, system, "-o", "-")
        self.assertEqual(planned.returncode, 0, planned.stderr)
        return "\n".join(json.loads(planned.stdout)["notes"])

    def stages(self, query: str) -> list[tuple[str | None, int]]:
        plan = json.loads(self.plan(query, sites(engine="flink", shards=8), "-o", "-").stdout)
        return [(stage.get("key"), stage["shards"]) for stage in plan["flink"]["cloud"]["stages"]]

    def test_a_load_that_one_server_holds_needs_no_flink(self) -> None:
        self.assertNotIn("Flink", self.notes(BY_ID, sites()))

    def test_a_greater_load_goes_to_flink(self) -> None:
        self.assertIn("more than one server holds: it runs on Flink", self.notes(BY_ID, crowded()))

    def test_it_does_not_if_the_node_forbids_it(self) -> None:
        self.assertEqual(self.plan(BY_ID, crowded(engine="server")).returncode, 3)

    def test_it_does_not_if_nothing_can_be_partitioned(self) -> None:
        refused = self.plan("select median(v) from S#length(1000);", crowded())
        self.assertEqual(refused.returncode, 3)
        self.assertIn("Flink would not help cloud", refused.stderr)

    def test_each_stage_has_its_key(self) -> None:
        self.assertEqual(self.stages("select site, max(v) from S#time(1 sec) group by site;"), [("site", 3)])
        self.assertEqual(self.stages(BY_ID), [(None, 3), ("id", 8)])
        self.assertEqual(self.stages("select id, max(v) from S#time_batch(1 sec, 0L) group by id;"),
                         [(None, 3), ("id", 8)])

    def test_a_global_aggregate_is_split(self) -> None:
        notes = self.notes("select avg(v) from S#time_batch(1 sec);", sites(engine="flink"))
        self.assertRegex(notes, "Stage 1 runs .*partial step in 3 shards")
        self.assertRegex(notes, "Stage 2 runs merge step.* at parallelism 1")

    def test_the_report_says_what_cannot_be_partitioned(self) -> None:
        self.assertIn("The window at q.epl:2 runs at parallelism 1: it is one window for all keys.",
                      self.notes("select id, sum(v) from S#length(10) group by id;", sites(engine="flink")))

    def test_only_a_last_node_can_run_on_flink(self) -> None:
        system = sites()
        system["nodes"]["site"] = {"profile": "server", "engine": "flink"}
        self.assertRegex(self.plan(BY_ID, system).stderr, r"system.json:1:\d+: error: 'site' runs on Flink, and so")

    def test_without_flink_the_message_says_what_to_install(self) -> None:
        self.refuse("install Apache Flink 2.2.0", EPLC, "run", self.write("q.epl", SCHEMA + BY_ID), "--input", "S=-",
                    "--engine", "flink", env={**os.environ, "FLINK_HOME": str(self.folder)}, input="")


@needs_flink
class LocalRun(Workbench):
    def run_on_loopback(self, *command: object) -> Result:
        addresses = set()
        with (self.folder / "out").open("w") as out, (self.folder / "err").open("w") as err:
            eplc = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
        while eplc.poll() is None:
            with suppress(OSError):
                for child in Path(f"/proc/{eplc.pid}/task/{eplc.pid}/children").read_text().split():
                    addresses.update(listening_addresses(int(child)))
            time.sleep(0.1)
        done = Result([], eplc.returncode, (self.folder / "out").read_text(), (self.folder / "err").read_text())
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual({address.is_loopback for address in addresses}, {True})
        return done

    def agree(self, templates: list[str], *options: object) -> str:
        dice = random.Random(9)
        arguments = [self.write("q.epl", queries.fill(dice, templates, "string")), "--input",
                     self.write("log.jsonl", queries.events(dice, "string")), "--start", 0]
        alone = self.succeed(EPLC, "run", *arguments)
        flink = self.run_on_loopback(EPLC, "run", *arguments, *options, "--engine", "flink", "--parallelism", 3)
        self.assertEqual(len(queries.by_output(alone.stdout)), len(templates))
        agree = self.assertCountEqual if "--any-order" in options else self.assertEqual
        given = queries.by_output(flink.stdout)
        for output, rows in queries.by_output(alone.stdout).items():
            agree(given[output], rows, output)
        return flink.stderr

    def test_all_kinds_of_query_give_the_rows_of_one_node(self) -> None:
        notes = self.agree(queries.PER_DEVICE + queries.SPLIT + queries.FLEET_WIDE)
        self.assertRegex(notes, "pattern, match.* in 3 shards, by id")
        self.assertIn("runs at parallelism 1: it is one window for all keys", notes)

    def test_without_an_order_among_keys_more_is_partitioned(self) -> None:
        late = "select * from S match_recognize (partition by id measures A.id as id pattern (A B*) interval {t} " \
               "define B as B.v > A.v)"
        notes = self.agree([*queries.PER_DEVICE[1::3], "select id, {agg} from S#time_batch({t}, 0L) group by id", late],
                           "--any-order")
        self.assertNotIn("parallelism 1", notes)

    def test_the_java_has_no_warnings(self) -> None:
        # Flink's own jars name others that they do not come with.
        self.succeed("javac", "-J-XX:TieredStopAtLevel=1", "-Xlint:all,-path", "-Werror", "-proc:none", "-cp",
                     f"{HOME}/lib/*", "-d", self.folder, *Path("targets/cloud/flink/java").rglob("*.java"),
                     "bench/flink/SqlJob.java")

    def test_so_does_the_cloud_of_a_fleet(self) -> None:
        system = self.write("system.json", json.dumps(queries.system()))
        notes = self.agree(queries.PER_DEVICE[2::4] + queries.SPLIT[:3], "--system", system, "--place", "last")
        self.assertRegex(notes, "Stage 1 runs .*window.* by id")


@needs_flink
class OnACluster(Field):
    QUERIES = SCHEMA + """
        @name('by_site') select site, max(v) as most, count(*) as n from S#time(300 msec) group by site;
        @name('by_id') select id, sum(v) as total from S#time(2 sec) group by id;
        @name('tumbling') select id, count(*) as n, avg(v) as mean from S#time_batch(5 sec, 0L) group by id;
        @name('quiet') select a.id as id, a.ts as since
          from pattern [every a=S(v > 90) -> (timer:interval(3 sec) and not S(id = a.id, v < 10))];
        @name('rise') select * from S match_recognize (partition by id measures A.id as id, B.v as v
          pattern (A B) define A as A.v < 30, B as B.v > 70);
        @name('global') select count(*) as n, avg(v / 7) as mean from S#time_batch(4 sec);"""
    SYSTEM = sites(engine="flink", shards=8)
    THIRD = 6000

    def setUp(self) -> None:
        super().setUp()
        dice = random.Random(3)
        self.rows = [(10 * n + 7, n % 3, dice.randrange(50), dice.randrange(100)) for n in range(3 * self.THIRD)]
        self.cluster = self.enterContext(Cluster(HOME or Path(), self.folder / "flink", ["-XX:TieredStopAtLevel=1"]))
        self.cluster.start(task_managers=2)
        self.jar = self.cluster.upload(self.built / "out/cloud/flink/cloud.jar")
        port = free_port()
        self.ingress = self.node("cloud", "--start=0", "--state=ingress", "--from", f"listen:{port}")
        self.sites = [self.node("site", "--start=0", "--device", n, "--input=S=-", "--to", f"tcp:127.0.0.1:{port}")
                      for n in range(3)]
        for site in self.sites:
            site.send("ts,site,id,v")
        self.spool = self.folder / "cloud.spool"
        eventually(self.spool.exists)

    def submit(self, parallelism: int, **more: object) -> None:
        self.job = self.cluster.submit(self.jar, parallelism, self.spool, self.folder / "results", **more,
                                       flinkConfiguration={"execution.checkpointing.interval": "1 s"})

    def feed(self, first: int, last: int) -> None:
        for row in self.rows[first:last]:
            self.sites[row[1]].send(",".join(map(str, row)))

    def results(self) -> list[str]:
        self.cluster.job(self.job)
        return committed(self.folder / "results")

    def await_time(self, row: int) -> None:
        """Until results of nearly that row's time are committed."""
        eventually(lambda: any(json.loads(line)["time"] > self.rows[row][0] - 3000 for line in self.results()))

    def stages(self) -> list[Any]:
        return [vertex for vertex in self.cluster.job(self.job)["vertices"] if vertex["name"].startswith("stage")]

    def hosts_of_stages(self) -> set[str]:
        return {task["taskmanager-id"] for vertex in self.stages()
                for task in self.cluster.ask(f"/jobs/{self.job}/vertices/{vertex['id']}")["subtasks"]}

    def watermark_of_last_stage(self) -> int:
        marks = self.cluster.ask(f"/jobs/{self.job}/vertices/{self.stages()[-1]['id']}/watermarks")
        return min((int(mark["value"]) for mark in marks), default=0)

    def test_the_rows_survive_a_kill_and_a_change_of_parallelism(self) -> None:
        self.submit(parallelism=3)
        self.feed(0, self.THIRD)
        self.await_time(self.THIRD)
        # Flink answers from a cache of the job's graph, which may be from before it was scheduled.
        eventually(lambda: "(unassigned)" not in self.hosts_of_stages())
        self.assertEqual(len(self.hosts_of_stages()), 2)
        addresses = [address for each in self.cluster.processes for address in listening_addresses(each.pid)]
        self.assertEqual({address.is_loopback for address in addresses}, {True})

        # Some rows have run and are not yet committed when they die.
        self.feed(self.THIRD, self.THIRD * 3 // 2)
        time.sleep(0.7)
        self.cluster.processes[1].kill()
        self.ingress.kill()
        self.cluster.add_task_manager()
        self.ingress.start()
        self.feed(self.THIRD * 3 // 2, 2 * self.THIRD)
        self.await_time(2 * self.THIRD)
        eventually(lambda: self.cluster.ask(f"/jobs/{self.job}/checkpoints")["counts"]["restored"] > 0)
        eventually(lambda: self.watermark_of_last_stage() > self.rows[self.THIRD][0])

        savepoint = self.cluster.stop_with_savepoint(self.job)
        # A source may bring parcels again.
        for file in list(self.spool.glob("*.parcels")):
            file.with_suffix(".again").write_bytes(file.read_bytes())
        self.submit(parallelism=2, savepointPath=savepoint)
        self.assertEqual([stage["parallelism"] for stage in self.stages()], [2, 2, 1])
        self.feed(2 * self.THIRD, 3 * self.THIRD)
        self.assertEqual([site.finish() for site in self.sites], [0, 0, 0])

        events = self.write("all.csv", "ts,site,id,v\n" + "".join(",".join(map(str, row)) + "\n" for row in self.rows))
        expected = self.succeed(EPLC, "run", self.built / "q.epl", "--input", f"S={events}", "--start=0").stdout
        self.assertEqual(len(queries.by_output(expected)), 6)
        self.await_time(3 * self.THIRD - 1)
        eventually(lambda: len(self.results()) >= expected.count("\n"))
        self.cluster.stop_with_savepoint(self.job)
        self.assertEqual(sorted(committed(self.folder / "results")), sorted(expected.splitlines()))


if __name__ == "__main__":
    unittest.main()

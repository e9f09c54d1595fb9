"""A compiled job beside Flink SQL on one cluster of two TaskManagers, by their processor time."""

import json
import os
import random
import shutil
import socket
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, note, require
from suites.nodes import Nodes, address_of, chain

sys.path.append(str(ROOT / "tests/system"))
from flink_cluster import Cluster, committed, eventually, flink_home  # noqa: E402

GATEWAYS = 4
PARALLELISM = 2
SCHEMA = "create schema S(ts long, k int, v int);\n"


@dataclass(frozen=True)
class Workload:
    name: str
    epl: str
    sql: str
    #: It gets so many times fewer events, for the time that Flink SQL takes.
    weight: int


WORKLOADS = [
    Workload("keyed tumbling aggregate",
             "select k, count(*) as n, sum(v) as total, max(v) as most from S#time_batch(1 min, 0L) group by k "
             "having count(*) > 0;",
             "SELECT k, COUNT(*), SUM(v), MAX(v) FROM TABLE(TUMBLE(TABLE S, DESCRIPTOR(rowtime), INTERVAL '1' MINUTE)) "
             "GROUP BY window_start, window_end, k", 1),
    Workload("MATCH_RECOGNIZE",
             "select * from S match_recognize (partition by k measures A.k as k, A.ts as began, C.v as peak "
             "pattern (A B C) define A as A.v < 200, B as B.v > A.v, C as C.v > 900);",
             "SELECT k, began, peak FROM S MATCH_RECOGNIZE (PARTITION BY k ORDER BY rowtime "
             "MEASURES A.ts AS began, C.v AS peak AFTER MATCH SKIP PAST LAST ROW "
             "PATTERN (A B C) DEFINE A AS A.v < 200, B AS B.v > A.v, C AS C.v > 900)", 4),
]


def write_events(bench: Bench, count: int, keys: int, per_ms: int) -> Path:
    """Each gateway's as CSV, and all again in rows/, for Flink SQL. Any key may come by any gateway."""
    folder = bench.folder / f"flink-{count}-{keys}"
    if not (folder / "whole").exists():
        (folder / "rows").mkdir(parents=True, exist_ok=True)
        dice = random.Random(1)
        tails = [(int(dice.random() * keys), int(dice.random() * 1000)) for _ in range(max(3 * keys, 500_000) + 9)]
        for gateway in range(GATEWAYS):
            with (folder / f"{gateway}.csv").open("w") as file:
                file.write("ts,k,v\n")
                file.writelines("%d,%d,%d\n" % (n // per_ms, *tails[n % len(tails)])
                                for n in range(gateway, count, GATEWAYS))
        for part in range(PARALLELISM if per_ms == 1 else 0):
            (folder / f"rows/{part}").write_bytes(b"".join(
                struct.pack("<qii", n, *tails[n % len(tails)]) for n in range(part, count, PARALLELISM)))
        (folder / "whole").touch()
    return folder


def processor_seconds(process: int) -> float:
    """Without the JIT compilers, whose work a long job would not repeat."""
    def seconds(task: Path) -> float:
        return sum(map(int, (task / "stat").read_text().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")
    root = Path(f"/proc/{process}")
    compilers = []
    for task in root.glob("task/*"):
        try:
            compilers += [seconds(task)] if "CompilerThre" in (task / "comm").read_text() else []
        except (FileNotFoundError, ProcessLookupError):
            continue
    return seconds(root) - sum(compilers)


def figures(state: Path) -> str:
    with socket.socket(socket.AF_UNIX) as node:
        node.connect(str(state / "status.sock"))
        node.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        return node.makefile().read()


class Comparison:
    def __init__(self, bench: Bench, cluster: Cluster) -> None:
        self.bench, self.cluster = bench, cluster
        classes = cluster.folder / "classes"
        bench.output(["javac", "-proc:none", "-cp", f"{cluster.home}/lib/*", "-d", classes,
                      ROOT / "bench/flink/SqlJob.java"])
        bench.output(["jar", "-cfe", cluster.folder / "sql.jar", "SqlJob", "-C", classes, "."])
        self.sql = cluster.upload(cluster.folder / "sql.jar")
        self.results = cluster.folder / "results"
        self.at_scale: list[tuple[str, float, float, float]] = []

    def seconds(self, jar: str, *arguments: object) -> float:
        shutil.rmtree(self.results, ignore_errors=True)
        before = sum(processor_seconds(each.pid) for each in self.cluster.processes[1:])
        job = self.cluster.submit(jar, PARALLELISM, *arguments)
        eventually(lambda: self.cluster.job(job)["state"] == "FINISHED")
        return sum(processor_seconds(each.pid) for each in self.cluster.processes[1:]) - before

    def warm_seconds(self, jar: str, *arguments: object) -> float:
        """The better of two runs. The first warms the TaskManagers."""
        return min(self.seconds(jar, *arguments) for _ in range(2))

    def rows(self) -> list[list[int]]:
        rows = map(json.loads, committed(self.results))
        return sorted(list(row["event"].values()) if isinstance(row, dict) else row for row in rows)

    def spool(self, nodes: Nodes, events: Path) -> tuple[Path, float]:
        """Sends the events through gateways and the ingress, and gives the latter's processor time too."""
        spool = nodes.folder / "spool"
        for stale in (spool, nodes.folder / "cloud"):
            shutil.rmtree(stale, ignore_errors=True)
        ingress = nodes.start("cloud", "--start=0", "--from", "listen:0", f"--write=parcels=spool:{spool}")
        address = address_of(ingress)
        gateways = [nodes.start("gateway", f"--state={nodes.folder}/{events.name}-{n}", "--start=0", "--device", str(n),
                                "--drain", f"--input=S={events}/{n}.csv", "--to", address) for n in range(GATEWAYS)]
        require(all(gateway.wait() == 0 for gateway in gateways), "a gateway failed")
        eventually(lambda: f'spool_bytes{{to="spool:{spool}"}} 0\n' in figures(nodes.folder / "cloud"))
        seconds = processor_seconds(ingress.pid)
        ingress.terminate()
        require(ingress.wait() == 0, "the ingress failed")
        return spool, seconds

    def compare(self) -> Iterator[tuple[str, int, float, float, float]]:
        system = chain(["gateway", "cloud"], "10 s")
        system["nodes"]["gateway"]["count"] = GATEWAYS
        system["nodes"]["cloud"].update(engine="flink", shards=16)
        system["sources"]["*"]["rate"] = "1 kHz"
        most = self.bench.pick(0, 8_000_000, 40_000_000)
        for workload in filter(lambda each: self.bench.wants(each.name), WORKLOADS):
            count = most // workload.weight
            events = write_events(self.bench, count, 1000, 1)
            with Nodes(self.bench, SCHEMA + workload.epl, system, "last") as nodes:
                jar = self.cluster.upload(nodes.folder / "out/cloud/flink/cloud.jar")
                ours = self.warm_seconds(jar, self.spool(nodes, events)[0], self.results, "--once")
                rows = self.rows()
                theirs = self.warm_seconds(self.sql, workload.sql, events / "rows", self.results)
                require(bool(rows) and rows == self.rows(), f"{workload.name}: Flink SQL gave other rows")
                yield workload.name, count, count / ours / 1e6, count / theirs / 1e6, theirs / ours
                self.measure_at_scale(workload, nodes, jar, most)

    def measure_at_scale(self, workload: Workload, nodes: Nodes, jar: str, count: int) -> None:
        spool, ingress = self.spool(nodes, write_events(self.bench, count, 1_000_000, 100))
        seconds = self.seconds(jar, spool, self.results, "--once")
        size = sum(file.stat().st_size for file in spool.iterdir())
        self.at_scale.append((workload.name, count / seconds / 1e6, count / ingress / 1e6, size / count))


def run(bench: Bench) -> None:
    home = flink_home(bench.eplc)
    if home is None or bench.size == "smoke":
        return note("flink: left out; it needs Flink, and is too slow for --size smoke")
    shutil.rmtree(bench.folder / "flink", ignore_errors=True)
    jvm = ["-Xmx1200m", "-XX:+UseParallelGC", "-XX:-UseDynamicNumberOfCompilerThreads"]
    with Cluster(home, bench.folder / "flink", jvm) as cluster:
        cluster.start(task_managers=2)
        comparison = Comparison(bench, cluster)
        bench.table("Against Flink SQL", ["1,000 keys", "Events", "M events a CPU-second", "Flink SQL", "Ratio"],
                    comparison.compare())
        bench.table("At scale", ["A million keys, each every 10 s", "M events a CPU-second", "of the ingress",
                                 "Spool bytes an event"], comparison.at_scale)

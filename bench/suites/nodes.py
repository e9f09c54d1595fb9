"""Compiled node programs over TCP with checkpoints on: throughput, latency, and memory while idle."""

import filecmp
import json
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from harness import ROOT, Bench, require, words

SCHEMA = "create schema S(ts long, k int, v int, load double);\n"
TUMBLING = SCHEMA + "@name('sums') select k, sum(v) as total, avg(load) as mean from S#time_batch(1 sec) group by k;"
FLEET = "create schema R(id int, v int); select count(*) as n, median(v) as middle from R#time_batch(50 sec, 0L);"
ECHO = SCHEMA + "@name('echo') select v from S;"


def chain(names: list[str], latency: str, **link: str) -> dict[str, Any]:
    return {"nodes": {name: {"profile": "server"} for name in names},
            "links": [{"from": a, "to": b, "type": "ethernet", **link} for a, b in zip(names, names[1:])],
            "sources": {"*": {"at": names[0], "rate": "1 MHz"}},
            "outputs": {"*": {"to": names[-1], "max_latency": latency}}}


class Nodes(ExitStack):
    """The programs of one plan, each with a new state folder."""

    def __init__(self, bench: Bench, queries: str, system: dict[str, Any], place: str, *options: str | Path) -> None:
        super().__init__()
        self.folder = bench.folder / "nodes"
        shutil.rmtree(self.folder, ignore_errors=True)
        bench.output([bench.eplc, "compile", bench.write("nodes.epl", queries), "--place", place, "-o",
                      self.folder / "out", *options,
                      "--system", bench.write("nodes.json", json.dumps(system))])

    def start(self, name: str, *options: str | Path, **streams: Any) -> "subprocess.Popen[bytes]":
        command = words([self.folder / "out" / name / "bin" / name, "--state", self.folder / name, *options])
        process = self.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, **streams))
        self.callback(process.kill)
        return process


def address_of(listener: "subprocess.Popen[bytes]") -> str:
    assert listener.stderr is not None
    return "tcp:" + listener.stderr.readline().decode().split()[-1]


def resident_megabytes(process: "subprocess.Popen[bytes]", figure: str = "VmRSS:") -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split(figure)[1].split()[0]) / 1024


def write_events(bench: Bench, count: int) -> Path:
    path = bench.folder / f"nodes-{count}.csv"
    if not path.exists():
        dice = random.Random(1)
        tails = [f",{dice.randrange(64)},{dice.randrange(1000)},{dice.randrange(10_000) / 100}\n"
                 for _ in range(100_003)]
        with path.open("w") as file:
            file.write("ts,k,v,load\n")
            file.writelines(f"{n // 100}{tails[n % len(tails)]}" for n in range(count))
    return path


def throughput(bench: Bench) -> Iterator[tuple[str, float, float]]:
    count = bench.pick(10_000, 5_000_000, 30_000_000)
    events = f"S={write_events(bench, count)}"
    expected, results = bench.folder / "nodes-alone.jsonl", bench.folder / "nodes-placed.jsonl"
    alone = bench.time([bench.eplc, "run", bench.write("nodes.epl", TUMBLING), "--input", events, "--threads", 1],
                       expected).wall
    yield "one node, one thread", count / alone / 1e6, 1.0
    for title, place in [("every row crosses", "last"), ("sums cross", "first")][:bench.pick(1, 2, 2)]:
        with Nodes(bench, TUMBLING, chain(["edge", "cloud"], "1 s"), place) as nodes, results.open("wb") as out:
            cloud = nodes.start("cloud", "--from", "listen:0", stdout=out)
            address = address_of(cloud)
            begin = time.perf_counter()
            nodes.start("edge", "--input", events, "--to", address)
            require(cloud.wait() == 0 and filecmp.cmp(expected, results, shallow=False),
                    "the nodes gave other rows than one")
            wall = time.perf_counter() - begin
        yield f"two programs, {title}", count / wall / 1e6, alone / wall
    wall = bench.time([bench.eplc, "run", "nodes.epl", "--input", events, "--system", "nodes.json", "--place", "last"],
                      results).wall
    require(filecmp.cmp(expected, results, shallow=False), "the placed run gave other rows than one node")
    yield "`run --system`, every row crosses", count / wall / 1e6, alone / wall


def latency(bench: Bench) -> Iterator[tuple[str, float]]:
    with Nodes(bench, ECHO, chain(["edge", "gateway", "cloud"], "2 ms"), "last") as nodes:
        cloud = nodes.start("cloud", "--from", "listen:0", stdout=subprocess.PIPE)
        gateway = nodes.start("gateway", "--from", "listen:0", "--to", address_of(cloud))
        edge = nodes.start("edge", "--read", "listen:0", "--to", address_of(gateway))
        sensor = nodes.enter_context(socket.create_connection(("127.0.0.1", int(address_of(edge).split(":")[-1]))))
        sensor.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        assert cloud.stdout is not None
        delays = []
        for n in range(bench.pick(20, 3000, 12_000)):
            time.sleep(0.001)
            begin = time.perf_counter()
            sensor.sendall(b'{"v":%d}\n' % n)
            line = cloud.stdout.readline()
            delays.append(1000 * (time.perf_counter() - begin))
            require(json.loads(line)["event"]["v"] == n, "a live result is of another event")
        delays.sort()
        yield "ms from event to result over two hops, median", delays[len(delays) // 2]
        yield "the same, 99th percentile", delays[len(delays) * 99 // 100]
        yield "MB that the edge program holds, idle", resident_megabytes(edge)


def fleet(bench: Bench) -> Iterator[tuple[str, float]]:
    count, readings = 10_000, 60
    system = chain(["sensor", "gateway"], "10 s")
    system["nodes"]["sensor"]["count"] = count
    system["sources"] = {"*": {"at": "sensor", "rate": "1 Hz", "device_key": "id"}}
    with Nodes(bench, FLEET, system, "last") as nodes:
        project = nodes.folder / "out/sensor"
        runtime = [project / f"program/runtime_host{part}.cpp" for part in ("", "_link", "_net", "_text")]
        devices = bench.build(ROOT / "bench/nodes/devices.cpp", "-O1", *runtime, project / "lib/libsensor.a",
                              "-ffunction-sections", "-Wl,--gc-sections")
        bench.output([bench.eplc, "ca", "--system", "nodes.json", "-o", nodes.folder / "keys",
                      *(f"sensor/{n}" for n in range(count))])
        for title in ("plain TCP", "TLS"):
            keys = [nodes.folder / "keys"] if title == "TLS" else []
            shutil.rmtree(nodes.folder / "gateway", ignore_errors=True)
            secured = ["--with=security=tls", f"--keys={keys[0]}"] if keys else []
            gateway = nodes.start("gateway", "--start=0", "--from", "listen:0", *secured, stdout=subprocess.PIPE)
            with subprocess.Popen(words([devices, count, readings, 0, address_of(gateway), *keys]),
                                  stdin=subprocess.PIPE):
                assert gateway.stdout is not None
                require(json.loads(gateway.stdout.readline())["event"]["n"] == 50 * count,
                        "the gateway missed readings")
                most = resident_megabytes(gateway, "VmHWM:")
                yield f"MB that a gateway holds with {count:,} devices connected by {title}", most
            gateway.kill()


def run(bench: Bench) -> None:
    bench.table("Placed, over TCP", ["Tumbling sums from CSV", "M events/s", "of one node"], throughput(bench))
    if bench.size != "smoke":
        bench.table("Live", ["Three programs with journals", ""], latency(bench))
    if bench.size == "full":
        bench.table("Fleet", ["A minute of readings from each, kept until all have come", ""], fleet(bench))

"""A gateway with a replica: what it costs, and how long results pause when one of the two is lost."""

import filecmp
import json
import shutil
import signal
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator

from harness import Bench, require
from suites.nodes import ECHO, TUMBLING, Nodes, address_of, chain, write_events


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Gateways:
    """The two programs of a gateway, or only the first."""

    def __init__(self, bench: Bench, nodes: Nodes, cloud: str, count: int) -> None:
        self.bench, self.nodes, self.cloud, self.count = bench, nodes, cloud, count
        self.addresses = [free_address() for _ in range(count)]
        self.states = [nodes.folder / f"gateway{n}" for n in range(count)]
        self.programs = [self.start(n) for n in range(count)]
        self.await_step()

    def start(self, n: int) -> "subprocess.Popen[bytes]":
        shutil.rmtree(self.states[n], ignore_errors=True)
        pair = [f"--pair={self.states[0]},{self.states[1]}", "--witness=cloud"] if self.count == 2 else []
        return self.nodes.start("gateway", "--state", self.states[n], "--from", f"listen:{self.addresses[n]}",
                                "--to", self.cloud, *pair, *["--replica"] * n)

    def await_step(self) -> None:
        status = [str(word) for word in (self.bench.eplc, "status", *self.states)]
        while self.count == 2 and subprocess.run(status, capture_output=True).stdout.count(b"in step") < 2:
            time.sleep(0.02)

    def link(self) -> list[str]:
        return [f"--to=tcp:{self.addresses[0]}", *(f"--with=replica=tcp:{other}" for other in self.addresses[1:])]


def throughput(bench: Bench) -> Iterator[tuple[str, float]]:
    count = bench.pick(10_000, 3_000_000, 30_000_000)
    events = f"S={write_events(bench, count)}"
    expected, results = bench.folder / "failover-alone.jsonl", bench.folder / "failover-placed.jsonl"
    bench.time([bench.eplc, "run", bench.write("nodes.epl", TUMBLING), "--input", events], expected)
    for title, programs in (("one gateway", 1), ("with a replica", 2)):
        with Nodes(bench, TUMBLING, chain(["edge", "gateway", "cloud"], "1 s"), "last") as nodes:
            with results.open("wb") as out:
                cloud = nodes.start("cloud", "--from", "listen:0", "--witness-of", "gateway", stdout=out)
            gateways = Gateways(bench, nodes, address_of(cloud), programs)
            begin = time.perf_counter()
            nodes.start("edge", "--input", events, *gateways.link())
            require(cloud.wait() == 0 and filecmp.cmp(expected, results, shallow=False), "the rows differ")
            yield f"M events/s through {title}", count / (time.perf_counter() - begin) / 1e6


def pauses(bench: Bench) -> Iterator[tuple[str, float]]:
    with Nodes(bench, ECHO, chain(["edge", "gateway", "cloud"], "2 ms"), "last") as nodes:
        cloud = nodes.start("cloud", "--from", "listen:0", "--witness-of", "gateway", stdout=subprocess.PIPE)
        gateways = Gateways(bench, nodes, address_of(cloud), 2)
        edge = nodes.start("edge", "--read", "stdin", *gateways.link(), stdin=subprocess.PIPE, bufsize=0)
        sent = 0

        def delay() -> float:
            nonlocal sent
            assert edge.stdin is not None and cloud.stdout is not None
            sent += 1
            begin = time.perf_counter()
            edge.stdin.write(b'{"v":%d}\n' % sent)
            require(json.loads(cloud.stdout.readline())["event"]["v"] == sent, "a result is missing or repeated")
            return 1000 * (time.perf_counter() - begin)

        yield "ms from event to result over two hops, median", statistics.median(delay() for _ in range(300))
        leader = 0
        for title, is_leader, how, times in (("the leader is killed", True, signal.SIGKILL, 9),
                                             ("the standby is killed", False, signal.SIGKILL, 9),
                                             ("the leader falls silent", True, signal.SIGSTOP, 3)):
            delays = []
            for _ in range(times):
                victim = leader if is_leader else 1 - leader
                gateways.programs[victim].send_signal(how)
                delays.append(delay())
                gateways.programs[victim].kill()
                gateways.programs[victim].wait()
                gateways.programs[victim] = gateways.start(victim)
                gateways.await_step()
                leader = 1 - victim
            yield f"the same when {title}, median of {times}", statistics.median(delays)


def run(bench: Bench) -> None:
    if bench.size != "smoke":
        bench.table("Failover", ["Three nodes with journals, on one machine", ""], [*throughput(bench), *pauses(bench)])

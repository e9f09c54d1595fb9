"""Node programs at twice their capacity, with live input: latency with and without shedding and balancing."""

import json
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from typing import IO, Any

from harness import Bench, require
from suites.nodes import Nodes, address_of, chain

# `work` takes 2 ms of the processor. `crawl` waits for 2 ms on a node that has SLOW in its environment, and has the
# C library under other names so as to count as pure, since only then can it move.
HOST = """#include <cstdint>
#include <ctime>
inline std::int64_t work(std::int64_t value) {
  for (const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 500; std::clock() < end;) {}
  return value;
}
[[gnu::const]] int wait_for(unsigned microseconds) asm("usleep");
[[gnu::const]] const char* setting(const char* name) asm("getenv");
[[eplc::cost(100000)]] inline std::int64_t crawl(std::int64_t value) {
  return setting("SLOW") != nullptr ? value + wait_for(2000 + static_cast<unsigned>(value % 2)) : value;
}"""
QUERY = """create schema S(ts long); @name('heavy') insert into T select {}(ts) as ts, count(*) as n from S#length(100);
@name('out') select ts from T;"""
ANY_LOSS = {"loss": [[0, 1], [1, 0]]}
CALM_HZ, OVERLOAD_HZ = 100, 1000


def follow(results: IO[bytes], begin: float, delays: list[float]) -> None:
    for line in results:
        delays.append(1000 * (time.monotonic() - begin) - json.loads(line)["event"]["ts"])


def feed(address: str, begin: float, seconds: int) -> int:
    """A calm second, and then the overload. Gives the number of rows."""
    times = [*range(0, 1000, 1000 // CALM_HZ), *range(1000, 1000 * (1 + seconds), 1000 // OVERLOAD_HZ)]
    with socket.create_connection(("127.0.0.1", int(address.split(":")[-1]))) as sensor:
        for due in times:
            time.sleep(max(begin + due / 1000 - time.monotonic(), 0))
            sensor.sendall(b'{"ts":%d}\n' % due)
    return len(times)


def trial(bench: Bench, title: str, function: str, system: dict[str, Any]) -> tuple[str, float, float, float]:
    system["sources"]["*"]["rate"] = f"{CALM_HZ} Hz"
    with Nodes(bench, QUERY.format(function), system, "first", "--host", bench.write("overload.h", HOST)) as nodes:
        cloud = nodes.start("cloud", "--from", "listen:0", stdout=subprocess.PIPE)
        edge = nodes.start("edge", "--read", "listen:0", "--to", address_of(cloud), env={"SLOW": "1"})
        address, begin = address_of(edge), time.monotonic()
        delays: list[float] = []
        reader = threading.Thread(target=follow, args=(cloud.stdout, begin, delays))
        reader.start()
        rows = feed(address, begin, bench.pick(1, 5, 30))
        is_whole = "quality" not in system["outputs"]["*"]
        deadline = time.monotonic() + (5 * rows / OVERLOAD_HZ if is_whole else 2)
        while len(delays) < rows and time.monotonic() < deadline:
            time.sleep(0.1)
        cloud.terminate()
        reader.join()
    require(not is_whole or len(delays) == rows, "rows were lost without a quality curve")
    return title, 100 * len(delays) / rows, sorted(delays)[len(delays) // 2], max(delays)


def trials(bench: Bench) -> Iterator[tuple[str, float, float, float]]:
    def system(node: str, quality: bool, **more: Any) -> dict[str, Any]:
        made: dict[str, Any] = {**chain(["edge", "cloud"], "1 s"), "pins": {"heavy": node}, **more}
        made["outputs"]["*"].update({"quality": ANY_LOSS} if quality else {})
        return made

    yield trial(bench, "shedding for the cloud, cost stated", "work", system("cloud", True, costs={"heavy": "2 ms"}))
    if bench.size == "smoke":
        return
    yield trial(bench, "shedding for the cloud, cost unknown", "work", system("cloud", True))
    yield trial(bench, "shedding for the edge itself, cost unknown", "work", system("edge", True))
    yield trial(bench, "no shedding", "work", system("cloud", False))
    balanced = chain(["edge", "cloud"], "1 s")
    balanced["links"][0]["balance"] = True
    yield trial(bench, "a slowed edge, balancing", "crawl", balanced)
    yield trial(bench, "a slowed edge, no balancing", "crawl", system("edge", False))


def run(bench: Bench) -> None:
    bench.table("Overload", ["A limit of 1 s", "% of rows delivered", "median ms", "longest ms"], trials(bench))

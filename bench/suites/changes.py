"""Changes of running nodes: what an added job does to another's latency, and how long a swap holds a node up."""

import base64
import importlib.util
import itertools
import json
import queue
import random
import re
import shutil
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

from harness import ROOT, Bench, require, words
from suites.nodes import Nodes, address_of, chain

TRAFFIC = ROOT / "examples/traffic"
JOBS = [TRAFFIC / name for name in ("x.epl", "a.epl", "detect.op", "read_plate.op")]
JOB_B = [TRAFFIC / "b.epl", TRAFFIC / "describe.op"]
CAMERAS, ACCESS_POINTS, FRAMES_PER_S = 4, 2, 25
#: Of each hop, so that a camera reaches its access point in 5 ms, the router in 15 and the cloud in 110.
DELAYS = {"access_point": 0.005, "router": 0.010, "cloud": 0.095}
WINDOW = "create schema S(ts long, k int, v int); @name('sums') select k, sum(v) from S#length(1000000) group by k" \
         " having sum(v) < 0;"


def connect(address: str) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", int(address.split(":")[-1])))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def in_background(work: Any, *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def carry(source: socket.socket, sink: socket.socket, delay: float) -> None:
    under_way: queue.Queue[tuple[float, bytes]] = queue.Queue()

    def deliver() -> None:
        with suppress(OSError):
            for due, data in iter(under_way.get, (0, b"")):
                time.sleep(max(0, due - time.perf_counter()))
                sink.sendall(data)

    in_background(deliver)
    with suppress(OSError):
        while data := source.recv(1 << 16):
            under_way.put((time.perf_counter() + delay, data))
    under_way.put((0, b""))


def delayed(address: str, delay: float, stack: ExitStack) -> str:
    """An address at which bytes take that much longer, in both directions."""
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))

    def accept() -> None:
        with suppress(OSError):
            while near := listener.accept()[0]:
                near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                far = connect(address)
                in_background(carry, near, far, delay)
                in_background(carry, far, near, delay)

    in_background(accept)
    return f"tcp:127.0.0.1:{listener.getsockname()[1]}"


def pictures() -> Iterator[str]:
    spec = importlib.util.spec_from_file_location("frames", TRAFFIC / "frames.py")
    assert spec is not None and spec.loader is not None
    frames = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(frames)
    dice = random.Random(1)
    return itertools.cycle(["data:;base64," + base64.b64encode(frames.frame(dice)).decode() for _ in range(101)])


def small_system() -> str:
    system = json.loads(re.sub(r"(?m)^//.*", "", (TRAFFIC / "system.json").read_text()))
    for node, count in ("camera", CAMERAS), ("access_point", ACCESS_POINTS), ("router", 1):
        system["nodes"][node].update(count=count, profile="server")
    for link in system["links"]:
        link.update(type="ethernet")
    del system["sources"]["Frame"]["areas"]["district"]
    system["outputs"]["*"]["max_latency"] = "150 ms"
    return json.dumps(system)


class Street(ExitStack):
    """The small copy at work. Cameras take frames all the time, also while a change is compiled and made."""

    def __init__(self, bench: Bench, is_delayed: bool) -> None:
        super().__init__()
        self.bench, self.folder = bench, bench.folder / "traffic"
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(bench.folder / "traffic-compiled", self.folder / "out")
        self.places: list[str] = []
        self.log: list[dict[str, Any]] = []
        self.sent: dict[int, float] = {}
        self.results: list[tuple[float, dict[str, Any]]] = []
        self.is_over = threading.Event()

        def receiver(node: str, *options: str) -> str:
            address = address_of(self.start(node, "--from", "listen:0", *options))
            return delayed(address, DELAYS[node], self) if is_delayed else address

        router = receiver("router", "--to", receiver("cloud"))
        points = [receiver("access_point", f"--device={n}", "--to", router) for n in range(ACCESS_POINTS)]
        self.cameras = [connect(address_of(self.start("camera", f"--device={n}", "--read", "listen:0", "--to",
                                                      points[n % ACCESS_POINTS]))) for n in range(CAMERAS)]
        self.filming = in_background(self.film)
        self.callback(self.is_over.set)

    def start(self, node: str, *options: str) -> "subprocess.Popen[bytes]":
        state = self.folder / f"state{len(self.places) // 2}"
        self.places += ["--at", str(state)]
        command = words([self.folder / "out" / node / "bin" / node, "--state", state, *options])
        process = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.callback(process.kill)
        in_background(self.watch, process.stdout)
        return process

    def watch(self, lines: Any) -> None:
        with suppress(ValueError):
            for line in lines:
                self.results.append((time.perf_counter(), json.loads(line)))

    def film(self) -> None:
        last = 0
        for n, image in enumerate(pictures()):
            if self.is_over.wait(1 / (CAMERAS * FRAMES_PER_S)):
                return
            last, camera = max(last + 1, int(1000 * time.time())), n % CAMERAS
            event = {"camera": camera, "street": camera % ACCESS_POINTS, "district": 0, "image": image}
            self.log.append({"stream": "Frame", "time": last, "event": event})
            record = json.dumps({"ts": last, **event}).encode() + b"\n"
            self.sent[last] = time.perf_counter()
            self.cameras[camera].sendall(record)

    def latencies(self, seconds: float) -> list[float]:
        """Of job a, in ms, from a frame's sending to its plate's line at the cloud."""
        time.sleep(0.5)
        first = len(self.results)
        time.sleep(seconds)
        return [1000 * (at - self.sent[row["time"]]) for at, row in self.results[first:] if row["stream"] == "plates"]

    def change(self, *command: Any) -> None:
        self.bench.output([self.bench.eplc, *command, "--running", self.folder / "out", *self.places])

    def check_plates(self) -> None:
        until = self.log[-1]["time"]
        while max((row["time"] for _, row in self.results), default=0) <= until:
            require(self.log[-1]["time"] < until + 30_000, "the results have stopped")
            time.sleep(0.1)
        frames = [json.dumps(row) + "\n" for row in self.log[:] if row["time"] <= until]
        log = self.bench.write("traffic.jsonl", "".join(frames))
        alone = map(json.loads, self.bench.output([self.bench.eplc, "run", *JOBS, "--input", log]).splitlines())
        plates = [(row["time"], row["event"]) for _, row in self.results
                  if row["stream"] == "plates" and row["time"] <= until]
        require(sorted(plates, key=str) == sorted(((row["time"], row["event"]) for row in alone), key=str),
                "job a lost or repeated a row")


def latency(bench: Bench) -> Iterator[tuple[str, int, float, float, float]]:
    shutil.rmtree(bench.folder / "traffic-compiled", ignore_errors=True)
    bench.output([bench.eplc, "compile", *JOBS, "--system", bench.write("traffic.json", small_system()), "-o",
                  "traffic-compiled"])
    seconds = bench.pick(0.5, 8, 30)
    for title, is_delayed in ("5, 15 and 110 ms, emulated", True), ("none", False):
        if not bench.wants("traffic-delayed" if is_delayed else "traffic-direct"):
            continue
        with Street(bench, is_delayed) as street:
            while not street.results and len(street.log) < 3000:
                time.sleep(0.1)
            without = street.latencies(seconds / 2)
            street.change("add", *JOB_B)
            beside = street.latencies(seconds)
            require(any(row["stream"] == "attributes" for _, row in street.results), "job b gave no row")
            street.change("remove", "attributes")
            without += street.latencies(seconds / 2)
            street.check_plates()
        before, after = statistics.median(without), statistics.median(beside)
        yield title, len(beside), before, after, 100 * (after / before - 1)


def figure(bench: Bench, state: str, name: str) -> float:
    with socket.socket(socket.AF_UNIX) as node:
        node.connect(str(bench.folder / "nodes" / state / "status.sock"))
        node.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        found = re.search(rf"(?m)^eplc_{name} (\S+)", node.makefile().read())
    return float(found[1]) if found else 0


def pauses(bench: Bench) -> Iterator[tuple[int, str, float, float]]:
    with Nodes(bench, WINDOW, chain(["edge", "cloud"], "10 ms", codec="light"), "last") as nodes:
        cloud = nodes.start("cloud", "--from", "listen:0")
        edge = nodes.start("edge", "--read", "listen:0", "--to", address_of(cloud))
        sensor = nodes.enter_context(connect(address_of(edge)))
        for sent, rows in (0, 1000), (1000, 1_000_000):
            sensor.sendall("".join(f"{n},{n % 64},{n % 1000}\n" for n in range(sent, rows)).encode())
            while figure(bench, "edge", "rows_in_total") < rows or figure(bench, "edge", 'spool_bytes{to="cloud"}') > 0:
                time.sleep(0.1)
            for to, way in ("edge", "upstream"), ("cloud", "downstream"):
                bench.output([bench.eplc, "move", "sums", to, "--running", nodes.folder / "out", "--at",
                              nodes.folder / "edge", "--at", nodes.folder / "cloud"])
                at_edge, at_cloud = (1000 * figure(bench, node, "change_pause_seconds") for node in ("edge", "cloud"))
                yield rows, way, at_edge, at_cloud


def run(bench: Bench) -> None:
    if bench.size == "smoke":
        return
    if bench.wants("traffic-delayed") or bench.wants("traffic-direct"):
        bench.table("Job b beside job a", ["Delays", "Plates", "a alone, median ms", "beside b", "rise, %"],
                    latency(bench))
    if bench.wants("pause"):
        bench.table("The pause of a move", ["Rows in the window", "Way", "ms at the edge", "ms at the cloud"],
                    pauses(bench))

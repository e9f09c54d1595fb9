"""A JobManager and TaskManagers as processes on loopback, for the tests and for bench/."""

import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ports import free_port

LOOPBACK = "127.0.0.1"
PATIENCE = 600
# Among what Flink's start scripts, which conda-forge's package lacks, would pass.
OPENS = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "util", "time")]
MEMORY = {"framework.heap.size": "128m", "task.heap.size": "1g", "framework.off-heap.size": "128m",
          "task.off-heap.size": "0m", "managed.size": "512m", "network.min": "64m", "network.max": "64m",
          "jvm-metaspace.size": "256m", "jvm-overhead.min": "192m", "jvm-overhead.max": "192m"}


def flink_home(eplc: str | Path) -> Path | None:
    """Where eplc looks."""
    home = Path(os.environ.get("FLINK_HOME") or Path(eplc).resolve().parents[1] / "flink/pyflink")
    return home if any(home.glob("lib/flink-dist-*.jar")) else None


def eventually(find: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError("Flink never got there")
        time.sleep(0.2)
    return found


def committed(folder: Path) -> list[str]:
    return [line for part in folder.glob("part-*") for line in part.read_text("utf-8").splitlines()]


class Cluster(ExitStack):
    def __init__(self, home: Path, folder: Path, jvm: Sequence[str] = ()) -> None:
        super().__init__()
        self.home, self.folder, self.jvm = home, folder, jvm
        self.processes: list[subprocess.Popen[bytes]] = []
        self.port, rpc_port = free_port(), free_port()
        hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "rest.address", "rest.bind-address",
                 "taskmanager.host", "taskmanager.bind-host"]
        settings = {**dict.fromkeys(hosts, LOOPBACK), "rest.port": self.port, "jobmanager.rpc.port": rpc_port,
                    **{f"taskmanager.memory.{key}": size for key, size in MEMORY.items()},
                    "taskmanager.cpu.cores": 1, "taskmanager.numberOfTaskSlots": 2, "heartbeat.interval": "1 s",
                    "taskmanager.load-balance.mode": "SLOTS", "restart-strategy.type": "fixed-delay",
                    "restart-strategy.fixed-delay.attempts": 5, "io.tmp.dirs": folder, "web.tmpdir": folder,
                    "execution.checkpointing.dir": (folder / "checkpoints").as_uri()}
        folder.mkdir(parents=True)
        (folder / "config.yaml").write_text("".join(f"{key}: {value}\n" for key, value in settings.items()))

    def start(self, task_managers: int) -> None:
        self.launch("entrypoint.StandaloneSessionClusterEntrypoint")
        eventually(self.overview)
        for _ in range(task_managers):
            self.add_task_manager()
        eventually(lambda: self.overview()["taskmanagers"] == task_managers)

    def launch(self, main: str) -> None:
        log = self.enter_context((self.folder / f"{len(self.processes)}.log").open("w"))
        command = ["java", *OPENS, *self.jvm, f"-Djava.io.tmpdir={self.folder}", "-cp", f"{self.home}/lib/*",
                   f"org.apache.flink.runtime.{main}", "--configDir", str(self.folder)]
        self.processes.append(self.enter_context(subprocess.Popen(command, stdout=log, stderr=log)))
        self.callback(self.processes[-1].kill)

    def add_task_manager(self) -> None:
        self.launch("taskexecutor.TaskManagerRunner")

    def ask(self, path: str, body: object = None, kind: str = "application/json") -> Any:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(f"http://{LOOPBACK}:{self.port}{path}", data, {"Content-Type": kind})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as error:
            raise RuntimeError(error.read().decode()) from None

    def overview(self) -> Any:
        """Empty until the JobManager answers."""
        if self.processes[0].poll() is not None:
            raise ChildProcessError((self.folder / "0.log").read_text())
        try:
            return self.ask("/overview")
        except (urllib.error.URLError, RuntimeError):
            return {}

    def upload(self, jar: Path) -> str:
        mark = os.urandom(16).hex()
        head = f'--{mark}\r\nContent-Disposition: form-data; name="jarfile"; filename="{jar.name}"\r\n\r\n'
        body = head.encode() + jar.read_bytes() + f"\r\n--{mark}--\r\n".encode()
        return Path(self.ask("/jars/upload", body, f"multipart/form-data; boundary={mark}")["filename"]).name

    def submit(self, jar: str, parallelism: int, *arguments: object, **more: object) -> str:
        request = {"programArgsList": [str(word) for word in arguments], "parallelism": parallelism, **more}
        return str(self.ask(f"/jars/{jar}/run", request)["jobid"])

    def job(self, job: str) -> Any:
        details = self.ask(f"/jobs/{job}")
        if details["state"] == "FAILED":
            raise RuntimeError(self.ask(f"/jobs/{job}/exceptions")["exceptionHistory"]["entries"][0]["stacktrace"])
        return details

    def stop_with_savepoint(self, job: str) -> str:
        request = self.ask(f"/jobs/{job}/stop", {"targetDirectory": (self.folder / "savepoints").as_uri()})
        outcome = eventually(lambda: self.ask(f"/jobs/{job}/savepoints/{request['request-id']}").get("operation"))
        if "location" not in outcome:
            raise RuntimeError(outcome)
        return str(outcome["location"])

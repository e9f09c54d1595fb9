"""Node programs and the servers around them, as processes on loopback. EPLC_TEST_LOGS=1 shows their last messages."""

import json
import os
import queue
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, ClassVar

from ports import free_port
from workbench import EPLC, Workbench, call

PATIENCE = int(os.environ.get("EPLC_TEST_PATIENCE", 120))


def text_so_far(file: Path) -> str:
    """The whole lines that a sink has written. It makes its file with the first of them."""
    text = file.read_text() if file.exists() else ""
    return text[:text.rfind("\n") + 1]


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came to hold")
        time.sleep(0.01)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Cable:
    """Passes connections on to a port, unless it is cut."""

    def __init__(self, to: int) -> None:
        self.to = to
        self.is_cut = False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.carried = bytearray()
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self.join, args=self.listener.accept()[:1], daemon=True).start()

    def join(self, near: socket.socket) -> None:
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self.to)) as far:
            threading.Thread(target=self.carry, args=(far, near, bytearray()), daemon=True).start()
            self.carry(near, far, self.carried)

    def carry(self, source: socket.socket, sink: socket.socket, copy: bytearray) -> None:
        with suppress(OSError):
            while (data := source.recv(4096)) and not self.is_cut:
                copy += data
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Running:
    """A process that can be killed and started again. Its lines of output are kept."""

    def __init__(self, *command: object, folder: Path) -> None:
        self.command = [str(word) for word in command]
        self.folder = folder
        self.lines: queue.Queue[str] = queue.Queue()
        self.log: list[str] = []
        self.start()

    def start(self, *more: object) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*self.command, *map(str, more)], cwd=self.folder, stdin=pipe, stdout=pipe,
                                        stderr=pipe, text=True)
        self.readers = [threading.Thread(target=self.follow, args=pair, daemon=True)
                        for pair in ((self.process.stdout, self.lines.put), (self.process.stderr, self.log.append))]
        for reader in self.readers:
            reader.start()

    @staticmethod
    def follow(stream: IO[str], keep: Callable[[str], None]) -> None:
        with stream:
            for line in stream:
                keep(line)

    def send(self, *records: object) -> None:
        assert self.process.stdin is not None
        for record in records:
            print(record if isinstance(record, str) else json.dumps(record), file=self.process.stdin, flush=True)

    def result(self) -> Any:
        try:
            return json.loads(self.lines.get(timeout=PATIENCE))
        except queue.Empty:
            raise TimeoutError("no result came:\n" + "".join(self.log)) from None

    def finish(self) -> int:
        """Ends its input, and waits for it."""
        assert self.process.stdin is not None
        self.process.stdin.close()
        status = self.process.wait(PATIENCE)
        for reader in self.readers:
            reader.join()
        return status

    def rest(self) -> list[Any]:
        return [self.result() for _ in range(self.lines.qsize())]

    def stop(self) -> int:
        self.process.terminate()
        self.process.wait(PATIENCE)
        return self.finish()

    def kill(self) -> None:
        self.process.kill()
        self.finish()

    def await_message(self, text: str) -> None:
        wait_for(lambda: any(text in line for line in self.log))


class Field(Workbench):
    """Compiles `QUERIES` for `SYSTEM` once, for all the tests of a class."""

    QUERIES: ClassVar[str]
    SYSTEM: ClassVar[dict[str, Any]]
    PLACE: ClassVar[str] = "last"
    built: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.built = cls.compile(cls.QUERIES)

    @classmethod
    def compile(cls, queries: str, place: str = "") -> Path:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (folder / "q.epl").write_text(queries)
        (folder / "system.json").write_text(json.dumps(cls.SYSTEM))
        done = call(EPLC, "compile", "q.epl", "--system", "system.json", "--place", place or cls.PLACE, "-o", "out",
                    cwd=folder)
        assert done.returncode == 0, done.stderr
        return folder

    def launch(self, *command: object) -> Running:
        running = Running(*command, folder=self.folder)
        self.addCleanup(lambda: sys.stderr.writelines(running.log[-20:]) if os.environ.get("EPLC_TEST_LOGS") else None)
        self.addCleanup(running.kill)
        return running

    def node(self, name: str, *options: object, built: Path | None = None) -> Running:
        return self.launch((built or self.built) / "out" / name / "bin" / name, *options)

    def broker(self, *settings: str) -> tuple[Running, int]:
        port = free_port()
        self.write("mosquitto.conf", "\n".join([f"listener {port} 127.0.0.1", "allow_anonymous true", "user root",
                                                "log_type all", *settings, ""]))
        broker = self.launch("/usr/sbin/mosquitto", "-c", "mosquitto.conf")
        wait_for(lambda: is_listening(port))
        return broker, port

    def figures(self, state: str) -> dict[str, float]:
        """Empty while the node does not answer."""
        samples = []
        with suppress(ConnectionError, FileNotFoundError), socket.socket(socket.AF_UNIX) as node:
            node.connect(str(self.folder / state / "status.sock"))
            node.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
            with node.makefile() as page:
                samples = [line.removeprefix("eplc_").rsplit(" ", 1) for line in page if line.startswith("eplc_")]
        return {name: float(value) for name, value in samples}

    def await_figure(self, state: str, name: str, value: float) -> None:
        wait_for(lambda: self.figures(state).get(name) == value)

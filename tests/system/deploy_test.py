"""`eplc ca`, `eplc agent` and `eplc deploy`, with agents on loopback: docs/deploy.md."""

import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import unittest
from pathlib import Path
from typing import Any
from urllib import request
from urllib.error import HTTPError

from ports import free_port
from servers import Field, Running, is_listening, text_so_far, wait_for
from workbench import EPLC, call

PORTS = {name: free_port() for name in ("cloud", "gateway", "link", "phone", "input")}


class Deploying(Field):
    QUERIES = """
        create schema S(ts long, v int);
        @name('total') select count(*) as n from S;
        @name('level') select sum(v) as level from S;"""
    SYSTEM = {"nodes": {name: {"profile": "server", "agent": f"localhost:{PORTS[name]}"}
                        for name in ("gateway", "cloud")},
              "links": [{"from": "gateway", "to": "cloud", "type": "ethernet", "codec": "light",
                         "address": f"tcp:127.0.0.1:{PORTS['link']}"}],
              "sources": {"*": {"at": "gateway", "idle": "1 h", "read": f"listen:{PORTS['input']}"}},
              "outputs": {"*": {"to": "cloud", "max_latency": "50 ms"}}}
    PLACE = "first"

    def setUp(self) -> None:
        super().setUp()
        self.succeed(EPLC, "ca", "--system", self.built / "system.json", "-o", "keys", "--host", "localhost", "phone/7",
                     cwd=self.folder)
        self.sent = 0

    def agent(self, node: str, *options: object, command: tuple[object, ...] = (EPLC, "agent")) -> Running:
        agent = Running(*command, "--node", node, "--keys", "keys", "--root", node, "--trial", "100ms",
                        "--listen", PORTS[node], *options, folder=self.folder)
        self.addCleanup(agent.stop)
        agent.await_message("listens")
        return agent

    def deploy(self, built: Path, *options: object) -> list[str]:
        return self.succeed(EPLC, "deploy", built / "out", "--keys", self.folder / "keys", *options).stdout.splitlines()

    def refuse_deploy(self, reason: str, built: Path, *options: object) -> str:
        return self.refuse(reason, EPLC, "deploy", built / "out", "--keys", self.folder / "keys", *options).stderr

    def results(self, stream: str) -> list[Any]:
        lines = text_so_far(self.folder / "cloud/results").splitlines()
        return [row["event"] for row in map(json.loads, lines) if row["stream"] == stream]

    def count_one_more(self) -> None:
        """The count goes on from where it was, with no row lost or repeated."""
        self.sent += 1
        wait_for(lambda: is_listening(PORTS["input"]))
        with socket.create_connection(("127.0.0.1", PORTS["input"])) as gateway:
            gateway.sendall(json.dumps({"ts": self.sent, "v": 5}).encode() + b"\n")
        wait_for(lambda: len(self.results("total")) >= self.sent)
        self.assertEqual(self.results("total"), [{"n": n + 1} for n in range(self.sent)])

    def with_program(self, node: str, text: str) -> Path:
        copy = Path(shutil.copytree(self.built / "out", self.folder / "copy/out", dirs_exist_ok=True))
        (copy / node / "bin" / node).write_text(text)
        return copy.parent

    def failing(self) -> Path:
        links = f'[ "$1" = --link-ids ] && exec {self.built}/out/cloud/bin/cloud "$1"'
        return self.with_program("cloud", f"#!/bin/sh\n{links}\necho out of luck >&2; exit 1\n")

    def test_it_installs_upgrades_and_rolls_back_without_losing_a_row(self) -> None:
        cloud = self.agent("cloud")
        self.refuse_deploy("gateway at localhost", self.built)
        self.assertEqual(list((self.folder / "cloud").glob("program-*")), [])
        self.agent("gateway")
        self.assertEqual(self.deploy(self.built), ["cloud: started", "gateway: started"])
        self.count_one_more()
        self.assertEqual(self.deploy(self.built), ["cloud: unchanged", "gateway: unchanged"])

        self.refuse_deploy("Exec format error", self.with_program("cloud", "for another processor"))
        self.assertRegex(self.refuse_deploy("out of luck", self.failing()), "rolled back: the program before it is run")
        self.count_one_more()

        # This one has other links, so the old program retires before it fails.
        slow = self.with_program("gateway", '#!/bin/sh\n[ "$1" = --link-ids ] || { sleep 0.5; exit 1; }\n')
        self.refuse_deploy("rolled back: the program before it is running", slow, "--only", "gateway")
        self.count_one_more()

        program = int(Path(f"/proc/{cloud.process.pid}/task/{cloud.process.pid}/children").read_text())
        os.kill(program, signal.SIGKILL)
        self.count_one_more()
        self.assertEqual(cloud.stop(), 0)
        cloud.start()
        self.count_one_more()

        second = self.compile(self.QUERIES.replace("sum(v) as level", "max(v) as level, min(ts) as since"))
        self.assertIn("the old program serves its senders", self.deploy(second, "--only", "cloud")[0])
        self.count_one_more()
        third = self.with_program("cloud", "#!/bin/sh\necho from gateway 0\n")
        self.refuse_deploy("--abandon", third)
        self.assertEqual(self.deploy(second)[0], "cloud: unchanged")
        self.count_one_more()
        wait_for(lambda: len(self.results("level")) == self.sent)
        self.assertEqual(self.results("level")[-2:], [{"level": 30}, {"level": 5, "since": 7}])
        self.assertEqual(self.deploy(second, "--stop"), ["gateway: stopped", "cloud: stopped"])
        self.assertFalse(is_listening(PORTS["input"]))

    def test_queries_change_through_the_agents_and_outlast_their_programs(self) -> None:
        shutil.copytree(self.built / "out", self.folder / "out")
        agents = [self.agent("cloud"), self.agent("gateway")]
        self.deploy(self.folder)
        self.count_one_more()
        change = "--running", self.folder / "out", "--keys", self.folder / "keys"
        added = self.write("b.epl", "insert into Twice select 2 * v as v from S; @name('twice') select v from Twice;")
        self.succeed(EPLC, "add", added, *change)
        self.count_one_more()
        wait_for(lambda: self.results("twice") == [{"v": 10}])
        self.refuse("Twice", EPLC, "remove", "Twice", *change)
        self.succeed(EPLC, "remove", "Twice", "--force", *change)
        for agent in agents:
            self.assertEqual(agent.stop(), 0)
            agent.start()
        self.count_one_more()
        self.assertEqual(self.results("twice"), [{"v": 10}])

    def test_systemd_gets_a_valid_unit_and_the_old_one_back_after_a_failure(self) -> None:
        for name in ("units", "bin"):
            (self.folder / name).mkdir()
        (self.folder / "bin/systemctl").symlink_to(Path(__file__).resolve().parent / "systemctl_stand_in.py")
        environment = ("env", f"PATH={self.folder}/bin:{os.environ['PATH']}", f"UNITS={self.folder}/units")
        self.addCleanup(call, *environment, "systemctl", "--user", "disable", "--now", "eplc-cloud.service")
        odd = 'a "b" 100%n $HOME \\ ;'
        self.succeed(EPLC, "agent", "--build", "x86_64", "-o", self.folder / "eplc-agent")
        agent = self.agent("cloud", "--systemd", "units", "--", "--write", f"level=file:{odd}",
                           command=(*environment, "./eplc-agent"))
        self.agent("gateway")
        self.deploy(self.built)
        unit = self.folder / "units/eplc-cloud.service"
        self.assertEqual(self.succeed("systemd-analyze", "verify", unit).stderr, "")
        self.assertIn(r'"level=file:a \"b\" 100%%n $$HOME \\ ;"', unit.read_text())
        before = unit.read_text()
        self.assertIn("rolled back: the program before it", self.refuse_deploy("journalctl", self.failing()))
        self.assertEqual(unit.read_text(), before)
        self.assertEqual(agent.stop(), 0)
        self.count_one_more()
        wait_for(lambda: text_so_far(self.folder / "cloud" / odd))
        self.assertEqual(json.loads((self.folder / "cloud" / odd).read_text())["event"], {"level": 5})

    def fetch(self, name: str, method: str = "GET", path: str = "configuration") -> tuple[int, str]:
        context = ssl.create_default_context(cafile=self.folder / "keys/ca.pem")
        if name:
            context.load_cert_chain(self.folder / f"keys/{name}.pem", self.folder / f"keys/{name}.key")
        opener = request.build_opener(request.ProxyHandler({}), request.HTTPSHandler(context=context))
        try:
            with opener.open(request.Request(f"https://localhost:{PORTS['cloud']}/{path}", method=method)) as page:
                return page.status, page.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def test_only_an_operator_deploys_and_a_phone_gets_only_its_configuration(self) -> None:
        self.write("system.json", json.dumps({
            "nodes": {"watch": {"profile": "nrf52840"}, "phone": {"profile": "phone"}, "cloud": {"profile": "server"}},
            "links": [{"from": "watch", "to": "phone", "type": "ble"},
                      {"from": "phone", "to": "cloud", "type": "lte", "address": f"tcp:localhost:{PORTS['phone']}"}],
            "sources": {"*": {"at": "watch"}}, "outputs": {"*": {"to": "cloud"}}}))
        self.succeed(EPLC, "compile", self.built / "q.epl", "--system", "system.json", "-o", "out", cwd=self.folder,
                     env={**os.environ, "PATH": ""})
        agent = self.agent("cloud")
        self.refuse_deploy("node cloud has no agent", self.folder)
        where = f"--agent=cloud=localhost:{PORTS['cloud']}"
        self.refuse_deploy("build that node first", self.folder, where)
        lines = self.deploy(self.folder, where, "--only", "phone", "--only", "watch")
        self.assertEqual(lines[1:], [
            f"phone: its configuration is at https://localhost:{PORTS['cloud']}/configuration",
            f"watch: flash it with firmware that links the sources in {self.folder}/out/watch/"])
        configuration = json.loads(self.fetch("phone/7")[1])
        self.assertEqual(configuration["plan"], json.loads((self.folder / "out/plan.json").read_text())["id"])
        self.assertEqual(configuration["uplinks"][0]["address"], f"tcp:localhost:{PORTS['phone']}")
        self.assertEqual(self.fetch("gateway")[0], 404)
        self.assertEqual(self.fetch("phone/7", "DELETE", "program"), (403, "'phone/7' is no operator"))
        self.assertRaises(OSError, self.fetch, "")

        self.refuse_deploy("not of gateway", self.built, f"--agent=gateway=localhost:{PORTS['cloud']}")
        self.succeed(EPLC, "ca", "-o", self.folder / "others", "operator:admin")
        shutil.copy(self.folder / "keys/ca.pem", self.folder / "others")
        self.refuse("cloud at", EPLC, "deploy", self.built / "out", "--keys", self.folder / "others", "--only", "cloud")
        self.assertEqual(list((self.folder / "cloud").glob("program-*")), [])

        keys = list((self.folder / "keys").rglob("*.key"))
        self.assertEqual({key.stat().st_mode & 0o777 for key in keys}, {0o600})
        secrets = [key.read_text().splitlines()[2] for key in keys]
        found = subprocess.run(["grep", "-rF", "\n".join(secrets), "out", "cloud", "-"], cwd=self.folder, text=True,
                               input="".join(agent.log))
        self.assertEqual(found.returncode, 1)

    def test_a_name_that_is_no_identity_is_refused(self) -> None:
        for name in ("../up", "ca", "phone/", "a b", "phone/../x", "x" * 65):
            self.assertEqual(call(EPLC, "ca", "-o", self.folder / "keys", name).returncode, 2, name)


if __name__ == "__main__":
    unittest.main()

"""Ports on loopback for the servers of the tests and of bench/."""

import socket
from contextlib import suppress
from pathlib import Path

FIRST = 20000
claims: list[socket.socket] = []


def free_port() -> int:
    """This process's own until it ends, so a server that is killed can come back to it.

    It lies below the ports that the kernel hands out, and an abstract socket of its number keeps other tests off it."""
    for port in range(FIRST, int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as claim:
            claim.bind(f"\0eplc-test-port-{port}")
            socket.create_server(("127.0.0.1", port)).close()
            claims.append(claim.dup())
            return port
    raise OSError(f"no port from {FIRST} on is free")

"""Gives each run a port of its own."""

import asyncio
import errno
import socket
import zlib
from contextlib import suppress

from towline_runner.errors import Refusal

_LOOPBACKS = ("127.0.0.1", "::1")
_CONNECT_SECONDS = 1


class Ports:
    """A port is held from before its program listens until that has ended."""

    def __init__(self) -> None:
        self.held: set[int] = set()

    def take(self, holder: str, ends: tuple[int, int]) -> int:
        """The same holder gets the same port while that is free, so a preview's tab stays good."""
        ports = list[int](range(min(ends), max(ends) + 1))
        first = zlib.crc32(holder.encode()) % len(ports)
        for port in ports[first:] + ports[:first]:
            if port not in self.held and _is_free(port):
                self.held.add(port)
                return port
        raise Refusal(
            "no_free_port",
            f"All ports from {ports[0]} to {ports[-1]} are in use. Stop a run, or widen `ports` "
            "in runner.toml.",
        )


def _is_free(port: int) -> bool:
    for host in (*_LOOPBACKS, "0.0.0.0"):
        try:
            with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
        except OSError as error:  # Any other error means that there is no such address here.
            if error.errno in (errno.EADDRINUSE, errno.EACCES):
                return False
    return True


async def answers(port: int) -> bool:
    for host in _LOOPBACKS:
        with suppress(OSError):
            async with asyncio.timeout(_CONNECT_SECONDS):
                _, writer = await asyncio.open_connection(host, port)
            writer.close()
            return True
    return False

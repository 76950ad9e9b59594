"""Connections to the API that are kept open between calls, for any thread."""

import select
import time
from collections import deque
from contextlib import suppress
from http.client import HTTPConnection

from towline_runner.calling import Answer, connect, exchange

_TIMEOUT_SECONDS = 30
_KEEP_SECONDS = 5
"""After longer, a laptop may have slept, or a router forgotten the connection."""


class Connections:
    def __init__(self, url: str) -> None:
        self._url = url
        self._idle: deque[tuple[float, HTTPConnection]] = deque()

    def exchange(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str]
    ) -> Answer:
        connection = self._take()
        try:
            answer = exchange(connection, method, path, body, headers)
        except BaseException:
            connection.close()
            raise
        self._idle.append((time.time(), connection))
        return answer

    def _take(self) -> HTTPConnection:
        with suppress(IndexError):
            while True:
                used_at, connection = self._idle.pop()
                if time.time() < used_at + _KEEP_SECONDS and not _has_hung_up(connection):
                    return connection
                connection.close()
        return connect(self._url, _TIMEOUT_SECONDS)


def _has_hung_up(connection: HTTPConnection) -> bool:
    """Nothing else gives an idle connection something to read."""
    poll = select.poll()
    if connection.sock:
        poll.register(connection.sock, select.POLLIN)
    return bool(poll.poll(0))

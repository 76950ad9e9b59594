"""The runner's socket to the keeper. asyncio's streams would drop the handles that come over it."""

import asyncio
import json
import os
import socket
from collections import deque
from typing import Any

from towline_runner.keeper import SOCKET
from towline_runner.keeper.outlet import Outlet

_LONGEST_LINE_BYTES = 16 * 1024 * 1024
_READ_BYTES = 64 * 1024
_HANDLES_A_MESSAGE = 2


class Connection:
    def __init__(self) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.connect(SOCKET)
        except OSError:
            self._socket.close()
            raise
        self._socket.setblocking(False)
        self._outlet = Outlet(self._socket.send)
        self._lines = asyncio.StreamReader(_LONGEST_LINE_BYTES)
        self._handles = deque[list[int]]()
        """For each message that has some. Empty if this process had no room for them."""
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._socket.fileno(), self._read)

    def send(self, request: dict[str, Any]) -> None:
        self._outlet.put(json.dumps(request).encode() + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        """None once it has closed. The caller must close a message's `handles`."""
        if not (line := await self._lines.readline()).endswith(b"\n"):
            while self._handles:
                _close(self._handles.pop())
            return None
        message: dict[str, Any] = json.loads(line)
        if "handles" in message:
            message["handles"] = self._handles.popleft()
        return message

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            self._loop.remove_reader(self._socket.fileno())
            self._outlet.close()
            self._socket.close()
            self._lines.feed_eof()

    def _read(self) -> None:
        try:
            data, handles, flags, _ = socket.recv_fds(self._socket, _READ_BYTES, _HANDLES_A_MESSAGE)
        except BlockingIOError:
            return
        except OSError:
            data, handles, flags = b"", [], 0
        for handle in handles:
            os.set_inheritable(handle, False)
        if flags & socket.MSG_CTRUNC:
            _close(handles)
            self._handles.append([])
        elif handles:
            self._handles.append(handles)
        if data:
            self._lines.feed_data(data)
        else:
            self.close()


def _close(handles: list[int]) -> None:
    for handle in handles:
        os.close(handle)

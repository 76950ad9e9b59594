"""A typist's short way to a terminal and back: the terminal itself, and a copy of what it prints.

The keeper still reads and keeps all of the output. So either side may end a loan at any moment, and
the viewer goes on from the files.
"""

import asyncio
import os

_READ_BYTES = 64 * 1024


class Loan:
    def __init__(self) -> None:
        self._handles: list[int] = []
        self._has_ended = False
        self._loop = asyncio.get_running_loop()
        self.output = asyncio.StreamReader()
        """From the offset that was asked for, until the loan ends."""

    def begin(self, handles: list[int]) -> None:
        """With the terminal and the copy, or with none if the keeper has refused."""
        self._handles = handles
        if handles and not self._has_ended:
            self._loop.add_reader(handles[1], self._read, handles[1])
        else:
            self.close()

    def type(self, keys: bytes) -> int:
        """How many of them the terminal has taken."""
        try:
            return os.write(self._handles[0], keys) if self._handles else 0
        except OSError:
            return 0

    def close(self) -> None:
        self._has_ended = True
        self.output.feed_eof()
        if self._handles:
            self._loop.remove_reader(self._handles[1])
        while self._handles:
            os.close(self._handles.pop())

    def _read(self, copy: int) -> None:
        try:
            data = os.read(copy, _READ_BYTES)
        except BlockingIOError:
            return
        if data:
            self.output.feed_data(data)
        else:
            self.close()

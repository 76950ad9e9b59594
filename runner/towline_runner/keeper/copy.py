"""A terminal's output as it comes, for the runner's `Loan`."""

import os

_MOST_BYTES = 64 * 1024
"""Enough for typing. A flood is read from the files, where a slow viewer can skip it."""


class Copy:
    """It never waits and never leaves a gap: it ends instead."""

    def __init__(self) -> None:
        self._pipe: int | None = None
        self._room = 0

    def begin(self) -> int:
        """The end to read it from, which the caller must close."""
        self.end()
        theirs, self._pipe = os.pipe()
        os.set_blocking(theirs, False)
        os.set_blocking(self._pipe, False)
        self._room = _MOST_BYTES
        return theirs

    def add(self, data: bytes) -> None:
        if self._pipe is None:
            return
        self._room -= len(data)
        try:
            if self._room >= 0 and os.write(self._pipe, data) == len(data):
                return
        except OSError:
            pass
        self.end()

    def end(self) -> None:
        if self._pipe is not None:
            os.close(self._pipe)
            self._pipe = None

"""Holds off idle sleep while there is work, and for a while after, in which more may come."""

import asyncio
import logging
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

log = logging.getLogger(__name__)

_LOOK_SECONDS = 30
_SYSTEMD = ("systemd-inhibit", "--who=Towline", "--why=Agents are at work")
# Desktops heed only "sleep", which a remote login may not be allowed to block.
_INHIBITORS = (
    [("caffeinate", "-i")]
    if sys.platform == "darwin"
    else [(*_SYSTEMD, "--what=idle:sleep"), (*_SYSTEMD, "--what=idle")]
)


class Awake:
    def __init__(self, linger_seconds: Callable[[], float]) -> None:
        """With a `linger_seconds` of 0, it does nothing."""
        self._linger_seconds = linger_seconds
        self._working: set[str] = set()
        self._worked_at = -math.inf
        self._changed = asyncio.Event()

    def mind(self, worker: str, *, is_working: bool) -> None:
        if is_working != (worker in self._working):
            self._working ^= {worker}
            self.touch()

    def touch(self) -> None:
        self._worked_at = time.monotonic()
        self._changed.set()

    @contextmanager
    def during(self, worker: str) -> Iterator[None]:
        self.mind(worker, is_working=True)
        try:
            yield
        finally:
            self.mind(worker, is_working=False)

    async def watch(self) -> None:
        while True:
            while self._left() <= 0:
                await self._next_change(_LOOK_SECONDS if self._working else None)
            for inhibitor in _INHIBITORS:
                if await self._hold(inhibitor):
                    break
            else:
                log.info(
                    "This machine cannot be kept awake: %s is missing or refused", inhibitor[0]
                )
                while (left := self._left()) > 0:
                    await self._next_change(left)

    async def _hold(self, inhibitor: tuple[str, ...]) -> bool:
        """False if it gave up early. `cat` ends with its pipe, and so with a killed runner too."""
        pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
        try:
            process = await asyncio.create_subprocess_exec(
                *inhibitor, "cat", stdin=pipe, stdout=nowhere, stderr=nowhere
            )
        except OSError:
            return False
        ending = asyncio.ensure_future(process.wait())
        ending.add_done_callback(lambda _: self._changed.set())
        while not ending.done() and (left := self._left()) > 0:
            await self._next_change(left)
        has_held = not ending.done()
        assert process.stdin
        process.stdin.close()
        await ending
        return has_held

    def _left(self) -> float:
        linger = self._linger_seconds()
        left = linger if self._working else self._worked_at + linger - time.monotonic()
        return min(left, _LOOK_SECONDS)

    async def _next_change(self, seconds: float | None) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), seconds)

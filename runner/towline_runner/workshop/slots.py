"""Limits how many agents work at once. Starts and steps queue; a message never waits."""

import asyncio
from collections.abc import Callable

WAITING_FOR_A_SLOT = "Waiting for a free slot"


class Slots:
    def __init__(self, capacity: Callable[[], int]) -> None:
        self._capacity = capacity
        self._holders: set[str] = set()
        self._queue: dict[str, asyncio.Future[bool]] = {}

    async def take(self, holder: str, on_queued: Callable[[], None]) -> bool:
        """False if the holder left the queue before its turn."""
        turn = self._queue[holder] = asyncio.Future[bool]()
        self.admit()
        if not turn.done():
            on_queued()
        return await turn

    def take_if_free(self, holder: str) -> bool:
        if not self._queue and len(self._holders) < self._capacity():
            self.hold(holder)
        return holder in self._holders

    def leave_queue(self, holder: str) -> None:
        if turn := self._queue.pop(holder, None):
            turn.set_result(False)

    @property
    def busy(self) -> int:
        return len(self._holders) + len(self._queue)

    def hold(self, holder: str) -> None:
        self._holders.add(holder)

    def release(self, holder: str) -> None:
        self._holders.discard(holder)
        self.admit()

    def admit(self) -> None:
        while self._queue and len(self._holders) < self._capacity():
            holder = next(iter(self._queue))
            self.hold(holder)
            self._queue.pop(holder).set_result(True)

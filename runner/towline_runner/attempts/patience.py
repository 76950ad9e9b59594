"""Lets a command wait long, as for a queue or for tests, and still give way to a Stop behind it."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from towline.protocol.commands import Command
from towline.protocol.reports import CommandWaits
from towline_runner.errors import Refusal
from towline_runner.ledger.ledger import Ledger
from towline_runner.secrets.cutting import one_line


class Patience:
    def __init__(self) -> None:
        self.stopped_at = 0
        """The number of the last command that calls off those before it."""
        self._waiting: set[asyncio.Task[Any]] = set()

    def end(self, number: int) -> None:
        self.stopped_at = number
        for task in self._waiting:
            if not task.cancelling():
                task.cancel()

    async def during[T](self, work: Coroutine[None, None, T], number: int | None = None) -> T:
        self._waiting.add(task := asyncio.create_task(work))
        if number is not None and number < self.stopped_at:
            task.cancel()
        await asyncio.wait([task])
        self._waiting.remove(task)
        if task.cancelled():
            raise Refusal("called_off", "It was stopped before it was done.")
        return task.result()


@dataclass
class Waiter:
    """For one command, or for work that nobody has asked for."""

    ledger: Ledger
    patience: Patience
    command: Command | None = None
    _said: str = ""

    def say(self, detail: str) -> None:
        if (command := self.command) and detail != self._said:
            self._said = detail
            waits = CommandWaits(command=command.id, number=command.number, detail=one_line(detail))
            self.ledger.report(command.attempt, waits)

    async def wait[T](self, work: Coroutine[None, None, T]) -> T:
        return await self.patience.during(work, self.command.number if self.command else None)

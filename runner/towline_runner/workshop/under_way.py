"""The actions that are going on, so that they can be called off."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from towline.protocol.base import Model
from towline_runner.errors import Refusal
from towline_runner.ledger.ledger import Ledger

_COMMANDS_AT_ONCE = 16


class ActionsRecord(Model):
    spent: set[str] = set()
    """Unfinished commands that were begun or called off, and so never begin again."""


class UnderWay:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._record = ledger.load(ActionsRecord, "all") or ActionsRecord()
        self.room = asyncio.Semaphore(_COMMANDS_AT_ONCE)
        self._running: dict[str, tuple[asyncio.Task[Any], str | None]] = {}

    def is_spent(self, command: str) -> bool:
        return command in self._record.spent

    def spend(self, command: str) -> None:
        """Before its first effect. Until then, a new runner takes it up again."""
        self._record.spent &= self._ledger.unfinished_ids()
        self._record.spent.add(command)
        self._ledger.save("all", self._record)

    async def run[T](self, command: str, attempt: str | None, work: Coroutine[None, None, T]) -> T:
        self._running[command] = (task := asyncio.create_task(work)), attempt
        await asyncio.wait([task])
        del self._running[command]
        if task.cancelled():
            raise Refusal("called_off", "It was called off, or its worktree was removed.")
        return task.result()

    def works_in(self, attempt: str) -> bool:
        return any(its == attempt for _, its in self._running.values())

    async def call_off(self, command: str) -> None:
        await self._end([command] if command in self._running else [])

    async def leave(self, attempt: str) -> None:
        """Returns once nothing of theirs runs in its worktree."""
        await self._end([command for command, (_, its) in self._running.items() if its == attempt])

    async def _end(self, commands: list[str]) -> None:
        tasks = [self._running[command][0] for command in commands]
        for command, task in zip(commands, tasks, strict=True):
            self.spend(command)
            if not task.cancelling():
                task.cancel()
        if tasks:
            await asyncio.wait(tasks)

"""The order in which a repository's merges are tested and landed.

It is kept in memory alone: a new runner takes the commands up again in the order that they came.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(eq=False)
class Turn:
    ticket: str
    line: list[Turn]
    moved: asyncio.Event = field(default_factory=asyncio.Event)

    async def come(self, say: Callable[[str], None]) -> None:
        while ahead := self.line.index(self):
            self.moved.clear()
            more = f" and {ahead - 1} more" if ahead > 1 else ""
            say(f"Waiting in the merge queue, behind {self.line[ahead - 1].ticket}{more}")
            await self.moved.wait()


class MergeQueue:
    def __init__(self) -> None:
        self._lines = defaultdict[Path, list[Turn]](list)

    @contextmanager
    def joined(self, repository: Path, ticket: str) -> Iterator[Turn]:
        line = self._lines[repository]
        line.append(turn := Turn(ticket, line))
        try:
            yield turn
        finally:
            line.remove(turn)
            for other in line:
                other.moved.set()

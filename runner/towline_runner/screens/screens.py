"""What is on each terminal, and when a person last typed there.

A running launch's mirror is kept, so that a reading plays only what is new.
"""

import asyncio
import time
from typing import TYPE_CHECKING, NamedTuple

from towline_runner.keeper.client import KeeperClient
from towline_runner.keeper.files import LaunchFiles

if TYPE_CHECKING:
    from towline_runner.screens.mirror import Mirror, Screen

_LINE_ENDS = ("\r", "\x03", "\x15", "\x1b[13u", "\x1b[99;5u", "\x1b[117;5u")


class Typing(NamedTuple):
    at: float
    """By `time.monotonic`."""
    mid_line: bool
    """False if the last key was Enter, Ctrl-C or Ctrl-U, which leave no line half typed."""


class Screens:
    def __init__(self, keeper: KeeperClient) -> None:
        self._keeper = keeper
        self._mirrors: dict[LaunchFiles, Mirror] = {}
        self._typing: dict[LaunchFiles, Typing] = {}

    def last_typing(self, launch: LaunchFiles) -> Typing | None:
        return self._typing.get(launch)

    def note_typing(self, launch: LaunchFiles, keys: str) -> None:
        if self._keeper.holds(launch):
            if launch not in self._typing:
                self._keeper.on_release(launch, lambda: self._typing.pop(launch))
            self._typing[launch] = Typing(time.monotonic(), not keys.endswith(_LINE_ENDS))

    async def read(self, launch: LaunchFiles) -> Screen:
        return await asyncio.to_thread(self.mirror(launch).screen)

    def mirror(self, launch: LaunchFiles) -> Mirror:
        from towline_runner.screens.mirror import Mirror

        if (mirror := self._mirrors.get(launch)) is None:
            mirror = Mirror(launch)
            if self._keeper.holds(launch):
                self._mirrors[launch] = mirror
                self._keeper.on_release(launch, lambda: self._mirrors.pop(launch))
        return mirror

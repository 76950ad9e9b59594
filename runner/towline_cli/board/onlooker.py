"""A terminal agent's screen, seen without typing to it or changing its size."""

import asyncio
from collections.abc import Callable
from functools import lru_cache

from rich.text import Text

from towline_cli.attach.channel import Channel
from towline_cli.board.api import Api
from towline_cli.board.text import plain
from towline_cli.output import Json
from towline_cli.sockets import Lost
from towline_runner.errors import Refusal
from towline_runner.keeper.files import FIRST_SIZE
from towline_runner.screens.emulator import Emulator, joined
from towline_runner.screens.escapes import whole

_MOST_ROWS = 1000
_FIRST_RETRY_SECONDS, _SLOWEST_RETRY_SECONDS = 0.5, 15


class Onlooker:
    def __init__(self, api: Api, session: str, on_change: Callable[[], None]) -> None:
        self._api, self.session, self._on_change = api, session, on_change
        self._screen = Emulator(*FIRST_SIZE)
        self._unfinished = b""
        self._problem = ""

    def blocks(self, width: int) -> list[Text]:
        rows = joined(self._screen.transcript()[-_MOST_ROWS:], "\n").split("\n")
        problem = [plain(self._problem, "yellow")] if self._problem else []
        return [*(_block(row, width) for row in rows), *problem]

    async def run(self) -> None:
        pause = _FIRST_RETRY_SECONDS
        while True:
            channel = Channel(self._draw)
            try:
                await channel.run(self._api.new_client(), self.session, None)
            except* Refusal as refusals:
                self._problem = str(refusals.exceptions[0])
            except* Lost:
                self._problem = "Reconnecting…"
            self._on_change()
            pause = _FIRST_RETRY_SECONDS if channel.is_open else pause * 2
            await asyncio.sleep(pause := min(pause, _SLOWEST_RETRY_SECONDS))

    def _draw(self, frame: Json) -> None:
        if frame["fresh"]:
            self._screen = Emulator(self._screen.lines, self._screen.columns)
            self._unfinished, self._problem = b"", ""
        if size := frame["size"]:
            self._screen.fit(size["rows"], size["columns"])
        output = self._unfinished + frame["text"].encode()
        finished = whole(output)
        self._unfinished = output[len(finished) :]
        self._screen.feed(finished.decode())
        self._on_change()


@lru_cache(2 * _MOST_ROWS)
def _block(painted: str, width: int) -> Text:
    """What does not fit is wrapped if it has words, and cut if it is only the rest of a frame."""
    text = Text.from_ansi(painted)
    if not any(map(str.isalnum, text.plain[width:])):
        text.truncate(width, overflow="crop")
    return text

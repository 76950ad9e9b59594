"""Keeps the changes current for whoever has asked for them lately, while the agent works.

A page therefore need not ask after each step, and a step that changes nothing costs no request.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from towline_runner.failures import unasked
from towline_runner.workshop.shop import Workshop

# A page asks again sooner: see `TOLD_UNASKED_MS` in the web app.
_INTEREST_SECONDS = 5 * 60
_SETTLE_SECONDS = 0.3


class Onlookers:
    def __init__(
        self, shop: Workshop, session: str, report_if_new: Callable[[], Awaitable[None]]
    ) -> None:
        self._shop = shop
        self._session = session
        self._report_if_new = report_if_new
        self._interested_until = 0.0
        self._is_due = False
        self._looking: asyncio.Task[None] | None = None

    def note_interest(self) -> None:
        self._interested_until = time.monotonic() + _INTEREST_SECONDS

    def note_step(self) -> None:
        is_wanted = time.monotonic() < self._interested_until
        if is_wanted and self._shop.drafts.is_watched(self._session):
            self._is_due = True
            if self._looking is None or self._looking.done():
                self._looking = self._shop.tasks.create_task(self._look())

    async def _look(self) -> None:
        while self._is_due:
            await asyncio.sleep(_SETTLE_SECONDS)
            self._is_due = False
            with unasked("The changes could not be read"):
                await self._report_if_new()

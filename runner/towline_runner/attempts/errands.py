"""Does each of an attempt's errands at most once, and tells its agent how it went."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from towline.protocol.base import Model
from towline.protocol.tools import Errand
from towline_runner.failures import failure_of
from towline_runner.ledger.ledger import LedgerError
from towline_runner.sessions.agent import AgentSession
from towline_runner.workshop.shop import Workshop

_CUT_OFF = "The runner was restarted in the middle of it, so it may or may not have been done."


class ErrandsRecord(Model):
    unfinished: dict[str, Literal["begun", "called_off"]] = {}


class Errands:
    def __init__(self, shop: Workshop, session: AgentSession) -> None:
        self._shop = shop
        self._session = session
        self._attempt = session.record.attempt
        self._record = shop.ledger.load(ErrandsRecord, self._attempt) or ErrandsRecord()
        self._running: set[asyncio.Future[str]] = set()

    async def run(
        self, command: str, errand: Errand, work: Callable[[], Awaitable[str]]
    ) -> Callable[[], None]:
        """`work` gives the result, in words for the agent. Returns the command's last step."""
        outcome = _CUT_OFF
        if command not in self._record.unfinished:
            self._record.unfinished[command] = "begun"
            self._shop.ledger.save(self._attempt, self._record)
            outcome = await self._outcome_of(work)
        return partial(self._conclude, command, f"{errand.title}\n\n{outcome}")

    def call_off(self) -> None:
        """So that no result wakes an agent that has been stopped."""
        if self._record.unfinished:
            self._record.unfinished = dict.fromkeys(self._record.unfinished, "called_off")
            self._shop.ledger.save(self._attempt, self._record)
        for running in self._running:
            running.cancel()

    async def _outcome_of(self, work: Callable[[], Awaitable[str]]) -> str:
        self._running.add(running := asyncio.ensure_future(work()))
        await asyncio.wait([running])
        self._running.discard(running)
        try:
            return "It was called off." if running.cancelled() else running.result()
        except LedgerError:
            raise
        except Exception as error:
            return f"It failed: {failure_of(error).message}"

    def _conclude(self, command: str, message: str) -> None:
        wanted = self._record.unfinished.pop(command) == "begun"
        self._shop.ledger.save(self._attempt, self._record)
        if wanted:
            self._session.say(self._shop.redactor.text(f"From Towline, about: {message}"))

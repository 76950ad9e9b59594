"""Watches the attempts in flight: for overlap, and for merges that were made elsewhere."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from towline.protocol.review import Footprint, FootprintChanged
from towline_runner.attempts.attempt import Attempt
from towline_runner.attempts.records import AttemptRecord
from towline_runner.attempts.sightings import Sightings
from towline_runner.failures import unasked
from towline_runner.git.base import Base, read_base
from towline_runner.git.cli import Git
from towline_runner.git.shelf import Shelf
from towline_runner.review.finishing import Finishing, begin_finishing, finish
from towline_runner.review.footprints import InFlight, Survey
from towline_runner.sessions.records import AgentRecord
from towline_runner.sessions.session import BUSY
from towline_runner.workshop.shop import Workshop

# Someone may have moved the base, which nothing tells of.
_EVERY_SECONDS = 15
_SETTLE_SECONDS = 0.3
# An agent in a long turn is looked in on, a few of them each round.
_WORKING_SECONDS = 60
_LOOKS_PER_ROUND = 5


class Lookout:
    def __init__(self, shop: Workshop, find_attempt: Callable[[str], Attempt]) -> None:
        self._shop = shop
        self._find_attempt = find_attempt
        self._finishing: set[str] = set()
        self._survey = Survey()
        self._looked_at: dict[str, float] = {}
        self._told: dict[str, Footprint] = {}

    async def watch(self) -> None:
        changed = self._shop.work_changed
        while True:
            began = time.monotonic()
            changed.clear()
            with unasked("Overlap could not be looked for"):
                await self._round()
            self._go_on_finishing()
            # However much there is to do, this takes no more than a third of one core.
            await asyncio.sleep(2 * (time.monotonic() - began))
            if not self._survey.is_behind:
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _EVERY_SECONDS)
                await asyncio.sleep(_SETTLE_SECONDS)

    async def _round(self) -> None:
        shop, settings = self._shop, self._shop.limits()
        records = [
            (record, Shelf(record.worktree, shop.home.shelves / record.id))
            for record in shop.ledger.live(AttemptRecord)
            if record.worktree
            and not record.worktree.is_borrowed
            and settings.allows(record.worktree.repository)
        ]
        now = time.monotonic()
        self._looked_at = {one.id: self._looked_at.get(one.id, now) for one, _ in records}
        due = [pair for pair in records if now - self._looked_at[pair[0].id] > _WORKING_SECONDS]
        due.sort(key=lambda pair: self._looked_at[pair[0].id])
        for record, shelf in [pair for pair in due if self._is_working(pair[0])][:_LOOKS_PER_ROUND]:
            self._looked_at[record.id] = now
            with unasked("The changes could not be read"):
                await asyncio.to_thread(shelf.read)
        attempts = [InFlight(record.id, record.start.ticket, shelf) for record, shelf in records]
        self._tell(await asyncio.to_thread(self._survey.round, attempts))
        bases: dict[tuple[Path, str], Base] = {}
        for record, shelf in records:
            with unasked("A merge could not be looked for"):
                await self._look_for_merge(record, shelf, bases)

    async def _look_for_merge(
        self, record: AttemptRecord, shelf: Shelf, bases: dict[tuple[Path, str], Base]
    ) -> None:
        ledger, worktree = self._shop.ledger, shelf.worktree
        if record.merged_as or record.merged_elsewhere or not self._is_at_rest(record):
            return
        if (version := shelf.latest()) is None:
            return
        if (key := (worktree.repository, worktree.base)) not in bases:
            bases[key] = await asyncio.to_thread(read_base, Git(key[0]), key[1])
        base, seen = bases[key], ledger.load(Sightings, record.id) or Sightings()
        tips = [base.remote] if worktree.follows_remote and base.remote else sorted(set(base.tips))
        if (
            seen.is_current(version, tips)
            or (attempt := self._find_attempt(record.id)).commands.locked()
        ):
            return
        merged, now = await asyncio.to_thread(seen.look, shelf, version, base, tips), attempt.record
        # The base may have moved because of this very attempt's Merge.
        if not (attempt.commands.locked() or now.ended or now.merged_as or now.merged_elsewhere):
            ledger.save(record.id, seen)
            if merged:
                begin_finishing(attempt, merged)

    def _go_on_finishing(self) -> None:
        async def go_on(attempt_id: str) -> None:
            with unasked("A merged attempt could not be ended"):
                async with (attempt := self._find_attempt(attempt_id)).commands:
                    conclude = await finish(attempt)
                    with self._shop.ledger.transaction():
                        conclude()
            self._finishing.remove(attempt_id)

        for waiting in self._shop.ledger.live(Finishing):
            if waiting.attempt not in self._finishing:
                self._finishing.add(waiting.attempt)
                self._shop.tasks.create_task(go_on(waiting.attempt))

    def _is_at_rest(self, record: AttemptRecord) -> bool:
        session = self._shop.ledger.load(AgentRecord, record.start.session)
        return session is not None and session.state.status not in (*BUSY, "suspended")

    def _is_working(self, record: AttemptRecord) -> bool:
        session = self._shop.ledger.load(AgentRecord, record.start.session)
        return session is not None and session.state.status in ("working", "needs_you")

    def _tell(self, found: dict[str, Footprint]) -> None:
        with self._shop.ledger.transaction():
            for attempt, footprint in found.items():
                if footprint != self._told.get(attempt):
                    self._shop.ledger.report(attempt, FootprintChanged(footprint=footprint))
        self._told = found

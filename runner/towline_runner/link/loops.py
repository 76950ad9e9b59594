"""Heartbeats, fetching commands, and emptying the spool."""

import asyncio
import logging
import math
import platform
import time
from collections.abc import Callable
from contextlib import suppress

from towline.protocol.commands import Command, Start
from towline.protocol.presence import DiskLevel, Heartbeat
from towline.protocol.reports import ReportBatch
from towline_runner.agents.catalog import list_agents
from towline_runner.errors import Refusal
from towline_runner.home import read_login, write_login
from towline_runner.machine.disk import read_disk
from towline_runner.warm.berths import berths_of
from towline_runner.workshop.api import Api, Backoff, Rejected, Unreachable
from towline_runner.workshop.shop import Workshop

log = logging.getLogger(__name__)

_BATCH_REPORTS = 200
_BATCH_BYTES = 1024 * 1024
_AGENTS_LISTED = 100
_LOOK_SECONDS = 2
_START_SECONDS = 0.04
"""Reports wait this long after a Start, so that its first ones go together and do not slow it."""


class Link:
    def __init__(self, api: Api, shop: Workshop, suggested_repository: str | None) -> None:
        self._api = api
        self._shop = shop
        self._suggested_repository = suggested_repository
        self._beat_now = asyncio.Event()
        self._doorbell = asyncio.Event()
        self._disk_level: DiskLevel = "ok"
        self._started_at = -math.inf

    def beat_now(self) -> None:
        self._beat_now.set()

    def ring(self) -> None:
        self._doorbell.set()

    async def beat(self) -> None:
        backoff = Backoff()
        while True:
            self._beat_now.clear()
            beat = self._heartbeat()
            try:
                answer = await self._api.heartbeat(beat)
            except Unreachable:
                await backoff.wait()
                continue
            backoff.reset()
            berths_of(self._shop).follow(answer.warm)
            if answer.has_commands:  # Makes up for a lost doorbell.
                self.ring()
            await self._until_next_beat(beat)

    async def _until_next_beat(self, last: Heartbeat) -> None:
        """Comes early when there is news: a slot freed, the machine shared, an agent added."""
        due = time.monotonic() + last.interval
        while (left := due - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._beat_now.wait(), min(left, _LOOK_SECONDS))
                return
            self._shop.slots.admit()
            if _news_in(self._heartbeat()) != _news_in(last):
                return

    def _heartbeat(self) -> Heartbeat:
        settings = self._shop.limits()
        disk = read_disk(self._shop.home, settings, self._disk_level)
        self._disk_level = disk.level
        return Heartbeat(
            interval=settings.heartbeat_seconds,
            name=platform.node(),
            utc_offset=time.localtime().tm_gmtoff,
            slots=settings.slots,
            busy=self._shop.slots.busy,
            shared_with=settings.shared_with,
            agents=list_agents(self._shop.home)[:_AGENTS_LISTED],
            suggested_repository=self._suggested_repository,
            grant_from_web=settings.grant_from_web,
            secrets=self._secret_names(),
            disk=disk,
            warm=berths_of(self._shop).states(),
        )

    def _secret_names(self) -> list[str]:
        try:
            return self._shop.secrets.names()
        except Refusal:
            return []

    async def fetch_commands(self, take: Callable[[list[Command]], None]) -> None:
        backoff = Backoff()
        while await self._doorbell.wait():
            self._doorbell.clear()
            try:
                async for page in self._api.commands():
                    self._learn_owner(page.owner)
                    if any(isinstance(one.order, Start) for one in page.commands):
                        self._started_at = time.monotonic()
                    take(page.commands)
                backoff.reset()
            except Unreachable:
                await backoff.wait()
                self.ring()

    def _learn_owner(self, owner: str | None) -> None:
        """This gives the server nothing, since it names who gave each command anyway."""
        path = self._shop.home.runner_login
        if owner and owner != self._shop.owner and (login := read_login(path)):
            write_login(path, login._replace(user=owner))
            self._shop.owner = owner

    async def send_reports(self) -> None:
        ledger, backoff, count = self._shop.ledger, Backoff(), _BATCH_REPORTS
        is_taking = True
        await self._api.has_answered.wait()
        while True:
            await asyncio.sleep(self._started_at + _START_SECONDS - time.monotonic())
            ledger.has_reports.clear()
            ledger.urgent.clear()
            reports = ledger.oldest_reports(count, _BATCH_BYTES)
            is_behind = reports and ledger.has_reports_after(reports[-1].number)
            ledger.keeps_up.clear() if is_behind and is_taking else ledger.keeps_up.set()
            if not reports:
                count = _BATCH_REPORTS
                await ledger.has_reports.wait()
                await self._let_reports_gather()
                continue
            try:
                receipt = await self._api.report(
                    ReportBatch(spool=ledger.spool_id, reports=reports)
                )
            except Rejected as rejection:
                count = 1
                if len(reports) == 1:
                    kept = self._shop.home.logs / f"rejected-report-{reports[0].number}.json"
                    kept.write_text(reports[0].model_dump_json(), encoding="utf-8")
                    log.error("The API refused a report, now in %s: %s", kept, rejection)
                    ledger.drop_reports(through=reports[0].number)
                    count = _BATCH_REPORTS
            except Unreachable:
                is_taking = False
                await backoff.wait()
            else:
                is_taking = True
                ledger.drop_reports(through=receipt.recorded)
                backoff.reset()
                if ledger.has_reports.is_set() and not is_behind:
                    await self._let_reports_gather()

    async def _let_reports_gather(self) -> None:
        if not (urgent := self._shop.ledger.urgent).is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(urgent.wait(), self._api.pace.unwatched_seconds)


def _news_in(beat: Heartbeat) -> object:
    return beat.model_dump(exclude={"disk": {"free_gb"}})

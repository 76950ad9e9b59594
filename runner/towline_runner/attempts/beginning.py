"""An attempt's way from accepted to having a worktree: the queue for a slot, and then git."""

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path

from towline.protocol.commands import Start
from towline_runner.git.cli import CALLED_OFF
from towline_runner.git.worktree import Worktree, borrow_checkout, create_worktree, is_begun
from towline_runner.project.repositories import fetch, is_fetch_owed
from towline_runner.sessions.agent import AgentSession
from towline_runner.warm.berth import Taken
from towline_runner.warm.berths import berths_of
from towline_runner.workshop.shop import Workshop

_LOOK_SECONDS = 0.1


class Beginning:
    def __init__(
        self, shop: Workshop, name: str, by: str | None, start: Start, session: AgentSession
    ) -> None:
        self._shop = shop
        self.name = name
        self._by = by
        self._start = start
        self._session = session
        self._end_git = threading.Event()
        self.called_off = False
        self.warm: Taken | None = None

    async def make_worktree(self) -> Worktree | None:
        """None if it was called off before one was begun."""
        start, shop, loop = self._start, self._shop, asyncio.get_running_loop()
        if not await self._take_slot():
            return None
        if start.in_checkout:
            return await asyncio.to_thread(borrow_checkout, Path(start.repository), self.name)

        def show_waiting(reason: str) -> None:
            loop.call_soon_threadsafe(self._session.show, "starting", reason)

        CALLED_OFF.set(self._end_git)
        try:
            if is_fetch_owed(shop, Path(start.repository), start.base):
                self._session.show("starting", f"Fetching {start.base}, which lacks a merge")
                await fetch(shop, Path(start.repository), start.base)
            path = shop.home.worktrees / self.name
            if not is_begun(path) and (warm := await berths_of(shop).take(start)):
                self.warm = warm
                return warm.worktree
            if self.called_off and not is_begun(path):
                return None
            return await asyncio.to_thread(
                create_worktree,
                Path(start.repository),
                path,
                name=self.name,
                ticket=start.ticket,
                title=start.title,
                base=start.base,
                start_from=start.start_from,
                waiting=show_waiting,
                follows_remote=start.follows_remote,
            )
        finally:
            CALLED_OFF.set(None)

    async def join(self, lend: Callable[[], Worktree | None]) -> Worktree | None:
        """It holds no slot while it waits, since its host may be waiting for one."""
        while not self.called_off:
            if lend() is None:
                self._session.show("queued", "Waiting for the worktree that it joins")
                self._shop.slots.release(self._start.session)
                await asyncio.sleep(_LOOK_SECONDS)
            elif await self._take_slot() and (worktree := lend()):
                return worktree
        return None

    async def _take_slot(self) -> bool:
        start, shop = self._start, self._shop
        if self.called_off:
            return False
        # A PM begins at rest, and is most wanted when every slot is taken.
        is_pm = start.repository == str(shop.home.desk)
        if not (is_pm or await shop.slots.take(start.session, self._show_queued)):
            return False
        self._session.show("starting")
        # The owner may have changed their mind while it was queued.
        shop.check_user(self._by)
        shop.grants().check_launch(Path(start.repository), start.permissions)
        return True

    def call_off(self) -> None:
        self.called_off = True
        self._shop.slots.leave_queue(self._start.session)
        self._end_git.set()

    def _show_queued(self) -> None:
        slots = self._shop.limits().slots
        self._session.show("queued", f"Waiting for a free slot; this machine has {slots}")

"""One project's place for a warm worktree: keeps a fresh one in it, and hands that out."""

import asyncio
import time
from dataclasses import dataclass, replace
from pathlib import Path

from towline.protocol.commands import Start
from towline.protocol.names import vet
from towline.protocol.warm import MAX_DETAIL_CHARACTERS, WarmState, WarmWish
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of, unasked
from towline_runner.git.layout import open_repository
from towline_runner.git.start import KeptStart
from towline_runner.git.worktree import Worktree, put_on_branch
from towline_runner.ledger.ledger import LedgerError
from towline_runner.machine.disk import read_disk
from towline_runner.preparation.steps import DoneAhead
from towline_runner.warm.guard import Guard
from towline_runner.warm.making import WarmRecord, make, put_away
from towline_runner.warm.plan import Plan, plan_for
from towline_runner.workshop.shop import Workshop

_AFTER_A_START_SECONDS = 1
_AFTER_A_FAILURE_SECONDS = 30 * 60
_FRESH_SECONDS = 24 * 60 * 60


@dataclass
class _Warm:
    record: WarmRecord
    plan: Plan
    making: asyncio.Task[None] | None = None
    guard: Guard | None = None
    """It has one while it is ready."""
    done: DoneAhead | None = None
    remark: str = ""

    def is_stale(self, plan: Plan | None) -> bool:
        age = time.time() - (self.record.ready_at or time.time())
        is_touched = bool(self.guard and self.guard.is_touched())
        return is_touched or plan != self.plan or age > _FRESH_SECONDS


@dataclass(frozen=True)
class Taken:
    worktree: Worktree
    done: DoneAhead | None
    record: WarmRecord
    """To be closed in the transaction in which the attempt gets the worktree."""


class Berth:
    def __init__(self, shop: Workshop, project: str) -> None:
        self._shop = shop
        self._project = project
        self.wish: WarmWish | None = None
        self.leftovers: list[tuple[WarmRecord, bool]] = []
        """To be put away; each with whether it is known to have been touched."""
        self._warm: _Warm | None = None
        self._start = KeptStart()
        self._problem = ""
        self._failed: tuple[Plan, float, str] | None = None
        self._last_touched: Plan | None = None
        self._due = asyncio.Event()
        self._deciding = asyncio.Lock()
        self._is_wanted = False
        self._started_from: tuple[str, str] | None = None
        self._quiet_at = 0.0
        shop.tasks.create_task(self._keep())

    def look_again(self) -> None:
        self._due.set()

    @property
    def state(self) -> WarmState:
        warm, state = self._warm, WarmState(project=self._project, status="warming")
        if self._problem:
            state.status = "unavailable"
        elif warm and warm.guard:
            state.status, state.path = "ready", str(warm.record.worktree.path)
        detail = self._problem or (warm.remark if warm else "")
        state.detail = self._shop.redactor.text(detail)[:MAX_DETAIL_CHARACTERS]
        state.detail = state.detail.encode(errors="replace").decode()
        return state

    # Handing it out

    def serves(self, start: Start) -> bool:
        """A locked-down session must have neither copied files nor what setup has made."""
        wish = self.wish
        return (
            wish is not None
            and (wish.repository, wish.base) == (start.repository, start.base)
            and (start.start_from or start.base) == start.base
            and not start.outfit.locked_down
        )

    async def take(self, start: Start) -> Taken | None:
        """Whatever goes wrong, the start takes the usual way, and is told of it there."""
        if self._is_wanted:
            return None
        self._is_wanted, self._started_from = True, (start.repository, start.base)
        try:
            if not (self._warm and self._warm.guard):
                return None  # Nor does it wait for one that is being made, or called off.
            async with self._deciding:
                with unasked("The warm worktree was not used"):
                    return await self._take(start)
                return None
        finally:
            self._is_wanted = False
            self._quiet_at = time.monotonic() + _AFTER_A_START_SECONDS
            self.look_again()

    async def _take(self, start: Start) -> Taken | None:
        if not ((warm := self._warm) and (guard := warm.guard)):
            return None
        if warm.plan.repository != Path(start.repository):  # The project has just moved.
            return None

        def is_fresh(commit: str) -> bool:
            plan = plan_for(warm.plan.repository, commit, self._shop.trust.store)
            return not (warm.is_stale(plan) or guard.occupant(only_new=True))

        wanted = replace(warm.record.worktree, base=start.base, follows_remote=start.follows_remote)
        try:
            worktree = await asyncio.to_thread(
                put_on_branch, wanted, start.ticket, start.title, self._start, is_fresh
            )
        except Exception:
            self._vacate(warm)
            if warm.record.promised_branch:  # The usual way wants that name.
                await self._put_leftovers_away()
            raise
        if worktree is None:
            return None
        self._warm = self._last_touched = None
        guard.close()
        return Taken(worktree, warm.done, warm.record)

    # Keeping it fresh

    async def _keep(self) -> None:
        while await self._due.wait():
            while (wait := self._quiet_at - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(wait)
            self._due.clear()
            with unasked(f"The warm worktree of {self._project} was not looked after"):
                await self._look()

    async def _look(self) -> None:
        wish, plan, problem = self.wish, None, ""
        try:
            plan = await self._plan(wish) if wish else None
        except (Refusal, OSError, ValueError) as error:
            problem = str(error)
        async with self._deciding:
            warm = self._warm
            is_stale = await asyncio.to_thread(warm.is_stale, plan) if warm else False
            if warm and is_stale:
                await self._give_up(warm)
            elif warm and warm.guard and (name := await asyncio.to_thread(warm.guard.occupant)):
                problem = f"{name} is working in {warm.record.worktree.path}."
        if wish is None:
            self._failed = self._last_touched = None
        if self._failed and plan == self._failed[0] and time.monotonic() < self._failed[1]:
            plan, problem = None, self._failed[2]
        self._problem = problem
        await self._put_leftovers_away()
        if wish and plan and not (self._warm or self._is_wanted):
            if time.monotonic() < self._quiet_at:
                return  # That start has asked for another look.
            self._warm = warm = _Warm(WarmRecord.new(self._shop, wish, plan), plan)
            warm.making = self._shop.tasks.create_task(self._make(warm))

    async def _give_up(self, warm: _Warm) -> None:
        if warm.making and warm.making.cancel():
            await asyncio.wait([warm.making])
        is_touched = bool(warm.guard and await asyncio.to_thread(warm.guard.is_touched))
        if is_touched and warm.plan == self._last_touched:  # Or this could go on without end.
            self._fail(warm.plan, "Something keeps changing the files of the warm worktree.")
        self._last_touched = warm.plan if is_touched else None
        self._vacate(warm, is_touched=is_touched)

    async def _plan(self, wish: WarmWish) -> Plan:
        shop, repository = self._shop, Path(wish.repository)
        vet(wish)
        self._check_leave(wish)
        (settings := shop.grants()).check_repository(repository)
        if read_disk(shop.home, settings, "ok").level != "ok":
            if self._warm:  # Its going may free just enough to make the next.
                self._fail(self._warm.plan, "The disk was low.")
            raise Refusal("disk_low", "The disk is low.")

        def read() -> Plan:
            git = open_repository(repository)
            start = self._start.renew(git, wish.base, at_remote=wish.follows_remote)
            return plan_for(repository, start.commit, shop.trust.store)

        return await asyncio.to_thread(read)

    def _check_leave(self, wish: WarmWish) -> None:
        """Setup runs the base's code, so a teammate's setting alone is not enough."""
        if self._started_from != (wish.repository, wish.base):
            try:
                self._shop.check_user(wish.by)
            except Refusal as refusal:
                message = "It waits for a start here, since whoever asked may not use this machine."
                raise Refusal(refusal.code, message) from None

    async def _make(self, warm: _Warm) -> None:
        record, plan = warm.record, warm.plan
        try:
            warm.done, remark = await make(self._shop, record, plan)
            guard = await asyncio.to_thread(Guard, record.worktree.path, plan.commit)
            await asyncio.to_thread(guard.occupant)
        except LedgerError:
            raise
        except Exception as error:
            self._fail(plan, failure_of(error).message)
            self._vacate(warm)
            self.look_again()
        else:
            record.ready_at = time.time()
            record.save(self._shop)
            warm.guard, warm.remark = guard, plan.remark or remark

    def _fail(self, plan: Plan, reason: str) -> None:
        self._failed = plan, time.monotonic() + _AFTER_A_FAILURE_SECONDS, reason

    def _vacate(self, warm: _Warm, *, is_touched: bool = False) -> None:
        if self._warm is warm:
            self._warm = None
            self.leftovers.append((warm.record, is_touched))
            if warm.guard:
                warm.guard.close()

    async def _put_leftovers_away(self) -> None:
        """One that cannot go yet, as when it is locked, is tried again at the next look."""
        waiting, self.leftovers = self.leftovers, []
        for record, is_touched in waiting:
            with unasked(f"{record.worktree.path} was not removed"):
                await put_away(self._shop, record, is_touched=is_touched)
                continue
            self.leftovers.append((record, is_touched))

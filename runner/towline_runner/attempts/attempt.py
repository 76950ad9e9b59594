"""An attempt's parts and its state. The handlers in `orders/` and above carry out its commands."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace

from towline.protocol import reports
from towline.protocol.base import Failure
from towline_runner.attempts.beginning import Beginning
from towline_runner.attempts.checkpoints import Checkpoints
from towline_runner.attempts.errands import Errands
from towline_runner.attempts.first_shells import open_first_shells
from towline_runner.attempts.onlookers import Onlookers
from towline_runner.attempts.patience import Patience, Waiter
from towline_runner.attempts.readings import Readings
from towline_runner.attempts.records import AttemptRecord
from towline_runner.attempts.regenerating import Regeneration
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of, unasked
from towline_runner.gates.arming import arm_gates
from towline_runner.git.changes import Outline
from towline_runner.git.cli import Git
from towline_runner.git.layout import open_repository
from towline_runner.git.shelf import Shelf
from towline_runner.git.unfinished import unfinished_kind
from towline_runner.git.worktree import Worktree, worktree_exists
from towline_runner.playbooks.play import Play
from towline_runner.preparation.preparation import Preparation
from towline_runner.runs.runs import Runs
from towline_runner.sessions.agent import AgentSession
from towline_runner.sessions.passes import revoke
from towline_runner.sessions.place import Place
from towline_runner.sessions.records import AgentRecord
from towline_runner.sessions.session import BUSY
from towline_runner.sessions.sides import Sides
from towline_runner.workshop.shop import Workshop


class Attempt:
    def __init__(
        self,
        shop: Workshop,
        record: AttemptRecord,
        session: AgentRecord,
        find: Callable[[str], Attempt],
    ) -> None:
        self._find = find
        self.shop = shop
        self.record = record
        self.session = AgentSession(shop, session, self._on_agents_rest)
        self.sides = Sides(shop, record.id, self.on_rest)
        self.errands = Errands(shop, self.session)
        self.place = Place(shop, record.id, record.start.ticket, self.sides)
        self.runs = Runs(self.place)
        playbook = record.start.playbook
        self.play = Play(self.place, playbook, self.session) if playbook else None
        self.preparation = Preparation(self.place, self.session, self.runs, self.play)
        self.checkpoints = Checkpoints(shop, record, session)
        self.session.before_input = self._before_input
        self.onlookers = Onlookers(shop, session.id, self._report_changes_if_new)
        self.session.after_step = self.onlookers.note_step
        self.regeneration = Regeneration(self.place)
        self._readings = Readings(shop, self.checkpoints, self.regeneration)
        self.patience = Patience()
        self.commands = asyncio.Lock()
        """Held while a numbered command is carried out, so that they run in order."""
        self.in_worktree = asyncio.Lock()
        """Held while git reads or changes the worktree."""
        name = f"{record.start.ticket}-{record.id[-6:]}"
        self._beginning = Beginning(shop, name, record.started_by, record.start, self.session)
        self._begun: asyncio.Task[None] | None = None
        self._shells: asyncio.Task[None] | None = None

    # Its life

    def resume(self) -> None:
        self.session.take_up()
        self.sides.take_up()
        if self.record.shells_opened < len(self.record.start.shells):
            opening = open_first_shells(self.place, self.record, self.session, self.save)
            self._shells = self.shop.tasks.create_task(opening)
        if self.record.worktree is None:
            self._begun = self.shop.tasks.create_task(self._begin())
        else:
            self.onlookers.note_interest()  # The runner before this one may have been asked.
            self.preparation.take_up(self.worktree)
            self.runs.take_up(self.worktree)
            self.shop.tasks.create_task(self.checkpoints.catch_up())

    async def _begin(self) -> None:
        ledger = self.shop.ledger
        try:
            if self.record.start.host:
                worktree = await self._beginning.join(self.borrow_worktree)
            else:
                worktree = await self._beginning.make_worktree()
        except Exception as error:
            if not self._beginning.called_off:
                with ledger.transaction():
                    self.end("not_started", failure_of(error))
                    self.session.show("stopped")
            return
        if worktree:
            with ledger.transaction():
                self.adopt(worktree)
                if warm := self._beginning.warm:
                    warm.record.close(self.shop)
                if not self._beginning.called_off:
                    self.preparation.begin(worktree, warm.done if warm else None)

    async def wake(self) -> None:
        """Before whatever sets the agent going."""
        # Not in the middle of its host's merge, update or rewind.
        async with host.commands if (host := self.host) else nullcontext():
            if self.record.worktree or self.record.ended:
                self.preparation.retry(await self.usable_worktree())
                if self.session.record.turns and self.session.status not in (*BUSY, "suspended"):
                    await self.checkpoints.note_edits()
            await self.session.thaw()

    async def _before_input(self) -> None:
        await self.checkpoints.catch_up()
        if self.record.worktree:
            await arm_gates(self.shop, self.record.start.ticket, self.record.worktree)

    async def halt(self) -> None:
        self.errands.call_off()
        if self._begun and not self._begun.done():
            self._beginning.call_off()
            await self._begun
        await self.preparation.halt()
        await asyncio.gather(self.session.stop(), self.runs.stop_all(detached_too=False))

    def call_off_shells(self) -> None:
        if self._shells:
            self._shells.cancel()

    def end(
        self, outcome: reports.Outcome, failure: Failure | None = None, *, removed: bool = False
    ) -> None:
        self.call_off_shells()
        for other in self.company:
            other._end_with_host(outcome, self.record.merged_as)
        self.record.ended = True
        self.session.release()
        self.shop.trust.withdraw(self.record.id)
        revoke(self.shop, self.record.id)
        self.save()
        self.shop.work_changed.set()
        if removed:
            self.report(reports.WorktreeRemoved())
        self.report(
            reports.AttemptEnded(outcome=outcome, commit=self.record.merged_as, failure=failure)
        )

    def save(self) -> None:
        self.shop.ledger.save(self.record.id, self.record, live=not self.record.ended)

    def report(self, fact: reports.Fact) -> None:
        self.shop.ledger.report(self.record.id, fact)

    # Sharing a worktree

    @property
    def host(self) -> Attempt | None:
        return self._find(self.record.start.host) if self.record.start.host else None

    @property
    def company(self) -> list[Attempt]:
        """Those that have joined it. One that has ended with it may still have a shell open."""
        return [self._find(one) for one in self.record.joined]

    def borrow_worktree(self) -> Worktree | None:
        """Its host's, unless that is being made, set up or changed."""
        host = self._find(self.record.start.host or "")
        if host.record.ended:
            raise Refusal("attempt_ended", f"{host.record.start.ticket} has ended.")
        if host.commands.locked():
            return None
        if self.record.id not in host.record.joined:
            host.record.joined.append(self.record.id)
            host.save()
        if host.preparation.is_undone:
            host.preparation.retry(host.worktree)
        if not host.preparation.is_ready:
            return None
        return replace(host.worktree, name=self._beginning.name, lender=host.record.start.ticket)

    def _end_with_host(self, outcome: reports.Outcome, commit: str | None) -> None:
        """One that still waits for the worktree finds out by itself, and says why it ends."""
        if self.record.worktree and not self.record.ended:
            self.record.merged_as = commit
            self.end(outcome, removed=True)
        elif self._beginning.called_off and not self.record.ended:
            self.end("abandoned")

    def leave_host(self) -> None:
        if (host := self.host) and self.record.id in host.record.joined:
            host.record.joined.remove(self.record.id)
            host.save()

    # Its worktree

    @property
    def worktree(self) -> Worktree:
        if self.record.worktree is None:
            raise Refusal("no_worktree", "The attempt has no worktree yet.")
        return self.record.worktree

    @property
    def shelf(self) -> Shelf:
        return Shelf(self.worktree, self.shop.home.shelves / self.record.id)

    def adopt(self, worktree: Worktree) -> None:
        record = self.record
        if record.ended:
            record.merged_elsewhere = None
        record.worktree, record.merged_as, record.ended = worktree, None, False
        self.save()
        if self.preparation.is_ready:
            self.session.use_worktree(worktree)
        self.report_worktree()

    def report_worktree(self) -> None:
        path, branch, base = str(self.worktree.path), self.worktree.branch, self.worktree.base
        self.report(reports.WorktreeReady(path=path, branch=branch, base=base))

    async def usable_worktree(self) -> Worktree:
        if self.record.ended:
            raise Refusal("attempt_ended", "The attempt has ended.")
        self.shop.grants().check_repository(self.worktree.repository)
        open_repository(self.worktree.repository)
        if not worktree_exists(self.worktree):
            self.report(reports.WorktreeMissing())
            await self.session.stop()
            key = self.worktree.lender or self.record.start.ticket
            raise Refusal(
                "worktree_missing",
                f"The worktree {self.worktree.path} is gone. `towline restore "
                f"{key}` recreates it from its branch.",
            )
        await arm_gates(self.shop, self.record.start.ticket, self.worktree)
        return self.worktree

    @property
    def is_busy(self) -> bool:
        is_own = self.session.status in (*BUSY, "suspended") or self.preparation.is_under_way
        return is_own or bool(self._others_at_work())

    def _others_at_work(self) -> list[str]:
        """One that is queued will begin by itself."""
        going = (other for other in self.company if not other.record.ended)
        busy = ("queued", "suspended", *BUSY)
        return [other.record.start.ticket for other in going if other.session.status in busy]

    def require_others_at_rest(self) -> None:
        if others := ", ".join(self._others_at_work()):
            message = f"{others} is working in this worktree too. Wait for it, or stop it."
            raise Refusal("agent_working", message)

    async def quiet_worktree(self) -> Worktree:
        """For whatever changes its files or its branch."""
        worktree = await self.usable_worktree()
        self.require_others_at_rest()
        if self.is_busy:
            raise Refusal("agent_working", "The agent is working. Wait for it, or stop it.")
        await self.checkpoints.catch_up()
        return worktree

    # Its changes

    async def read_changes(self) -> reports.ChangesRead:
        async with self._outlined() as outline:
            return await self._readings.read(self.shelf, outline)

    async def read_changes_again(
        self, known: str | None
    ) -> reports.ChangesRead | reports.ChangesStand:
        """`known` names the server's reading."""
        async with self._outlined() as outline:
            if known and known == self._readings.name_of(outline):
                return reports.ChangesStand(name=known)
            return await self._readings.read(self.shelf, outline)

    async def keep_changes_current(self, *, with_ci: bool = False) -> None:
        """So that the card's counts are right, and the diff is there when the runner is not."""
        with unasked("The changes could not be read"):
            outline = await self._readings.outline(self.shelf)
            self.report(read := await self._readings.read(self.shelf, outline))
            if with_ci:
                await self._run_ci(read)

    async def _report_changes_if_new(self) -> None:
        if not self.worktree.is_borrowed:
            async with self._outlined() as outline:
                if self._readings.name_of(outline) is None:
                    self.report(await self._readings.read(self.shelf, outline))

    @asynccontextmanager
    async def _outlined(self) -> AsyncIterator[Outline]:
        async with self.in_worktree:
            await self.usable_worktree()
            yield await self._readings.outline(self.shelf)
            self.runs.refresh(self.worktree)

    async def _run_ci(self, read: reports.ChangesRead) -> None:
        changes, preparation = read.changes, self.preparation
        may_run = preparation.is_ready and not (preparation.is_bare or self.is_busy)
        is_whole = not (changes.unfinished and changes.unfinished.unresolved)
        if may_run and changes.stat.files and is_whole and not self.record.ended:
            await self.runs.follow_head(self.worktree, changes.tree)

    def _on_agents_rest(self) -> None:
        async def look() -> None:
            stopped_at = self.patience.stopped_at
            with unasked("The phase's files were not copied back"):
                if self.play:
                    async with self.in_worktree:
                        await self.play.copy_back(await self.usable_worktree())
            with unasked("The generated files were not made again"):
                if unfinished_kind(Git(self.worktree.path)) and not self.preparation.is_bare:
                    async with self.commands:
                        waiter = Waiter(self.shop.ledger, self.patience)
                        await self.regeneration.catch_up(await self.quiet_worktree(), waiter)
            with unasked("The changes could not be read"):
                self.report(read := await self.read_changes())
                if stopped_at == self.patience.stopped_at:
                    await self._run_ci(read)

        if host := self.host:
            host._on_agents_rest()
        elif self.session.status in ("idle", "exited"):
            self.shop.tasks.create_task(look())
        else:
            self.on_rest()

    def on_rest(self) -> None:
        async def look() -> None:
            with unasked("The changes could not be read"):
                owner = self.host or self
                owner.report(await owner.read_changes())

        self.shop.tasks.create_task(look())

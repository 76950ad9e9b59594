"""Makes a worktree ready for its agent: submodules, trust, copied files and setup.

The agent's session is without a worktree meanwhile, so its messages wait. Each step can be cut
short and run again.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from towline.protocol.base import Model
from towline.protocol.reports import SessionStatus
from towline.protocol.runs import PreparationFailed
from towline_runner.failures import failure_of
from towline_runner.git.filling import fill_submodules
from towline_runner.git.lfs import may_use_lfs
from towline_runner.git.worktree import Worktree
from towline_runner.ledger.ledger import LedgerError
from towline_runner.playbooks.play import Play
from towline_runner.preparation import steps
from towline_runner.project.file import ProjectFile
from towline_runner.project.reading import LOCAL_FILE, PROJECT_FILE, project_of
from towline_runner.runs.runs import Runs
from towline_runner.sessions.agent import AgentSession
from towline_runner.sessions.place import Place
from towline_runner.trust.claims import Claim
from towline_runner.trust.desk import WAITING_FOR_TRUST
from towline_runner.workshop.slots import WAITING_FOR_A_SLOT

Step = Literal["reading", "submodules", "files", "setup", "playbook"]


class PreparationRecord(Model):
    state: Literal["due", "halted", "ready", "undone"] = "halted"
    agent_begun: bool = False
    status_before: tuple[SessionStatus, str] = ("stopped", "")
    """What a restored session shows again afterwards."""
    step: Step | None = None
    skipped: list[Step] = []
    done_ahead: steps.DoneAhead = steps.DoneAhead()
    setup_session: str = ""
    setup_launched: bool = False


class Preparation:
    def __init__(self, place: Place, session: AgentSession, runs: Runs, play: Play | None) -> None:
        self._place = place
        self._shop = place.shop
        self._session = session
        self._runs = runs
        self._play = play
        kept = place.shop.ledger.load(PreparationRecord, place.attempt)
        self._record = kept or PreparationRecord()
        self._task: asyncio.Task[None] | None = None

    @property
    def is_ready(self) -> bool:
        return self._record.state == "ready"

    @property
    def is_under_way(self) -> bool:
        return self._record.state == "due"

    @property
    def is_bare(self) -> bool:
        """Copied files hold secrets, and scripts would run what a stranger may have written."""
        return self._session.record.start.outfit.locked_down

    def begin(self, worktree: Worktree, done_ahead: steps.DoneAhead | None = None) -> None:
        """For a worktree that was just made or restored."""
        record, state = self._record, self._session.record.state
        if self.is_ready or self.is_undone:
            record.status_before = state.status, state.detail
        record.skipped, record.done_ahead = [], done_ahead or steps.DoneAhead()
        if self.is_bare or worktree.is_borrowed or (_needs_nothing(worktree) and not self._play):
            self._finish(worktree)
        else:
            self._start(worktree, has_slot=True)

    @property
    def is_undone(self) -> bool:
        return self._record.state == "undone"

    def undo(self, worktree: Worktree) -> None:
        """What setup made is about to be deleted, so it runs again before the next use."""
        if self.is_ready and not (self.is_bare or _needs_nothing(worktree)):
            self._save(state="undone", skipped=[*self._record.skipped, "submodules"])

    def retry(self, worktree: Worktree, *, skip: bool = False) -> None:
        record = self._record
        if self.is_undone:
            record.status_before = self._session.status, self._session.record.state.detail
        if record.state in ("halted", "undone"):
            record.skipped += [record.step] if skip and record.step else []
            self._start(worktree, has_slot=record.agent_begun)

    def take_up(self, worktree: Worktree) -> None:
        if self.is_under_way:
            self._shop.slots.hold(self._session.record.id)
            self._task = self._shop.tasks.create_task(self._carry(worktree, has_slot=True))

    async def ended(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    async def halt(self) -> None:
        if self._task and not self._task.done():
            self._shop.slots.leave_queue(self._session.record.id)
            self._task.cancel()
            await asyncio.wait([self._task])
        if self.is_under_way:
            await self._place.sides.stop(self._record.setup_session)
            with self._shop.ledger.transaction():
                self._save(state="halted", step=None)
                self._session.show("stopped", "It was stopped before its worktree was set up")

    def _start(self, worktree: Worktree, *, has_slot: bool) -> None:
        with self._shop.ledger.transaction():
            self._save(state="due", setup_launched=False)
            self._session.use_worktree(None)
            self._session.show("starting")
        self._task = self._shop.tasks.create_task(self._carry(worktree, has_slot=has_slot))

    async def _carry(self, worktree: Worktree, *, has_slot: bool) -> None:
        try:
            await self._prepare(worktree, has_slot=has_slot)
            if self._play and "playbook" not in self._record.skipped:
                self._record.step = "playbook"
                await self._play.furnish(worktree)
            self._finish(worktree)
        except LedgerError:
            raise
        except Exception as error:
            failure = failure_of(error)
            if failure.code != "submodule_missing":
                failure.code = "setup_failed"
            with self._shop.ledger.transaction():
                self._save(state="halted")
                self._shop.ledger.report(self._place.attempt, PreparationFailed(failure=failure))
                self._session.show("failed", failure.message.partition("\n")[0])

    async def _prepare(self, worktree: Worktree, *, has_slot: bool) -> None:
        place, session = self._place, self._session
        if await self._follow_earlier_setup():
            return
        project, play = ProjectFile(), None
        if "reading" not in self._record.skipped:
            self._record.step = "reading"
            project, play = await self._trusted_project(worktree), self._play
            self._runs.refresh(worktree)
        project = self._record.done_ahead.rest_of(project)
        if not has_slot or session.status == "queued":
            waiting = WAITING_FOR_A_SLOT
            await self._shop.slots.take(session.record.id, lambda: session.show("queued", waiting))

        async def do(step: Step, doing: str, work: Callable[[], Awaitable[None]]) -> None:
            if step not in self._record.skipped:
                self._record.step = step
                session.show("starting", doing)
                await work()

        if project.submodules and (worktree.path / ".gitmodules").exists():
            filling = partial(steps.in_thread, lambda _: fill_submodules(worktree))
            await do("submodules", "Filling submodules", filling)
        if files := [*project.files, *(play.files(worktree) if play else [])]:
            await do("files", "Copying files", lambda: steps.copy(place, worktree, files))
        if play:
            await play.note_copies(worktree)
        await steps.look_for_pointers(place, worktree)
        scripts = [project.setup, *(await play.scripts(worktree) if play else [])]
        if any(scripts):
            await do("setup", "Running setup", lambda: self._set_up(worktree, *scripts))

    async def _trusted_project(self, worktree: Worktree) -> ProjectFile:
        def read() -> tuple[ProjectFile, list[Claim]]:
            project = project_of(worktree) or ProjectFile()
            of_playbook = self._play.claims(worktree.repository) if self._play else []
            return project, [*project.worktree_claims(worktree.repository), *of_playbook]

        def give_up_slot() -> None:
            self._session.show("queued", WAITING_FOR_TRUST)
            self._shop.slots.release(self._session.record.id)

        title = f"Trust the setup of {worktree.repository.name}?"
        project = await self._shop.trust.wait(title, self._place.attempt, read, give_up_slot)
        if self._session.status == "queued":
            self._shop.slots.release(self._session.record.id)
        return project

    async def _set_up(self, worktree: Worktree, *scripts: str) -> None:
        sides, line = self._place.sides, await steps.line_of(self._place, worktree, *scripts)
        await sides.stop(self._record.setup_session)  # What an earlier try left running.
        with self._shop.ledger.transaction():
            program = sides.open_run("Setup", worktree, self._record.setup_session)
            program.launch(line)
            self._save(setup_session=program.record.id, setup_launched=True)
        if await program.ended() != 0:
            raise await steps.setup_failure(self._place, program)

    async def _follow_earlier_setup(self) -> bool:
        """After a restart. False if there was none, or it went with the machine."""
        program = self._place.sides.find(self._record.setup_session)
        if not (program and self._record.setup_launched):
            return False
        if (code := await program.ended()) is None and program.status != "stopped":
            return False
        if code != 0:
            raise await steps.setup_failure(self._place, program)
        return True

    def _finish(self, worktree: Worktree) -> None:
        session, was_begun = self._session, self._record.agent_begun
        with self._shop.ledger.transaction():
            had_waited = not self.is_ready
            self._save(state="ready", agent_begun=True, step=None, done_ahead=steps.DoneAhead())
            if self._play:
                self._play.open_phase(worktree)
            session.use_worktree(worktree)
            if not was_begun:
                session.show("starting")
                session.begin()
            elif had_waited:
                session.show(*self._record.status_before)
                session.go_on()
            if pause := session.record.pause:  # As by a budget, while this was under way.
                session.show("paused", pause.reason)

    def _save(self, **changes: object) -> None:
        self._record = self._record.model_copy(update=changes)
        self._shop.ledger.save(self._place.attempt, self._record)


def _needs_nothing(worktree: Worktree) -> bool:
    """A few looks at the disk, so that a plain repository's start takes no longer."""
    repository, path = worktree.repository, worktree.path
    files = (repository / PROJECT_FILE, repository / LOCAL_FILE, path / PROJECT_FILE)
    signs = (*files, path / ".gitmodules")
    return not (any(map(os.path.lexists, signs)) or may_use_lfs(repository, path))

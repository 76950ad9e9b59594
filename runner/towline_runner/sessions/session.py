"""A session's life. Each step is first written to the ledger, and then made true of the process.

The keeper ignores a repeated spawn or write, so the second half can always run again.
"""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from towline.protocol import reports
from towline.protocol.reports import SessionStatus
from towline_runner.agents.briefing import environment
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.git.worktree import Worktree
from towline_runner.keeper.files import Exit, LaunchFiles
from towline_runner.keeper.processes import end_processes
from towline_runner.ledger.ledger import LedgerError
from towline_runner.secrets.cutting import clean
from towline_runner.sessions.records import Launch, SessionRecord, Write
from towline_runner.workshop.shop import Workshop

BUSY: tuple[SessionStatus, ...] = ("starting", "working", "needs_you")

_DETAIL_CHARACTERS = 1000
_RELEASE_SECONDS = 5


@dataclass(frozen=True)
class CommandLine:
    argv: list[str]
    variables: dict[str, str | None] = field(default_factory=dict)
    """Added to the runner's own environment; None takes one out."""
    terminal: bool = True
    cwd: Path | None = None
    """By default, the worktree."""


class Session[RecordT: SessionRecord](ABC):
    def __init__(self, shop: Workshop, record: RecordT, on_rest: Callable[[], None]) -> None:
        self._shop = shop
        self.record = record
        self._on_rest = on_rest
        """Called when it has stopped changing the worktree."""
        self._reported = record.state.model_copy(deep=True)
        self._folder = shop.home.sessions / record.id
        self._advancing = asyncio.Lock()
        self._poked = False
        self.before_input: Callable[[], Awaitable[None]] | None = None
        """Awaited before its program is launched or written to."""

    @property
    def status(self) -> SessionStatus:
        return self.record.state.status

    def take_up(self) -> None:
        """Go on with a session that an earlier runner left."""
        if self.record.launch:
            self._listen(self.record.launch)
            self._poke()

    def show(self, status: SessionStatus, detail: str = "") -> None:
        if (status, detail) != (self.status, self.record.state.detail):
            with self.saving():
                self._set_status(status, detail)

    async def stop(self) -> None:
        """Returns once every process of the session is dead."""
        async with self._advancing:
            if self.record.launch is None:
                await asyncio.to_thread(end_processes, self._folder)
            # Its last words can open another launch.
            while launch := self.record.launch:
                await self._end(launch)
            if self.status in ("queued", *BUSY):
                self.show("stopped")

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Commit the record together with what was reported, and its state if that changed."""
        record = self.record
        with self._shop.ledger.transaction():
            yield
            self._shop.ledger.save(record.id, record)
            if record.state != (before := self._reported):
                self._reported = record.state.model_copy(deep=True)
                changed = reports.SessionChanged(session=record.id, state=record.state)
                self._report(changed, routine=self.status == before.status == "working")
        self._after_saving(before.status)

    @abstractmethod
    async def _command_line(self, launch: Launch) -> CommandLine: ...

    @abstractmethod
    def _on_close(self, launch: Launch, outcome: Exit | None, *, stopped: bool) -> None:
        """The process is gone. Without an outcome, it went with the keeper or the machine."""

    @abstractmethod
    def _on_fault(self, launch: Launch, reason: str) -> None:
        """The launch could not be made or followed, and is over."""

    @abstractmethod
    def _after_saving(self, before: SessionStatus) -> None: ...

    async def _absorb(self, launch: Launch) -> None:
        """Move what the program has said into the spool."""

    def _on_spawn(self, launch: Launch) -> None:
        self._set_status("working")

    def _listen(self, launch: Launch) -> None:
        self._shop.keeper.listen(self._files(launch), self._poke)

    def _poke(self) -> None:
        if not self._poked:
            self._poked = True
            self._shop.tasks.create_task(self._advance())

    async def _advance(self) -> None:
        async with self._advancing:
            self._poked = False
            await self._shop.keeper.knows.wait()
            if (launch := self.record.launch) is None:
                return
            try:
                await self._step(launch)
            except LedgerError:
                raise
            except Exception as error:
                with suppress(Refusal):
                    await asyncio.to_thread(end_processes, self._folder, is_a_stop=False)
                with self.saving():
                    self._release(launch)
                    self._on_fault(launch, failure_of(error).message)

    async def _step(self, launch: Launch) -> None:
        keeper, files = self._shop.keeper, self._files(launch)
        if launch.dismissed:
            await self._end(launch)
            return
        if not launch.started:
            await self._spawn(launch)
        # Read in this order, a process that is not held has all its output on disk.
        running, waits = keeper.holds(files), keeper.waits(files)
        await self._absorb(launch)
        if waits:  # A flood goes no faster than the API takes it, or a Stop would queue behind it.
            self._shop.tasks.create_task(keeper.go_on(files, self._shop.ledger.keeps_up))
        if running:
            if launch.unsent and self.before_input:
                await self.before_input()
            while launch.unsent and await keeper.write(files, **dict(launch.unsent[0])):
                with self.saving():
                    launch.unsent.pop(0)
            return
        stopped = files.stop_requested.exists()
        if (outcome := files.exit()) is None:
            # The keeper died. A program that outlived it would work on unseen.
            await asyncio.to_thread(end_processes, self._folder, is_a_stop=False)
        self._close(launch, outcome, stopped=stopped)

    async def _spawn(self, launch: Launch) -> None:
        files = self._files(launch)
        if files.started() is None:
            if self.before_input:
                await self.before_input()
            line = await self._command_line(launch)
            cwd = line.cwd or self._worktree.path
            await self._shop.keeper.spawn(
                files,
                line.argv,
                environment(self.record.id, cwd, line.variables, terminal=line.terminal),
                cwd,
                terminal=line.terminal,
            )
        with self.saving():
            launch.started = self.record.state.has_run = True
            self._on_spawn(launch)

    async def _end(self, launch: Launch) -> None:
        await asyncio.to_thread(end_processes, self._folder)
        with suppress(TimeoutError):
            async with asyncio.timeout(_RELEASE_SECONDS):
                while self._shop.keeper.holds(self._files(launch)):  # noqa: ASYNC110
                    await asyncio.sleep(0.005)
        await self._absorb(launch)
        self._close(launch, self._files(launch).exit(), stopped=True)

    def _open(self) -> Launch:
        record = self.record
        record.launches += 1
        record.launch = Launch(number=record.launches)
        record.state.exit_code = None
        self._files(record.launch).folder.mkdir(parents=True, exist_ok=True)
        self._listen(record.launch)
        self._set_status("working" if record.state.has_run else "starting")
        self._poke()
        return record.launch

    def _close(self, launch: Launch, outcome: Exit | None, *, stopped: bool) -> None:
        with self.saving():
            self._release(launch)
            self.record.state.exit_code = outcome.code if outcome else None
            self._on_close(launch, outcome, stopped=stopped)

    def _release(self, launch: Launch) -> None:
        self._shop.keeper.forget(self._files(launch))
        self.record.launch = None

    def _write(self, launch: Launch, data: str) -> None:
        launch.unsent.append(Write(key=secrets.token_hex(8), data=data))
        self._poke()

    def _set_status(self, status: SessionStatus, detail: str = "") -> None:
        self.record.state.status = status
        self.record.state.detail = clean(detail, _DETAIL_CHARACTERS)

    def _report(self, fact: reports.Fact, *, routine: bool = False) -> None:
        can_wait = routine and not self._shop.drafts.is_watched(self.record.id)
        self._shop.ledger.report(self.record.attempt, fact, can_wait=can_wait)

    @property
    def _worktree(self) -> Worktree:
        if self.record.worktree is None:
            raise Refusal("no_worktree", "The attempt has no worktree yet.")
        return self.record.worktree

    def _files(self, launch: Launch) -> LaunchFiles:
        return LaunchFiles(self._folder / str(launch.number))

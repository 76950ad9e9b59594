"""The sessions that run in an attempt's worktree beside its agent."""

import asyncio
import secrets
from collections.abc import Callable

from towline.protocol import reports
from towline.protocol.base import Model
from towline.protocol.reports import MAX_SIDES, Purpose, SessionState
from towline_runner.errors import Refusal
from towline_runner.git.worktree import Worktree
from towline_runner.secrets.cutting import one_line
from towline_runner.sessions.program import Program
from towline_runner.sessions.records import SessionRecord
from towline_runner.workshop.shop import Workshop


class SidesRecord(Model):
    sessions: list[str] = []


class Sides:
    def __init__(self, shop: Workshop, attempt: str, on_rest: Callable[[], None]) -> None:
        self._shop = shop
        self._attempt = attempt
        self._on_rest = on_rest
        kept = (shop.ledger.load(SidesRecord, attempt) or SidesRecord()).sessions
        records = filter(None, (shop.ledger.load(SessionRecord, session) for session in kept))
        self._programs = {record.id: Program(shop, record, on_rest) for record in records}

    def take_up(self) -> None:
        for program in self._programs.values():
            program.take_up()

    def find(self, session: str) -> Program | None:
        return self._programs.get(session)

    def open(self, session: str, purpose: Purpose, title: str, worktree: Worktree) -> Program:
        """A session that is yet to be launched. Opening one again gives it as it is."""
        if program := self.find(session):
            return program
        if len(self._programs) >= MAX_SIDES:
            message = f"An attempt may have {MAX_SIDES} shells and runs open. Close one first."
            raise Refusal("too_many_sessions", message)
        record = SessionRecord(
            id=session,
            attempt=self._attempt,
            state=SessionState(mode="terminal"),
            worktree=worktree,
        )
        program = self._programs[session] = Program(self._shop, record, self._on_rest)
        with program.saving():
            self._save(reports.SideOpened(session=session, purpose=purpose, title=one_line(title)))
        return program

    def open_run(self, title: str, worktree: Worktree, earlier: str | None = None) -> Program:
        """The earlier session if that is still open, so that it keeps its tab."""
        return self.find(earlier or "") or self.open(secrets.token_hex(8), "run", title, worktree)

    async def stop(self, session: str) -> None:
        if program := self.find(session):
            await program.stop()

    async def close(self, session: str) -> None:
        await self.stop(session)
        if self._programs.pop(session, None):
            with self._shop.ledger.transaction():
                self._save(reports.SideClosed(session=session))

    async def close_all(self) -> None:
        await asyncio.gather(*(self.close(session) for session in list(self._programs)))

    def _save(self, fact: reports.Fact) -> None:
        self._shop.ledger.save(self._attempt, SidesRecord(sessions=list(self._programs)))
        self._shop.ledger.report(self._attempt, fact)

"""A program in a terminal that is no agent: a shell, a dev server, a test."""

import asyncio
from collections.abc import Callable

from towline.protocol.reports import SessionStatus
from towline_runner.errors import Refusal
from towline_runner.keeper.files import Exit
from towline_runner.keeper.processes import describe_exit
from towline_runner.sessions.records import Launch, SessionRecord
from towline_runner.sessions.session import CommandLine, Session
from towline_runner.workshop.shop import Workshop


class Program(Session[SessionRecord]):
    def __init__(self, shop: Workshop, record: SessionRecord, on_rest: Callable[[], None]) -> None:
        super().__init__(shop, record, on_rest)
        self._line: CommandLine | None = None
        self._saved = asyncio.Event()

    def launch(self, line: CommandLine) -> None:
        """The command line is kept off the disk, since its variables may hold secrets."""
        if self.record.launch:
            raise Refusal("already_running", "It is running already.")
        self._line = line
        with self.saving():
            self._open()

    async def ended(self) -> int | None:
        """Its exit code; None if it never started, or went with the machine."""
        while self.record.launch:
            self._saved.clear()
            await self._saved.wait()
        return self.record.state.exit_code

    async def _command_line(self, launch: Launch) -> CommandLine:
        line, self._line = self._line, None
        if line is None:
            raise Refusal("launch_failed", "The runner restarted before this could start.")
        return line

    def _on_close(self, launch: Launch, outcome: Exit | None, *, stopped: bool) -> None:
        if stopped:
            self._set_status("stopped")
        elif outcome is None:
            self._set_status("interrupted", "It was cut off, as by a restart.")
        elif outcome.code:
            self._set_status("failed", f"It {describe_exit(outcome.code)}.")
        else:
            self._set_status("exited")

    def _on_fault(self, launch: Launch, reason: str) -> None:
        self._set_status("failed", reason)

    def _after_saving(self, before: SessionStatus) -> None:
        self._saved.set()
        if before == "working" and self.status != before:
            self._on_rest()

"""What follows when an agent's process has gone, in mid-turn or not."""

import sys

from towline_runner.agents.drivers.driver import Conversation
from towline_runner.agents.drivers.script import Script
from towline_runner.agents.events import Said, TurnEnded
from towline_runner.agents.record import Message
from towline_runner.keeper.files import Exit
from towline_runner.keeper.processes import describe_exit
from towline_runner.sessions.records import Launch
from towline_runner.sessions.requests import close_requests
from towline_runner.sessions.session import BUSY
from towline_runner.sessions.turns import Turns

_ERROR_BYTES = 2000


class Closing(Turns):
    def _on_fault(self, launch: Launch, reason: str) -> None:
        self._drop_driver(launch)
        self._fail(reason)

    def _on_close(self, launch: Launch, outcome: Exit | None, *, stopped: bool) -> None:
        record, unread = self.record, self._unread(launch, outcome)
        if launch.dismissed:
            self._drop_driver(launch)
            if self.status in BUSY:
                self._start_afresh()
        elif stopped or outcome is None:
            if not isinstance(record.driver, Script) and record.resumable:
                self._settle_debts()
            self._drop_driver(launch)
            record.before_suspension = None
            self._show_cut_off(launch, stopped=stopped)
            return
        else:
            ended = self._last_turn(launch, outcome)
            self._drop_driver(launch)
            if ended:
                self._end_turn(ended)
            elif self.status == "idle" and record.state.mode == "terminal":
                self._set_status("exited")
            if unread and not (record.launch or record.pause):
                record.owed = record.owed or unread
                self._start_afresh()
        self._hand_over()

    def _unread(self, launch: Launch, outcome: Exit | None) -> list[Message]:
        if not isinstance(driver := self.record.driver, Script):
            return []
        typed = "".join((outcome.unread if outcome else "", *(one.data for one in launch.unsent)))
        return driver.unread(self.record.owed, typed)

    def _show_cut_off(self, launch: Launch, *, stopped: bool) -> None:
        if stopped:
            self._drop_waiting()
        if self.status not in (*BUSY, "suspended"):
            return
        self.record.count_turn()
        if stopped:
            self._add(Said("notice", "Stopped."))
            self._set_status("stopped")
        else:
            doubt = " Your last message may not have reached it." if launch.unsent else ""
            reason = f"The agent was cut off in mid-turn, as by a restart.{doubt}"
            self._add(Said("error", reason))
            self._set_status("interrupted", reason)

    def _drop_waiting(self) -> None:
        """A plain program finds them in its next prompt file."""
        while self.record.waiting and isinstance(self.record.driver, Script):
            self._owe(self.record.waiting[0])
        while self.record.waiting:
            self._add(Said("notice", f"Not sent: {self.record.waiting.pop(0).text}"))

    def _release(self, launch: Launch) -> None:
        super()._release(launch)
        self._shop.drafts.forget(self.record.id)
        self._shop.lines.hang_up(self.record.id)
        close_requests(self.record)
        self.record.rests_at = None
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _last_turn(self, launch: Launch, outcome: Exit) -> TurnEnded | None:
        """How the process's exit ends its turn, if it was in one."""
        driver, files = self.record.driver, self._files(launch)
        if driver and not isinstance(driver, Conversation):
            return driver.exited(outcome, self._sight)
        if cut_short := files.read(launch.offset).decode(errors="replace").strip():
            self._add(Said("raw", cut_short))
        if self.status not in BUSY:
            return None
        if driver and not driver.in_turn:
            return TurnEnded("completed")
        errors = self._shop.redactor.data(files.errors.read_bytes())
        said = errors[-_ERROR_BYTES:].decode(errors="replace").strip()
        return TurnEnded(
            "failed", f"The agent {describe_exit(outcome.code)} in mid-turn. {said}".strip()
        )

    def _drop_driver(self, launch: Launch) -> None:
        if isinstance(self.record.driver, Conversation):
            self._files(launch).trim(before=sys.maxsize)
        self.record.driver = None

"""Keeps a session going while nobody is there: denies what goes unanswered, and stays awake."""

import time

from towline.protocol.reports import SessionStatus
from towline_runner.agents.drivers.driver import Answer, Conversation
from towline_runner.agents.events import Asked, Said
from towline_runner.sessions.closing import Closing
from towline_runner.sessions.records import OpenRequest
from towline_runner.sessions.requests import close_request

_AWAITED_RESET_SECONDS = 6 * 3600
_NOBODY_THERE = (
    "Nobody is here to allow this. Go on without it: you need not commit, and the tool run_tests "
    "runs the project's tests. If you cannot do without it, say so with ask_user."
)


class Unattended(Closing):
    def take_up(self) -> None:
        self._keep_awake()
        super().take_up()

    def _ask(self, asked: Asked) -> None:
        super()._ask(asked)
        if self.record.deny_after == 0 and self._deniable():
            self._deny()

    def _mind_the_time(self) -> None:
        if deniable := self._deniable():
            left = deniable[0].asked_at + (self.record.deny_after or 0) - time.time()
            if left > 0:
                self._look_again(left)
            else:
                with self.saving():
                    self._deny()
        super()._mind_the_time()

    def _deniable(self) -> list[OpenRequest]:
        """In an agent's own interface, a denial would end its turn as a person's interrupt does."""
        record = self.record
        if record.deny_after is None or not isinstance(record.driver, Conversation):
            return []
        return [record.open_requests[r.id] for r in record.state.requests if r.kind == "permission"]

    def _deny(self) -> None:
        record = self.record
        record.deny_after = 0  # Nobody is there, so later requests need not wait.
        for one in self._deniable():
            if record.driver and (request := close_request(record, one.asked_as)):
                self._add(Said("notice", f"Denied, as nobody answered: {request.title}"))
                self._apply(record.driver.answer(one.asked_as, Answer(False, _NOBODY_THERE)))
        self._heard_at = time.monotonic()
        self._show_requests()

    def _after_saving(self, before: SessionStatus) -> None:
        self._keep_awake()
        super()._after_saving(before)

    def _keep_awake(self) -> None:
        """A person may be away for days. A usage limit that ends tonight is worth waiting for."""
        resumes_at = self.record.state.resumes_at
        is_working = (
            self.status in ("starting", "working")
            or (self.status == "needs_you" and bool(self._deniable()))
            or (resumes_at is not None and resumes_at < time.time() + _AWAITED_RESET_SECONDS)
        )
        self._shop.awake.mind(self.record.id, is_working=is_working)

"""Says anew how attempts stand, to a server that has gone back to a backup or an export.

Reports tell only of changes, and those that the server had taken since have left the spool.
"""

import time
from collections.abc import Callable

from towline.protocol import reports
from towline.protocol.base import Failure, Model
from towline.protocol.commands import Command, Restore, Start
from towline_runner.attempts.attempt import Attempt
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.git.worktree import worktree_exists
from towline_runner.ledger.ledger import Ledger

_ANSWER_EVERY_SECONDS = 10 * 60
_DONE_BEFORE = Failure(
    code="done_before",
    message="This order came back with an import or a backup, and was not done a second time.",
)


class Doubt(Model):
    """What the server believes of an attempt. A restore leaves it live in the ledger."""

    attempt: str
    has_worktree: bool
    sides: list[str]


class Repeats:
    """Answers again the commands that the server has had an answer to, and yet goes on listing."""

    def __init__(self, ledger: Ledger, find: Callable[[str], Attempt]) -> None:
        self._ledger, self._find = ledger, find
        self._due: dict[str, float] = {}

    def meet(self, command: Command) -> None:
        if not self._ledger.has_told_of(command):
            return
        now = time.monotonic()
        if command.id not in self._due:  # This listing may be older than the answer.
            recent = {id: at for id, at in self._due.items() if at > now - _ANSWER_EVERY_SECONDS}
            self._due = recent | {command.id: now}
        elif now >= self._due[command.id]:
            self._due[command.id] = now + _ANSWER_EVERY_SECONDS
            self._answer(command)

    def _answer(self, command: Command) -> None:
        self._ledger.finish(command, _DONE_BEFORE)
        if command.attempt and command.number:
            has_worktree = not isinstance(command.order, Start | Restore)
            doubt = Doubt(attempt=command.attempt, has_worktree=has_worktree, sides=[])
            self._ledger.save(doubt.attempt, doubt, live=True)
            restate(self._ledger, self._find)


def restate(ledger: Ledger, find: Callable[[str], Attempt]) -> None:
    for doubt in ledger.live(Doubt):
        with ledger.transaction():
            ledger.save(doubt.attempt, doubt)
            try:
                attempt = find(doubt.attempt)
            except Refusal as unknown:
                outcome: reports.Outcome = "abandoned" if doubt.has_worktree else "not_started"
                ended = reports.AttemptEnded(outcome=outcome, failure=failure_of(unknown))
                ledger.report(doubt.attempt, ended)
            else:
                _restate(attempt, doubt)


def _restate(attempt: Attempt, doubt: Doubt) -> None:
    record, worktree = attempt.record, attempt.record.worktree
    if worktree and not doubt.has_worktree:
        attempt.report_worktree()
    for side in doubt.sides:
        if program := attempt.sides.find(side):
            attempt.report(reports.SessionChanged(session=side, state=program.record.state))
        else:
            attempt.report(reports.SideClosed(session=side))
    attempt.session.repeat_state()
    if record.ended:
        if worktree and not worktree_exists(worktree):
            attempt.report(reports.WorktreeRemoved())
        outcome: reports.Outcome = "merged" if record.merged_as else "abandoned"
        attempt.report(reports.AttemptEnded(outcome=outcome, commit=record.merged_as))
    elif worktree:
        attempt.on_rest()

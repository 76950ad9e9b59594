"""Says anew how attempts stand, to a server that has gone back to a backup.

Reports tell only of changes, and those that the server had taken since have left the spool.
"""

from collections.abc import Callable

from towline.protocol import reports
from towline.protocol.base import Model
from towline_runner.attempts.attempt import Attempt
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.git.worktree import worktree_exists
from towline_runner.ledger.ledger import Ledger


class Doubt(Model):
    """What the server believes of an attempt. A restore leaves it live in the ledger."""

    attempt: str
    has_worktree: bool
    sides: list[str]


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
        path = str(worktree.path)
        attempt.report(reports.WorktreeReady(path=path, branch=worktree.branch, base=worktree.base))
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

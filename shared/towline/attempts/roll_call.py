"""Asks a runner that has lost its ledger about each of its attempts, so that none looks alive.

The runner decides, since an attempt whose Start was still waiting is in its new ledger.
"""

from towline.attempts.roster import read_roster
from towline.protocol.commands import Confirm
from towline.protocol.reports import LedgerLost, Report
from towline.runners.mailbox import give_as_owner
from towline.store.tasks import Event
from towline.store.transaction import Transaction

_ATTEMPTS_AT_ONCE = 20


class RollCallDue(Event):
    name = "attempts.roll_call_due"

    runner: str
    after: str | None = None


def record_lost_ledger(tx: Transaction, runner: str, report: Report) -> None:
    if isinstance(report.fact, LedgerLost):
        tx.emit(RollCallDue(runner=runner))


def call_the_roll(tx: Transaction, due: RollCallDue) -> None:
    page = read_roster(tx, due.after, _ATTEMPTS_AT_ONCE)
    for attempt in page.items:
        if attempt.runner == due.runner and attempt.state == "active":
            attempt.commands += 1  # With a number, it comes after any Start.
            tx.put(attempt)
            give_as_owner(tx, attempt.runner, attempt.id, attempt.commands, Confirm())
    if page.next:
        tx.emit(RollCallDue(runner=due.runner, after=page.next))

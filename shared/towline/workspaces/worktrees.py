"""The worktrees on the team's machines: their sizes, and ways to free disk that lose no work."""

from typing import Literal

from towline.accounts.audit import audit
from towline.attempts.orders import offered
from towline.attempts.records import Attempt
from towline.attempts.reports import reported_attempt
from towline.attempts.roster import read_roster
from towline.attempts.steer import abandon_attempt
from towline.attempts.views import AttemptView, describe_attempt_by_key
from towline.errors import WrongState
from towline.protocol.reports import Report
from towline.protocol.worktrees import CleanWorktree, DiskUse, MeasureWorktree, WorktreeMeasured
from towline.runners.access import Access
from towline.runners.jobs import JobView
from towline.runners.mailbox import ask
from towline.store.reader import Reader
from towline.store.records import DAY, Record, Ref
from towline.store.store import Store
from towline.store.transaction import Transaction
from towline.tickets.records import find_tickets
from towline.tickets.work import Action
from towline.views import Page, View

_KEPT_DAYS = 30

WorktreeAction = Literal["measure", "clean", "delete"]


class Size(DiskUse):
    measured_at: float


class Measurement(Record):
    kind = "measurement"

    attempt: str
    size: Size

    @property
    def ref(self) -> Ref[Measurement]:
        return Measurement.at(self.attempt)


class WorktreeView(View):
    title: str
    attempt: AttemptView
    size: Size | None
    """As last measured."""
    actions: list[WorktreeAction]


def list_worktrees(store: Store, after: str | None) -> Page[WorktreeView]:
    reader = store.draft()  # It keeps what it has read, so a few batches serve every row.
    page, access = read_roster(reader, after), Access(reader)
    attempts = [a for a in page.items if a.worktree_state == "present" and not a.borrows]
    tickets = find_tickets(reader, [attempt.ticket for attempt in attempts])
    reader.get_many(ticket.card for ticket in tickets)
    sizes = {m.attempt: m.size for m in reader.get_many(Measurement.at(a.id) for a in attempts)}
    views = [
        WorktreeView(
            title=ticket.title,
            attempt=describe_attempt_by_key(ticket, attempt),
            size=sizes.get(attempt.id),
            actions=_actions(reader, attempt) if access.may_use(attempt.runner) else [],
        )
        for attempt, ticket in zip(attempts, tickets, strict=True)
    ]
    return Page(items=views, next=page.next)


def measure_worktree(tx: Transaction, attempt_id: str) -> JobView:
    attempt = _with_worktree(tx, attempt_id)
    return ask(tx, attempt.runner, attempt.id, MeasureWorktree())


def clean_worktree(tx: Transaction, attempt_id: str) -> JobView:
    attempt = _with_worktree(tx, attempt_id)
    if attempt.joined:
        others = ", ".join(attempt.joined)
        raise WrongState(f"Cannot clean: the worktree is shared with {others}. End that first.")
    if "clean" not in _actions(tx, attempt):
        raise WrongState(f"Cannot clean: {attempt.ticket} is {attempt.status.replace('_', ' ')}.")
    audit(tx, f"Cleaned the worktree of {attempt.ticket}, attempt {attempt.number}")
    return ask(tx, attempt.runner, attempt.id, CleanWorktree())


def delete_worktree(tx: Transaction, attempt_id: str) -> JobView:
    """Abandoning is the one way for a worktree to go, since it saves the work first."""
    attempt = _with_worktree(tx, attempt_id)
    return abandon_attempt(tx, f"{attempt.ticket}@{attempt.number}")


def record_measurement(tx: Transaction, runner: str, report: Report) -> None:
    if isinstance(fact := report.fact, WorktreeMeasured):
        attempt = reported_attempt(tx, runner, report)
        tx.get(Measurement.at(attempt.id))
        size = Size(**dict(fact.use), measured_at=tx.now)
        tx.put(Measurement(attempt=attempt.id, size=size, expires_at=tx.now + _KEPT_DAYS * DAY))


def _actions(reader: Reader, attempt: Attempt) -> list[WorktreeAction]:
    """Its files may be cleaned whenever they may be updated: while its one agent is at rest."""
    offers: dict[WorktreeAction, Action] = {"clean": "update", "delete": "abandon"}
    on_offer = {*offered(reader, attempt)} - ({"update"} if attempt.joined else set())
    return ["measure", *(own for own, like in offers.items() if like in on_offer)]


def _with_worktree(reader: Reader, attempt_id: str) -> Attempt:
    attempt = reader.require(Attempt.at(attempt_id))
    Access(reader).check_use(attempt.runner)
    if attempt.worktree_state != "present" or attempt.borrows:
        raise WrongState(f"{attempt.ticket} has no worktree.", code="no_worktree")
    return attempt

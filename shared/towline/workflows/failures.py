"""Tells of a workflow's failures: one Inbox item at a time for each ticket, however many fail."""

from towline.inbox.items import DISMISS, OPEN_ITEMS, Choice, Request, close_item, open_item
from towline.protocol.base import Failure
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.records import find_ticket
from towline.workflows.runs import KEPT_SECONDS, Run, RunFailed
from towline.workflows.steering import lender_of, runner_of

RETRY = Choice(id="retry_run", label="Try again")
CANCEL = Choice(id="cancel_run", label="Cancel the run")


class Told(Record):
    kind = "workflow_told"

    about: str
    item: str

    @property
    def ref(self) -> Ref[Told]:
        return Told.at(self.about)


def report_failure(
    tx: Transaction, run: Run, node: str, failure: Failure, *, from_outside: bool = False
) -> str:
    facts = {"workflow": run.workflow, "run": run.id, "node": node, "error": failure.message}
    tx.emit(RunFailed(project=run.project, ticket=run.ticket, quotes_outside=from_outside, **facts))
    request = Request(
        topic="workflow",
        title=f"{run.title} failed at {node}",
        detail=failure.message,
        choices=[DISMISS] if run.outcome else [RETRY, CANCEL],
        ticket=run.ticket,
        runner=runner_of(tx, run),
        in_name_of=lender_of(tx, run),
        only_for=run.only_for,
        subject=run.id,
    )
    return tell_once(tx, _about(run), request)


def tell_once(tx: Transaction, about: str, request: Request) -> str:
    if (told := tx.get(Told.at(about))) and tx.get(OPEN_ITEMS[told.item]):
        return told.item
    title = find_ticket(tx, request.ticket).title if request.ticket else None
    item = open_item(tx, request, title)
    tx.put(Told(about=about, item=item, expires_at=tx.now + KEPT_SECONDS))
    return item


def withdraw_failure(tx: Transaction, run: Run) -> None:
    told = tx.get(Told.at(_about(run)))
    if told and (item := tx.get(OPEN_ITEMS[told.item])) and item.request.subject == run.id:
        close_item(tx, item.id)


def _about(run: Run) -> str:
    return f"{run.workflow} {run.ticket or ''}"

"""Keeps an Inbox item for each thing that a runner waits to be trusted with."""

from towline.attempts.reports import reported_attempt
from towline.errors import WrongState
from towline.inbox.answers import ItemAnswered
from towline.inbox.items import DISMISS, OPEN_ITEMS, Choice, Request, close_item, open_item
from towline.projects.records import find_project
from towline.protocol.reports import Report
from towline.protocol.trust import GrantTrust, ProposeProjectFile, TrustAsked, TrustSettled
from towline.runners.choice import own_runner
from towline.runners.jobs import Job, JobView, finish_job
from towline.runners.mailbox import ask, give
from towline.runners.records import RUNNERS
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.records import find_ticket

TRUST = Choice(id="trust", label="Trust")
WRITE_AND_TRUST = Choice(id="trust", label="Write and trust")

_ITEMS_ON_A_TICKET = 10


class TrustQuestion(Record):
    kind = "trust_question"

    id: str
    item: str

    @property
    def ref(self) -> Ref[TrustQuestion]:
        return TrustQuestion.at(self.id)


def propose_project_file(tx: Transaction, key: str, runner_id: str | None) -> JobView:
    project = find_project(tx, key)
    runners = tx.get_many(RUNNERS[id] for id in project.checkouts)
    own = [r for r in runners if r.owner == tx.actor and not r.removed]
    own.sort(key=lambda one: not one.is_reachable(tx.now))
    runner = own_runner(tx, runner_id or next((one.id for one in own), None))
    if runner.id not in project.checkouts:
        raise WrongState(f"{project.key} is not on {runner.name}.", code="no_runner")
    return ask(tx, runner.id, None, ProposeProjectFile(repository=project.checkouts[runner.id]))


def record_trust(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(fact := report.fact, TrustAsked | TrustSettled):
        return
    attempt = reported_attempt(tx, runner, report) if report.attempt else None
    name = f"{runner}#{fact.id}"
    question = tx.get(TrustQuestion.at(name)) or TrustQuestion(id=name, item="none")
    if isinstance(fact, TrustSettled):
        if question.version:
            close_item(tx, question.item)
            tx.delete(question)
        return
    request = _request(tx, runner, fact, attempt.ticket if attempt else None)
    if (item := tx.get(OPEN_ITEMS[question.item])) is None or item.request != request:
        close_item(tx, question.item)
        title = find_ticket(tx, attempt.ticket).title_for(attempt.id) if attempt else None
        question.item = open_item(tx, request, title)
        tx.put(question)
        if attempt:
            attempt.trust_items = [*attempt.trust_items, question.item][-_ITEMS_ON_A_TICKET:]
            tx.put(attempt)
    if fact.command and (job := tx.get(Job.at(fact.command))) and job.runner == runner:
        finish_job(tx, fact.command, subject=question.item)


def act_on_trust(tx: Transaction, event: ItemAnswered) -> None:
    request = event.request
    if request.topic == "trust" and event.choice == TRUST.id and request.runner:
        give(tx, request.runner, None, 0, GrantTrust(id=request.subject))


def _request(tx: Transaction, runner: str, asked: TrustAsked, ticket: str | None) -> Request:
    detail, choices = asked.detail, [WRITE_AND_TRUST if asked.writes_file else TRUST, DISMISS]
    if not asked.from_web:
        command = "towline project init" if asked.writes_file else "towline trust"
        machine = tx.require(RUNNERS[runner]).name
        detail, choices = f"{detail}\n\nTo agree, run `{command}` on {machine}.", [DISMISS]
    return Request(
        topic="trust",
        title=asked.title,
        detail=detail,
        choices=choices,
        ticket=ticket,
        runner=runner,
        owner_only=True,
        subject=asked.id,
    )

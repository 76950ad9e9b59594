"""Pauses an agent that has spent a budget, and lets a person send it on."""

from towline.attempts.records import Attempt
from towline.errors import WrongState
from towline.projects.keys import project_of
from towline.projects.records import Project, find_project
from towline.protocol.commands import Pause
from towline.protocol.reports import SessionStatus
from towline.runners.mailbox import give_as_owner
from towline.sessions.records import Session
from towline.store.transaction import Transaction
from towline.tickets.timeline import note
from towline.usage.spending import count_usage, excuse, overrun_of


def check_budget(tx: Transaction, project: Project, ticket: str, runner: str) -> None:
    if overrun := overrun_of(tx, project, ticket, runner):
        advice = f"`towline project set {project.key} {overrun.setting}=AMOUNT` raises it."
        raise WrongState(f"{overrun.reason}. {advice}", code="budget_spent")


def mind_budget(
    tx: Transaction, attempt: Attempt, session: Session, before: SessionStatus, at: float
) -> None:
    status, project = session.state.status, _project_of(tx, attempt)
    goes_on = status == before == "working"
    # Without a budget to watch, counting waits for the turn's end, which spares two writes a step.
    if not goes_on or project.ticket_budget or project.day_budget:
        count_usage(tx, project.key, session, at)
    if status != "paused" and (before == "paused" or status not in ("working", "needs_you")):
        attempt.over_budget = None
    if status != "working" or attempt.over_budget:
        return
    if overrun := overrun_of(tx, project, attempt.ticket, attempt.runner):
        attempt.over_budget, attempt.commands = overrun.reason, attempt.commands + 1
        order = Pause(reason=overrun.reason, until=overrun.until)
        give_as_owner(tx, attempt.runner, attempt.id, attempt.commands, order)
        note(tx, attempt.ticket, f"Paused: {overrun.reason}", at)
        tx.put(attempt)


def let_go_on(tx: Transaction, attempt: Attempt) -> None:
    if attempt.over_budget:
        excuse(tx, _project_of(tx, attempt), attempt.ticket, attempt.runner)


def _project_of(tx: Transaction, attempt: Attempt) -> Project:
    return find_project(tx, project_of(attempt.ticket))

"""Adds up what sessions report, and says when a budget is spent."""

from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from pydantic import Field

from towline.projects.budgets import is_spent
from towline.projects.records import Project
from towline.protocol.reports import Usage
from towline.runners.records import RUNNERS
from towline.sessions.records import Session
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref
from towline.store.transaction import Transaction

KEPT_DAYS = 400

_AGENTS_A_DAY = 50
_COSTLIEST = 10

Totals = dict[str, tuple[int, float]]
"""Tokens and dollars, by ticket."""


class TicketSpending(Record):
    kind = "ticket_spending"

    ticket: str
    total: Usage = Field(default_factory=Usage)
    granted_at: Usage = Field(default_factory=Usage)
    """Its total when a person last let it go on past its budget."""
    excused_on: date | None = None
    """The day on which a person let it go on past the day's budget."""

    @property
    def ref(self) -> Ref[TicketSpending]:
        return TicketSpending.at(self.ticket)


class DaySpending(Record):
    kind = "day_spending"

    project: str
    day: date
    by_agent: dict[str, Usage] = {}
    costliest: Totals = {}
    """Of the tickets that spent on this day, with all that they had spent by its end."""

    @property
    def ref(self) -> Ref[DaySpending]:
        return days_of(self.project)[self.day.isoformat()]

    @property
    def total(self) -> Usage:
        return sum(self.by_agent.values(), Usage())


class Overrun(NamedTuple):
    reason: str
    setting: str
    until: float | None


def days_of(project: str) -> Partition[DaySpending]:
    return Partition(DaySpending, project)


def day_on(reader: Reader, runner: str, at: float) -> date:
    """A day runs from midnight on the machine that does the work."""
    return datetime.fromtimestamp(at + reader.require(RUNNERS[runner]).utc_offset, UTC).date()


def count_usage(tx: Transaction, project: str, session: Session, at: float) -> None:
    added = session.state.usage - session.counted
    if added == Usage():
        return
    session.counted = session.state.usage
    ticket, day = (
        _of_ticket(tx, session.ticket),
        _of_day(tx, project, day_on(tx, session.runner, at)),
    )
    agent = (session.state.agent or "")[:100]
    agent = agent if agent in day.by_agent or len(day.by_agent) < _AGENTS_A_DAY else "others"
    ticket.total += added
    day.by_agent[agent] = day.by_agent.get(agent, Usage()) + added
    so_far = (ticket.total.tokens, round(ticket.total.cost_usd, 4))
    day.costliest = costliest_of(day.costliest | {ticket.ticket: so_far})
    day.expires_at = tx.now + KEPT_DAYS * DAY
    for record in (session, ticket, day):
        tx.put(record)


def costliest_of(totals: Totals) -> Totals:
    """The first by money and the first by tokens, since some agents report no money."""
    by_tokens = sorted(totals, key=totals.__getitem__, reverse=True)
    by_money = sorted(by_tokens, key=lambda key: -totals[key][1])
    return {key: totals[key] for key in (*by_money[:_COSTLIEST], *by_tokens[:_COSTLIEST])}


def overrun_of(reader: Reader, project: Project, ticket_key: str, runner: str) -> Overrun | None:
    if not (project.ticket_budget or project.day_budget):
        return None
    ticket, today = _of_ticket(reader, ticket_key), day_on(reader, runner, reader.now)
    if is_spent(project.ticket_budget, ticket.total - ticket.granted_at):
        reason = f"{ticket_key} has spent its budget of {project.ticket_budget}"
        return Overrun(reason, "ticket_budget", None)
    if ticket.excused_on != today and is_spent(
        project.day_budget, _of_day(reader, project.key, today).total
    ):
        midnight = datetime.combine(today + timedelta(days=1), datetime.min.time(), UTC)
        until = midnight.timestamp() - reader.require(RUNNERS[runner]).utc_offset
        return Overrun(
            f"{project.key} has spent today's budget of {project.day_budget}", "day_budget", until
        )
    return None


def excuse(tx: Transaction, project: Project, ticket_key: str, runner: str) -> None:
    """Lets a ticket go on: with its budget again, and past the day's until midnight."""
    while overrun := overrun_of(tx, project, ticket_key, runner):
        ticket = _of_ticket(tx, ticket_key)
        if overrun.until:
            ticket.excused_on = day_on(tx, runner, tx.now)
        else:
            ticket.granted_at = ticket.total
        tx.put(ticket)


def _of_ticket(reader: Reader, key: str) -> TicketSpending:
    return reader.get(TicketSpending.at(key)) or TicketSpending(ticket=key)


def _of_day(reader: Reader, project: str, day: date) -> DaySpending:
    return reader.get(days_of(project)[day.isoformat()]) or DaySpending(project=project, day=day)

"""What a ticket's card says of its attempts."""

from towline.attempts.addresses import entrants_of
from towline.attempts.records import Attempt
from towline.attempts.rules import actions_of, most_pressing
from towline.sessions.records import Session
from towline.store.reader import Reader
from towline.tickets.records import Card, Ticket
from towline.tickets.work import Action, Work

_DETAIL_CHARACTERS = 200


def work_of(reader: Reader, attempt: Attempt) -> Work:
    session = reader.require(Session.at(attempt.session)).state
    is_working = attempt.status == session.status == "working"
    detail = session.detail if is_working else attempt.detail
    return Work(
        status=attempt.status,
        detail=" ".join(detail.split())[:_DETAIL_CHARACTERS],
        problem=attempt.problem.code if attempt.problem else None,
        agent=attempt.agent,
        runner=attempt.runner,
        stat=attempt.stat,
        overlaps=attempt.overlap.for_card() if attempt.state == "active" else None,
        resumes_at=session.resumes_at if attempt.status == "paused" else None,
        silent=is_working and session.silent_since is not None,
        cost_usd=session.usage.cost_usd,
        flow=attempt.flow,
        pull=attempt.pull,
        holds_ticket=attempt.holds_ticket,
        actions=actions_of(attempt, session),
    )


def work_of_race(reader: Reader, ticket: Ticket) -> Work:
    entrants = entrants_of(reader, ticket)
    works = [work_of(reader, attempt) for attempt in entrants]
    together = {
        "race": [work.status for work in works],
        "cost_usd": sum(work.cost_usd for work in works),
        "holds_ticket": True,
        "actions": [],
    }
    return work_of(reader, most_pressing(entrants)).model_copy(update=together)


def card_for(reader: Reader, ticket: Ticket, attempt: Attempt) -> Card:
    """The card as it reads for that attempt alone, which says what may be done to it."""
    card = reader.require(ticket.card)
    if ticket.attempt == attempt.id and not ticket.race:
        return card
    work = work_of(reader, attempt)
    work.holds_ticket = bool(card.work and card.work.holds_ticket)
    if ticket.race and attempt.id in ticket.race.entrants:
        is_in = attempt.state == "active" and attempt.status != "abandoning"
        keep: list[Action] = ["keep"] if is_in else []
        work.actions = [*keep, *(action for action in work.actions if action != "merge")]
    elif work.holds_ticket or attempt.holds_ticket:
        work.actions = [action for action in work.actions if action in ("abandon", "revert")]
    return card.model_copy(update={"work": work})

"""A ticket as callers see it: with its latest attempt."""

from collections.abc import Iterable
from typing import Any

from towline.attempts.addresses import current_attempts, key_of, named_attempt, shown_attempt
from towline.attempts.overlap import Overlap
from towline.attempts.records import Attempt, AttemptState, WorktreeState
from towline.attempts.standing import card_for
from towline.inbox.items import ItemView, still_open
from towline.projects.records import find_project
from towline.protocol.base import Failure
from towline.protocol.changes import DiffStat
from towline.runners.access import Access
from towline.runners.presence import offline_notice
from towline.sessions.records import Session, SessionView
from towline.store.reader import Reader
from towline.store.store import Store
from towline.tickets.records import Attachment, Card, Face, Hold, Link, Ticket, find_ticket
from towline.tickets.search import Filter, page_of_tickets
from towline.tickets.work import Action, Flow, PullBadge, Status
from towline.views import Page, View


class AttemptView(View):
    id: str
    version: int
    ticket: str
    number: int
    state: AttemptState
    status: Status
    flow: Flow | None
    pull: PullBadge | None
    detail: str
    problem: Failure | None
    cautions: list[str]
    agent: str | None
    persona: str
    runner: str
    session: str
    base: str
    branch: str | None
    worktree: str | None
    worktree_state: WorktreeState
    in_checkout: bool
    joins: str | None
    """The key of the attempt in whose worktree it works."""
    joined: list[str]
    """The keys of the sessions that work in its own."""
    commit: str | None
    reverted_as: str | None
    stat: DiffStat
    overlap: Overlap
    started_at: float
    worked_seconds: float
    """How long its agent has been at work, up to `working_since`."""
    working_since: float | None


class TicketView(Face, View):
    key: str
    body: str
    blocked_by: tuple[str, ...]
    blocks: tuple[str, ...]
    related: tuple[str, ...]
    parts: tuple[str, ...]
    links: tuple[Link, ...]
    attachments: tuple[Attachment, ...]
    playbook: str | None
    """Null for its project's, and "none" for none."""
    created_at: float
    attempt: AttemptView | None
    attempts: int
    """How many it has had."""
    racing: list[str]
    """The keys of its attempts that race, such as APP-12@2."""


class TicketDetail(TicketView):
    card_version: int
    hold: Hold | None
    actions: list[Action]
    session: SessionView | None = None
    sides: list[SessionView] = []
    """The shells and runs that are open beside the agent, oldest first."""
    inbox: list[ItemView] = []
    waiting_for: str | None = None
    """Set while the attempt's runner is offline."""


def show_ticket(reader: Reader, key: str) -> TicketDetail:
    """By an attempt's key, it is shown under that key, and as if that were its only attempt."""
    ticket = find_ticket(reader, key)
    if (attempt := named_attempt(reader, ticket, key)) is None:
        return describe_ticket(reader, ticket)
    detail = _describe(reader, ticket, card_for(reader, ticket, attempt), attempt, [attempt])
    detail.key = f"{ticket.key}@{attempt.number}"
    detail.attempt = AttemptView.of(attempt).model_copy(update={"ticket": detail.key})
    return detail


def describe_attempt_by_key(ticket: Ticket, attempt: Attempt) -> AttemptView:
    """Its `ticket` is a key that means this attempt."""
    return AttemptView.of(attempt).model_copy(update={"ticket": key_of(ticket, attempt)})


def show_attempt(reader: Reader, attempt_id: str) -> AttemptView:
    attempt = reader.require(Attempt.at(attempt_id))
    return describe_attempt_by_key(find_ticket(reader, attempt.ticket), attempt)


def describe_ticket(reader: Reader, ticket: Ticket) -> TicketDetail:
    asking, attempt = current_attempts(reader, ticket), shown_attempt(reader, ticket)
    own = [ticket.proposal, ticket.race.item if ticket.race else None]
    return _describe(reader, ticket, reader.require(ticket.card), attempt, asking, own)


def _describe(
    reader: Reader,
    ticket: Ticket,
    card: Card,
    attempt: Attempt | None,
    asking: list[Attempt],
    own_items: Iterable[str | None] = (),
) -> TicketDetail:
    access = Access(reader)
    items = [*(item for one in asking for item in items_of(reader, one)), *filter(None, own_items)]
    detail = TicketDetail(
        **_fields(reader, ticket, attempt),
        card_version=card.version,
        hold=card.hold,
        actions=card.actions_for(access),
        inbox=still_open(reader, access, items),
    )
    if attempt:
        detail.session = SessionView.of(reader.require(Session.at(attempt.session)))
        detail.sides = [SessionView.of(reader.require(Session.at(side))) for side in attempt.sides]
        if attempt.holds_ticket:
            detail.waiting_for = offline_notice(reader, attempt.runner)
    return detail


def items_of(reader: Reader, attempt: Attempt) -> list[str]:
    asked = reader.require(Session.at(attempt.session)).request_items.values()
    notices = [attempt.notice.item] if attempt.notice else []
    notices += attempt.steering.items if attempt.steering else []
    notices += [attempt.pull.item] if attempt.pull and attempt.pull.item else []
    return [*asked, *(wait.id for wait in attempt.waits), *attempt.trust_items, *notices]


def list_tickets(
    store: Store, project_key: str, wanted: Filter, after: str | None
) -> Page[TicketView]:
    """Oldest first."""
    page = page_of_tickets(store, find_project(store, project_key).key, wanted, after)
    refs = (Attempt.at(ticket.attempt) for ticket in page.items if ticket.attempt)
    attempts = {attempt.id: attempt for attempt in store.get_many(refs)}

    def describe(ticket: Ticket) -> dict[str, Any]:
        shown = shown_attempt(store, ticket) if ticket.race else attempts.get(ticket.attempt or "")
        return _fields(store, ticket, shown)

    # Given an iterator, pydantic would turn a failed read into an error of its own.
    return Page[TicketView].of({"items": list(map(describe, page.items)), "next": page.next})


def _fields(reader: Reader, ticket: Ticket, attempt: Attempt | None) -> dict[str, Any]:
    return vars(ticket) | {
        "key": ticket.key,
        "racing": ticket.racing,
        "body": reader.read_text(ticket.body),
        "attempt": describe_attempt_by_key(ticket, attempt) if attempt else None,
    }

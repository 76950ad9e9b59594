"""Every attempt that is going on, in all projects."""

from towline.attempts.roster import read_roster
from towline.attempts.standing import card_for
from towline.attempts.views import AttemptView, describe_attempt_by_key, items_of
from towline.inbox.items import OPEN_ITEMS, ItemView, still_open
from towline.runners.access import Access
from towline.sessions.records import Session, SessionView
from towline.store.store import Store
from towline.tickets.records import find_tickets
from towline.tickets.work import Action
from towline.views import Page, View


class LiveAttempt(View):
    title: str
    attempt: AttemptView
    session: SessionView
    actions: list[Action]
    inbox: list[ItemView]


def list_live_attempts(store: Store, after: str | None) -> Page[LiveAttempt]:
    reader = store.draft()  # It keeps what it has read, so a few batches serve every row.
    page, access = read_roster(reader, after), Access(reader)
    attempts = [attempt for attempt in page.items if attempt.state == "active"]
    tickets = find_tickets(reader, [attempt.ticket for attempt in attempts])
    sessions = {s.attempt: s for s in reader.get_many(Session.at(a.session) for a in attempts)}
    reader.get_many(ticket.card for ticket in tickets)
    reader.get_many(OPEN_ITEMS[item] for one in attempts for item in items_of(reader, one))
    live = [
        LiveAttempt(
            title=ticket.title,
            attempt=describe_attempt_by_key(ticket, attempt),
            session=SessionView.of(sessions[attempt.id]),
            actions=card_for(reader, ticket, attempt).actions_for(access),
            inbox=still_open(reader, access, items_of(reader, attempt)),
        )
        for attempt, ticket in zip(attempts, tickets, strict=True)
    ]
    return Page(items=live, next=page.next)

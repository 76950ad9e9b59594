"""Tickets that come from issues, and the issues that a ticket closes."""

import hashlib
import re

from towline.errors import Invalid
from towline.forges.connections import Repository
from towline.inbox.items import close_item
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.cards import save_ticket
from towline.tickets.edits import NewTicket, TicketEdit, edit_ticket
from towline.tickets.proposals import ask_to_accept, propose_ticket
from towline.tickets.records import Link, Ticket
from towline.views import View


class IssueText(View):
    title: str
    body: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:32]


class TakenIn(Record):
    kind = "issue_ticket"

    source: str
    """A project's key for the issues of its forge, or a tracker's site."""
    issue: str
    ticket: str
    proposer: str = ""
    shown: str = ""
    """The digest of the issue's text as a person was last shown it. Empty if linked by hand."""

    @property
    def ref(self) -> Ref[TakenIn]:
        return Partition(TakenIn, self.source)[self.issue]


def taken_in(reader: Reader, source: str, issue: int | str) -> TakenIn | None:
    return reader.get(Partition(TakenIn, source)[str(issue)])


def take_in(
    tx: Transaction,
    project: str,
    source: str,
    issue: str,
    link: Link,
    new: NewTicket,
    proposer: str,
) -> Ticket:
    ticket = propose_ticket(tx, project, new, None)
    ticket.links = (link,)
    save_ticket(tx, ticket)
    shown = IssueText.of(new).digest
    tx.put(TakenIn(source=source, issue=issue, ticket=ticket.key, proposer=proposer, shown=shown))
    ask_to_accept(tx, ticket, proposer)
    return ticket


def rewrite(tx: Transaction, ticket: Ticket, text: IssueText, proposer: str) -> None:
    """One that is still only proposed is asked about anew, so that nothing is accepted unseen."""
    edit_ticket(tx, ticket.key, TicketEdit(title=text.title, body=text.body))
    if ticket.proposal:
        close_item(tx, ticket.proposal)
        ticket.proposal = None
        ask_to_accept(tx, ticket, proposer)


def issues_closed_by(ticket: Ticket, repository: Repository) -> list[tuple[str, int]]:
    """Each with its repository, which may be another on the same forge."""
    shape = (
        rf"{re.escape(repository.connection.url)}/(.+?)/(?:-/)?(?:issues|work_items)/(\d{{1,12}})"
    )
    own = (link.url for link in ticket.links if link.closes and not link.issue)
    found = {url: re.match(shape, url, re.I) for url in own}
    if foreign := [url for url, parts in found.items() if parts is None]:
        raise Invalid(
            f"{foreign[0]} is no issue on {repository.connection.host}, so it stays open."
        )
    return [(parts[1], int(parts[2])) for parts in found.values() if parts]

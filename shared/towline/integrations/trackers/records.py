from towline.projects.keys import project_of
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.records import CLOSED_STAGES, Ticket


class Linked(Record):
    """An open ticket that has a link to one of the tracker's issues."""

    kind = "tracker_linked"

    tracker: str
    ticket: str

    @property
    def ref(self) -> Ref[Linked]:
        return linked_in(self.tracker, project_of(self.ticket))[self.ticket]


def linked_in(tracker: str, project: str) -> Partition[Linked]:
    return Partition(Linked, f"{tracker}#{project}")


def is_followed(ticket: Ticket, tracker: str) -> bool:
    is_linked = any(link.issue and link.issue.tracker == tracker for link in ticket.links)
    return is_linked and ticket.stage not in CLOSED_STAGES and ticket.shelf != "deleted"


def mind_links(tx: Transaction, ticket: Ticket, tracker: str) -> None:
    linked = Linked(tracker=tracker, ticket=ticket.key)
    stored = tx.get(linked.ref)
    if is_followed(ticket, tracker) and stored is None:
        tx.put(linked)
    elif stored and not is_followed(ticket, tracker):
        tx.delete(stored)

"""Storing a ticket. Its card, its column's count and the search index always change with it."""

from towline.errors import Invalid
from towline.projects.records import PM
from towline.store.transaction import Transaction
from towline.tickets import index
from towline.tickets.news import TicketMoved
from towline.tickets.ranks import rank_of_closing, ranks_for_move
from towline.tickets.records import (
    CLOSED_STAGES,
    Card,
    Face,
    Shelf,
    Stage,
    Tally,
    Ticket,
    column,
    find_tally,
    find_ticket,
)
from towline.tickets.work import Work

_FACE = tuple(Face.model_fields)


def add_ticket(tx: Transaction, tally: Tally, ticket: Ticket) -> None:
    """The ticket has the number after the tally's last."""
    _check_shelf(ticket, ticket.shelf)
    tally.last_number = ticket.number
    tally.counts[ticket.stage] += ticket.shelf is None
    tx.put(tally)
    tx.put(ticket)
    tx.put(Card(**vars(ticket) | {"version": 0}))
    index.note_addition(tx, ticket)


def save_ticket(tx: Transaction, ticket: Ticket) -> None:
    """After any change but one of its stage, shelf or rank."""
    _store(tx, ticket, tx.require(ticket.card))


def place_ticket(
    tx: Transaction, ticket: Ticket, stage: Stage, above: Ticket | None = None
) -> None:
    _relocate(tx, ticket, stage, ticket.shelf, above)


def shelve_ticket(
    tx: Transaction, ticket: Ticket, shelf: Shelf | None, above: Ticket | None = None
) -> None:
    """Takes it off the board or, with None, puts it back."""
    _check_shelf(ticket, shelf)
    _relocate(tx, ticket, ticket.stage, shelf, above)


def _check_shelf(ticket: Ticket, shelf: Shelf | None) -> None:
    if ticket.project == PM and shelf != "session":
        raise Invalid(f"{PM} holds the PM's conversations, and no tickets. Name another project.")


def _relocate(
    tx: Transaction, ticket: Ticket, stage: Stage, shelf: Shelf | None, above: Ticket | None
) -> None:
    # Read before the column, so that whatever changes the column meanwhile is a conflict.
    tally = find_tally(tx, ticket.project)
    tally.counts[ticket.stage] -= ticket.shelf is None
    tally.counts[stage] += shelf is None
    tx.put(tally)
    cards = column(ticket.project, stage, shelf)
    ranks = ranks_for_move(tx, cards, ticket.number, tx.require(above.card) if above else None)
    rank = ranks.pop(ticket.number)
    for number, its_rank in ranks.items():
        _rerank(tx, find_ticket(tx, f"{ticket.project}-{number}"), its_rank)
    if stage != ticket.stage:
        ticket.closed_at = tx.now if stage in CLOSED_STAGES else None
    if (stage, shelf) != (ticket.stage, ticket.shelf):
        if ticket.closed_at and above is None:
            closing = rank_of_closing(ticket.closed_at, ticket.number)
            top = tx.page(cards, limit=1).items
            # One that has just closed goes to the top, even if the clock has not moved on.
            if stage == ticket.stage or not top or closing < top[0].rank:
                rank = closing
        ticket.updated_at = tx.now
        if shelf != "session":
            where = {"stage": stage, "before": ticket.stage, "shelf": shelf}
            tx.emit(TicketMoved(ticket=ticket.key, parent=ticket.parent, **where))
    card = tx.require(ticket.card)
    tx.delete(card)
    if stage != ticket.stage:
        card.hold, card.came_back = None, False
    ticket.stage, ticket.shelf, ticket.rank, card.rank = stage, shelf, rank, rank
    _store(tx, ticket, card)


def _rerank(tx: Transaction, ticket: Ticket, rank: str) -> None:
    tx.delete(card := tx.require(ticket.card))
    ticket.rank = card.rank = rank
    _store(tx, ticket, card)


def _store(tx: Transaction, ticket: Ticket, card: Card) -> None:
    for name in _FACE:
        if (value := getattr(ticket, name)) != getattr(card, name):
            setattr(card, name, value)
    tx.put(ticket)
    tx.put(card)
    index.note_change(tx, ticket)


def show_work(tx: Transaction, ticket: Ticket, work: Work) -> None:
    card = tx.require(ticket.card)
    if card.work != work:
        card.work = work
        tx.put(card)

"""Blocks, relates and part of. Both tickets record a relation, in one transaction."""

from graphlib import CycleError, TopologicalSorter
from typing import Literal, get_args

from towline.errors import Invalid, TooLarge, WrongState
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.board import CardView, cards_of
from towline.tickets.cards import save_ticket
from towline.tickets.dependencies import lineage, refresh_progress, refresh_waits
from towline.tickets.records import Ticket, check_in_play, find_ticket, find_tickets

MAX_RELATED = 50
"""Of each kind: blockers, blocked and related."""
MAX_PARTS = 200
MAX_WAITED_FOR = 5000
"""Directly or through others."""

_NAMED_IN_A_CYCLE = 12

Relation = Literal["blocked_by", "blocks", "related", "parts"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)


class Ordering(Record):
    """Every new wait writes it. So of two that would close a cycle together, one sees the other."""

    kind = "ticket_ordering"

    @property
    def ref(self) -> Ref[Ordering]:
        return Ordering.at("all")


def relate(tx: Transaction, ticket: Ticket, relation: Relation, other: Ticket) -> bool:
    """False if they were related so already. A refusal changes nothing."""
    if other.key in getattr(ticket, relation):
        return False
    if other.key == ticket.key:
        raise Invalid(f"{ticket.key} cannot be related to itself.", code="cycle")
    for one in (ticket, other):
        if one.shelf == "deleted":
            check_in_play(one)
    match relation:
        case "blocked_by":
            _block(tx, ticket, other)
        case "blocks":
            _block(tx, other, ticket)
        case "parts":
            _adopt(tx, ticket, other)
        case "related":
            ticket.related, other.related = (
                _with(ticket, "related", other),
                _with(other, "related", ticket),
            )
            save_ticket(tx, ticket)
            save_ticket(tx, other)
    return True


def unrelate(tx: Transaction, ticket: Ticket, relation: Relation, other: Ticket) -> bool:
    if other.key not in getattr(ticket, relation):
        return False
    setattr(ticket, relation, _without(getattr(ticket, relation), other))
    match relation:
        case "blocked_by":
            other.blocks = _without(other.blocks, ticket)
        case "blocks":
            other.blocked_by = _without(other.blocked_by, ticket)
        case "related":
            other.related = _without(other.related, ticket)
        case "parts":
            other.parent = None
            refresh_progress(tx, ticket)
    refresh_waits(tx, ticket)
    refresh_waits(tx, other)
    return True


def read_relatives(reader: Reader, key: str) -> list[CardView]:
    t = find_ticket(reader, key)
    keys = (t.parent, *t.parts, *t.blocked_by, *t.waits_for, *t.blocks, *t.related)
    return cards_of(reader, find_tickets(reader, [key for key in dict.fromkeys(keys) if key]))


def _block(tx: Transaction, ticket: Ticket, blocker: Ticket) -> None:
    blocked_by, blocks = _with(ticket, "blocked_by", blocker), _with(blocker, "blocks", ticket)
    _check_no_cycle(tx, ticket.model_copy(update={"blocked_by": blocked_by}))
    ticket.blocked_by, blocker.blocks = blocked_by, blocks
    save_ticket(tx, blocker)
    refresh_waits(tx, ticket)


def _adopt(tx: Transaction, parent: Ticket, part: Ticket) -> None:
    if parent.project != part.project:
        raise Invalid(f"{part.key} cannot be part of {parent.key}, which is in another project.")
    parts = _with(parent, "parts", part)
    _check_no_cycle(
        tx,
        part.model_copy(update={"parent": parent.key}),
        parent.model_copy(update={"parts": parts}),
    )
    if part.parent:
        unrelate(tx, find_ticket(tx, part.parent), "parts", part)
    parent.parts, part.parent = parts, parent.key
    refresh_progress(tx, parent)
    refresh_waits(tx, part)


def _check_no_cycle(tx: Transaction, start: Ticket, *others: Ticket) -> None:
    """The tickets are as they would be. Any new cycle can be reached from the first."""
    # Read before the tickets, so that a wait that is added meanwhile is a conflict.
    ordering = tx.get(Ordering().ref) or Ordering()
    drafts = {ticket.key: ticket for ticket in (start, *others)}
    waits: dict[str, list[str]] = {}
    level = [start] if start.blocks or start.parent or start.parts else []
    while level:
        for ticket in level:
            inherited = (key for one in lineage(tx, ticket, drafts) for key in one.blocked_by)
            waits[ticket.key] = [*inherited, *ticket.parts]
        if len(waits) > MAX_WAITED_FOR:
            raise TooLarge(f"{start.key} would wait for more than {MAX_WAITED_FOR:,} tickets.")
        unseen = {key for ticket in level for key in waits[ticket.key] if key not in waits}
        level = [drafts.get(ticket.key, ticket) for ticket in find_tickets(tx, sorted(unseen))]
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        first, *rest = reversed(error.args[1])
        chain = ", which waits for ".join(rest[:_NAMED_IN_A_CYCLE])
        end = ", and so on." if len(rest) > _NAMED_IN_A_CYCLE else "."
        message = f"That would make a cycle: {first} would wait for {chain}{end}"
        raise WrongState(message, code="cycle") from error
    tx.put(ordering)


def _with(ticket: Ticket, relation: Relation, other: Ticket) -> tuple[str, ...]:
    keys: tuple[str, ...] = getattr(ticket, relation)
    if len(keys) >= (most := MAX_PARTS if relation == "parts" else MAX_RELATED):
        what = {"blocked_by": "blockers", "blocks": "tickets that it blocks", "parts": "parts"}
        raise TooLarge(
            f"{ticket.key} may have at most {most} {what.get(relation, 'related tickets')}."
        )
    return (*keys, other.key)


def _without(keys: tuple[str, ...], other: Ticket) -> tuple[str, ...]:
    return tuple(key for key in keys if key != other.key)

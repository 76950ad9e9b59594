"""What a ticket waits for: its blockers, its parents' blockers, and its own parts.

Only Done ends a wait for a blocker. Its card learns of that by an event; a start reads the truth.
"""

from collections.abc import Iterator, Mapping

from towline.errors import WrongState
from towline.store.reader import Reader
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.tickets.cards import place_ticket, save_ticket
from towline.tickets.news import TicketMoved, TicketUnblocked
from towline.tickets.records import (
    CLOSED_STAGES,
    STAGE_NAMES,
    Progress,
    Stage,
    Ticket,
    find_ticket,
    find_tickets,
)
from towline.tickets.timeline import note

_CARDS_AT_ONCE = 10
_NAMED = 50


class WaitsOutdated(Event):
    name = "tickets.waits_outdated"

    keys: list[str]


def lineage(reader: Reader, ticket: Ticket, drafts: Mapping[str, Ticket] = {}) -> Iterator[Ticket]:
    """The ticket, its parent, and so on up. A draft stands in for the stored ticket of its key."""
    seen = {ticket.key}
    yield ticket
    while ticket.parent and ticket.parent not in seen:
        seen.add(ticket.parent)
        yield (ticket := drafts.get(ticket.parent) or find_ticket(reader, ticket.parent))


def blockers_of(reader: Reader, ticket: Ticket) -> list[Ticket]:
    keys = dict.fromkeys(key for one in lineage(reader, ticket) for key in one.blocked_by)
    return find_tickets(reader, list(keys)) if keys else []


def parts_of(reader: Reader, ticket: Ticket) -> list[Ticket]:
    """Those that count."""
    parts = find_tickets(reader, ticket.parts) if ticket.parts else []
    return [part for part in parts if part.shelf is None and part.stage != "wont_do"]


def standing(ticket: Ticket) -> str:
    return ticket.shelf or STAGE_NAMES[ticket.stage]


def check_unblocked(reader: Reader, ticket: Ticket, verb: str = "start") -> None:
    anyway = f"`towline {verb} {ticket.key} --force` starts it anyway."
    if waiting := [one for one in blockers_of(reader, ticket) if one.stage != "done"]:
        named = ", ".join(f"{one.key} ({standing(one)})" for one in waiting[:_NAMED])
        message = f"{ticket.key} is blocked by {named}. Only Done unblocks it. {anyway}"
        raise WrongState(message, code="blocked")
    if parts := [part.key for part in parts_of(reader, ticket) if part.stage != "done"]:
        message = f"{ticket.key} is done through its parts. Start {', '.join(parts[:_NAMED])}."
        raise WrongState(f"{message} {anyway}", code="has_parts")


def refresh_waits(tx: Transaction, ticket: Ticket) -> None:
    """It writes even if nothing changed, so that one that read an older state conflicts."""
    waiting = tuple(one.key for one in blockers_of(tx, ticket) if one.stage != "done")[:_NAMED]
    if waiting != ticket.waits_for and ticket.parts:
        tx.emit(WaitsOutdated(keys=list(ticket.parts)))
    ticket.waits_for = waiting
    save_ticket(tx, ticket)


def refresh_progress(tx: Transaction, parent: Ticket) -> list[Ticket]:
    parts = parts_of(tx, parent)
    done = sum(part.stage == "done" for part in parts)
    parent.progress = Progress(done=done, total=len(parts)) if parts else None
    save_ticket(tx, parent)
    return parts


def on_waits_outdated(tx: Transaction, event: WaitsOutdated) -> None:
    for ticket in find_tickets(tx, event.keys[:_CARDS_AT_ONCE]):
        was_blocked = bool(ticket.waits_for)
        refresh_waits(tx, ticket)
        if was_blocked and not ticket.waits_for:
            tx.emit(TicketUnblocked(ticket=ticket.key))
    if rest := event.keys[_CARDS_AT_ONCE:]:
        tx.emit(WaitsOutdated(keys=rest))


def on_ticket_moved(tx: Transaction, event: TicketMoved) -> None:
    ticket = find_ticket(tx, event.ticket or "")
    on_waits_outdated(tx, WaitsOutdated(keys=list(ticket.blocks)))
    if ticket.parent:
        parent = find_ticket(tx, ticket.parent)
        stage = _stage_by_parts(parent, refresh_progress(tx, parent), ticket, event.before)
        if stage != parent.stage and "move" in tx.require(parent.card).actions:
            note(tx, parent.key, f"Moved to {STAGE_NAMES[stage]}, following {ticket.key}")
            place_ticket(tx, parent, stage)


def _stage_by_parts(parent: Ticket, parts: list[Ticket], moved: Ticket, before: Stage) -> Stage:
    """Closing it is left to a workflow."""
    if parent.stage == "wont_do":
        return parent.stage
    if not parts:
        has_followed = parent.stage == "in_progress" and before in ("in_progress", "done")
        return "todo" if has_followed else parent.stage
    is_finished = all(part.stage == "done" for part in parts)
    if parent.stage == "done" and (is_finished or moved.shelf or moved.stage in CLOSED_STAGES):
        return "done"
    if any(part.stage in ("in_progress", "done") for part in parts):
        return "in_progress"
    return "todo" if parent.stage in ("in_progress", "done") else parent.stage

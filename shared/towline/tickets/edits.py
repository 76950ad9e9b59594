"""Making, editing, moving and deleting tickets."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from towline.accounts.audit import audit
from towline.errors import Forbidden, Invalid, TooLarge, WrongState
from towline.playbooks.catalog import checked_name
from towline.projects.records import PM, find_project
from towline.store.table import MAX_COMMIT_WRITES
from towline.store.transaction import Transaction
from towline.tickets import details
from towline.tickets.cards import add_ticket, place_ticket, save_ticket, shelve_ticket
from towline.tickets.details import LabelName, NewLink
from towline.tickets.news import TicketCreated, TicketEdited
from towline.tickets.ranks import rank_at_bottom
from towline.tickets.records import (
    CLOSED_STAGES,
    STAGE_NAMES,
    Priority,
    Shelf,
    Stage,
    Ticket,
    check_in_play,
    column,
    find_tally,
    find_ticket,
)
from towline.tickets.relations import Relation, relate, unrelate
from towline.tickets.timeline import note
from towline.views import Input, Name, Prose, Title

MAX_KEYS_AT_ONCE = 25

Keys = Annotated[tuple[Name, ...], Field(max_length=MAX_KEYS_AT_ONCE)]

_WORDS: dict[Relation, tuple[str, str]] = {
    "blocked_by": ("Blocked by", "No longer blocked by"),
    "blocks": ("Blocks", "No longer blocks"),
    "related": ("Related to", "No longer related to"),
    "parts": ("Took in as a part:", "Let go of the part"),
}


class Lists(Input):
    labels: tuple[LabelName, ...] = Field((), max_length=details.MAX_LABELS)
    blocked_by: Keys = Field((), description="Keys of tickets that must be done first.")
    blocks: Keys = ()
    related: Keys = ()
    parts: Keys = ()
    links: tuple[NewLink, ...] = Field((), max_length=details.MAX_LINKS)
    attachments: tuple[Name, ...] = Field(
        (), max_length=details.MAX_ATTACHMENTS, description="Ids of uploaded files."
    )


_NOTHING = Lists.model_construct()


class NewTicket(Lists):
    title: Title
    body: Prose = ""
    stage: Literal["draft", "ready", "todo"] = "todo"
    priority: Priority = "none"
    assignee: Name | None = Field(None, description='A member\'s id or name, or "me".')
    parent: Name | None = Field(None, description="The key of the ticket that it is a part of.")
    playbook: Name | None = Field(None, description='By default, its project\'s. "none" for none.')


class TicketEdit(Input):
    """What is left out stays as it is."""

    title: Title | None = None
    body: Prose | None = Field(None, description="Replaces the whole description.")
    priority: Priority | None = None
    assignee: Name | None = Field(None, description='An id, a name or "me". Null unassigns it.')
    parent: Name | None = Field(None, description="A key. Null makes it stand alone.")
    playbook: Name | None = Field(None, description='A name or "none". Null is its project\'s.')
    add: Lists | None = None
    remove: Lists | None = None


class Move(Input):
    stage: Stage
    below: Name | None = None
    """The key of the ticket to go just below. Without it, the ticket goes to the top."""


def create_ticket(
    tx: Transaction, project_key: str, new: NewTicket, shelf: Shelf | None = None
) -> Ticket:
    project = find_project(tx, project_key).key
    # Read before the column, so that whatever changes the column meanwhile is a conflict.
    tally = find_tally(tx, project)
    ticket = Ticket(
        project=project,
        number=tally.last_number + 1,
        title=new.title,
        body=tx.keep_text(new.body),
        stage=new.stage,
        shelf=shelf,
        rank=rank_at_bottom(tx, column(project, new.stage, shelf)),
        priority=new.priority,
        created_by=tx.actor,
        only_for=tx.actor if project == PM else None,
        created_at=tx.now,
        depth=tx.depth,
        updated_at=tx.now,
    )
    add_ticket(tx, tally, ticket)
    note(tx, ticket.key, "Proposed" if shelf == "proposed" else "Created")
    audit(tx, f"Created {ticket.key}")
    if new.model_fields_set - {"title", "body", "stage", "priority"} and [
        *details.assign(tx, ticket, new.assignee),
        *_change_parent(tx, ticket, new.parent),
        *_change_playbook(tx, ticket, new.playbook),
        *_change_lists(tx, ticket, new, _NOTHING),
    ]:
        save_ticket(tx, ticket)
    if shelf != "session":
        facts = {"title": new.title, "stage": new.stage, "proposed": shelf == "proposed"}
        tx.emit(TicketCreated(ticket=ticket.key, **facts))
    return ticket


def edit_ticket(tx: Transaction, key: str, edit: TicketEdit) -> Ticket:
    ticket = find_ticket(tx, key)
    if ticket.shelf == "deleted":
        check_in_play(ticket)
    changes = list(_apply(tx, ticket, edit))
    if changes:
        note(tx, ticket.key, ". ".join(changes))
    if edit.body is not None and (body := tx.keep_text(edit.body)) != ticket.body:
        moment = note(tx, ticket.key, "Description edited")
        moment.replaced, ticket.body = ticket.body if ticket.body.size else None, body
        changes.append(moment.text)
    elif not changes:
        return ticket
    tx.emit(TicketEdited(ticket=ticket.key, changes=". ".join(changes)))
    ticket.updated_at = tx.now
    save_ticket(tx, ticket)
    audit(tx, f"Edited {ticket.key}")
    return ticket


def _apply(tx: Transaction, ticket: Ticket, edit: TicketEdit) -> Iterator[str]:
    """Makes each change, and yields what the timeline is to say of it."""
    if edit.title is not None and edit.title != ticket.title:
        yield f'Renamed from "{ticket.title}"'
        ticket.title = edit.title
    if edit.priority is not None and edit.priority != ticket.priority:
        yield f"Priority set to {edit.priority}"
        ticket.priority = edit.priority
    if "assignee" in edit.model_fields_set:
        yield from details.assign(tx, ticket, edit.assignee)
    if "parent" in edit.model_fields_set:
        yield from _change_parent(tx, ticket, edit.parent)
    if "playbook" in edit.model_fields_set:
        yield from _change_playbook(tx, ticket, edit.playbook)
    if edit.add or edit.remove:
        yield from _change_lists(tx, ticket, edit.add or _NOTHING, edit.remove or _NOTHING)


def _change_parent(tx: Transaction, ticket: Ticket, key: str | None) -> Iterator[str]:
    if key and relate(tx, find_ticket(tx, key), "parts", ticket):
        yield f"Made a part of {ticket.parent}"
    elif not key and ticket.parent:
        yield f"No longer a part of {ticket.parent}"
        unrelate(tx, find_ticket(tx, ticket.parent), "parts", ticket)


def _change_playbook(tx: Transaction, ticket: Ticket, name: str | None) -> Iterator[str]:
    name = name and checked_name(tx, find_project(tx, ticket.project), name)
    if name != ticket.playbook:
        ticket.playbook = name
        yield f"Playbook set to {name or 'that of the project'}"


def _change_lists(tx: Transaction, ticket: Ticket, add: Lists, remove: Lists) -> Iterator[str]:
    details.check_labels(tx, ticket, add.labels)
    yield from details.change_labels(ticket, add.labels, remove.labels)
    if tx.via and any(link.closes for link in add.links):
        raise Forbidden("Only a person can have a ticket close an issue.")
    yield from details.change_links(ticket, add.links, remove.links)
    yield from details.change_attachments(tx, ticket, add.attachments, remove.attachments)
    # Removals go first, so that one edit can turn a relation round.
    for wanted, change in ((remove, unrelate), (add, relate)):
        for relation, (gained, lost) in _WORDS.items():
            others = (find_ticket(tx, key) for key in getattr(wanted, relation))
            if keys := [other.key for other in others if change(tx, ticket, relation, other)]:
                yield f"{gained if change is relate else lost} {', '.join(keys)}"
    if tx.write_count >= MAX_COMMIT_WRITES:
        message = f"That is too many relations for one change. Make {MAX_KEYS_AT_ONCE} at a time."
        raise TooLarge(message)


def move_ticket(tx: Transaction, key: str, move: Move) -> Ticket:
    ticket = find_ticket(tx, key)
    check_in_play(ticket)
    if move.stage != ticket.stage:
        _check_free(tx, ticket)
        deed = "Reopened in" if ticket.closed_at and move.stage not in CLOSED_STAGES else "Moved to"
        note(tx, ticket.key, f"{deed} {STAGE_NAMES[move.stage]}")
        audit(tx, f"Moved {ticket.key} to {STAGE_NAMES[move.stage]}")
    above = find_ticket(tx, move.below) if move.below else None
    if above and above.card.partition != column(ticket.project, move.stage):
        raise Invalid(f"{above.key} is not in {STAGE_NAMES[move.stage]} of {ticket.project}.")
    place_ticket(tx, ticket, move.stage, above)
    return ticket


def delete_ticket(tx: Transaction, key: str) -> Ticket:
    """It only leaves the board: its text, relations and attempts' saved work all stay."""
    ticket = find_ticket(tx, key)
    if ticket.shelf == "session":
        ending = f"`towline abandon {ticket.key}` ends it."
        raise WrongState(f"{ticket.key} is a session, and on no board. {ending}")
    if ticket.shelf != "deleted":
        check_in_play(ticket)
        _check_free(tx, ticket)
        shelve_ticket(tx, ticket, "deleted")
        note(tx, ticket.key, "Deleted")
        audit(tx, f"Deleted {ticket.key}")
    return ticket


def undelete_ticket(tx: Transaction, key: str) -> Ticket:
    ticket = find_ticket(tx, key)
    if ticket.shelf == "deleted":
        shelve_ticket(tx, ticket, None)
        note(tx, ticket.key, "Brought back")
        audit(tx, f"Brought back {ticket.key}")
    return ticket


def _check_free(tx: Transaction, ticket: Ticket) -> None:
    if "move" not in tx.require(ticket.card).actions:
        raise WrongState(f"{ticket.key} has an attempt under way. Merge or abandon it first.")

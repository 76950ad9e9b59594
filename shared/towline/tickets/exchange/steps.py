"""An import under way: a stored list of steps, of which each event takes the next few."""

import hashlib
import json
from collections.abc import Iterator
from itertools import batched
from typing import Literal

from pydantic import TypeAdapter

from towline.accounts.audit import audit
from towline.errors import Busy, NotFound, TowlineError
from towline.protocol.base import Model
from towline.store.blobs import PASSING
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref, new_id
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.tickets.cards import add_ticket
from towline.tickets.comments import keep_comment
from towline.tickets.details import link_to
from towline.tickets.news import TicketsImported
from towline.tickets.ranks import rank_after, rank_at_bottom, rank_of_closing
from towline.tickets.records import (
    CLOSED_STAGES,
    Priority,
    Stage,
    Ticket,
    column,
    find_tally,
    find_ticket,
)
from towline.tickets.relations import relate
from towline.tickets.timeline import note
from towline.views import View

MAX_NOTES = 50

_STEPS_IN_A_BLOB = 200
_STEP_SECONDS = 120
_STEPS_AT_ONCE = 25
_WRITES_AT_ONCE = 84  # Leaves room for one more step, the import and its tasks.
_KEPT_DAYS = 7

Tie = Literal["parent", "blocked_by", "blocks", "related"]


class Make(Model):
    origin: str
    was: str
    """Its key in the tracker that it comes from."""
    title: str
    body: str
    stage: Stage
    priority: Priority
    labels: tuple[str, ...]
    assignee: str | None
    links: tuple[str, ...]
    replaces: str | None = None
    """The ticket that this row became before, if it is wanted once more."""


class Relate(Model):
    """Each end is an origin, or the key of a ticket that was there before."""

    one: str
    tie: Tie
    other: str


class Remark(Model):
    origin: str
    comment: str


Step = Make | Relate | Remark


class Origin(Record):
    """Which ticket a row became, so that it never becomes a second."""

    kind = "ticket_origin"

    project: str
    origin: str
    ticket: str
    made_by: str

    @property
    def ref(self) -> Ref[Origin]:
        return origins_of(self.project)[self.origin]


def origins_of(project: str) -> Partition[Origin]:
    return Partition(Origin, project)


class Import(Record):
    kind = "ticket_import"

    id: str
    project: str
    name: str
    plan: str
    steps: int
    steps_done: int = 0
    created: int = 0
    first: str | None = None
    last: str | None = None
    notes: list[str] = []
    began_at: float

    @property
    def ref(self) -> Ref[Import]:
        return Import.at(self.id)


class ImportView(View):
    """It has finished once `steps_done` has reached `steps`."""

    id: str
    steps: int
    steps_done: int
    created: int
    first: str | None
    last: str | None
    """The keys of the first and the last ticket that it has made."""
    notes: list[str]
    """The relations that were refused, such as one that would make a cycle."""


class ImportDue(Event):
    name = "tickets.import_due"

    id: str


def store_steps(reader: Reader, steps: list[Step]) -> str:
    """Returns the plan's name."""
    blobs = [json.dumps(some).encode() for some in batched(map(vars, steps), _STEPS_IN_A_BLOB)]
    plan = hashlib.sha256(b"".join(blobs)).hexdigest()
    for number, blob in enumerate(blobs):
        reader.write_blob(f"{PASSING}import-{plan}-{number}", blob)
    return plan


def begin_import(tx: Transaction, project: str, name: str, plan: str, steps: int) -> ImportView:
    run = Import(id=new_id(), project=project, name=name, plan=plan, steps=steps, began_at=tx.now)
    audit(tx, f"Imported {name} into {project}")
    _advance(tx, run)
    return ImportView.of(run)


def continue_import(tx: Transaction, due: ImportDue) -> None:
    _advance(tx, tx.require(Import.at(due.id)))


def read_import(reader: Reader, import_id: str) -> ImportView:
    return ImportView.of(reader.require(Import.at(import_id), "There is no such import."))


def _advance(tx: Transaction, run: Import) -> None:
    ranks: dict[Stage, str] = {}
    for step in _next_steps(tx, run):
        match step:
            case Make():
                _make(tx, run, step, ranks)
            case Relate():
                _relate(tx, run, step)
            case Remark():
                origin = tx.require(origins_of(run.project)[step.origin])
                if origin.made_by == run.id:
                    keep_comment(
                        tx, find_ticket(tx, origin.ticket), step.comment, "Imported comment"
                    )
        run.steps_done += 1
        if tx.write_count > _WRITES_AT_ONCE:
            break
    tx.put(tally := find_tally(tx, run.project))
    tally.importing_until = tx.now + _STEP_SECONDS if run.steps_done < run.steps else 0
    if run.steps_done < run.steps:
        tx.emit(ImportDue(id=run.id))
    else:
        run.expires_at = tx.now + _KEPT_DAYS * DAY
        tx.emit(TicketsImported(project=run.project, file=run.name))
    tx.put(run)


def _next_steps(tx: Transaction, run: Import) -> Iterator[Step]:
    if run.steps_done == run.steps:
        return
    number, start = divmod(run.steps_done, _STEPS_IN_A_BLOB)
    if (blob := tx.read_blob(f"{PASSING}import-{run.plan}-{number}")) is None:
        raise NotFound(f"The rows of {run.name} are missing.", code="blob_missing")
    yield from map(_STEP.validate_python, json.loads(blob)[start : start + _STEPS_AT_ONCE])


_STEP = TypeAdapter[Step](Step)


def _make(tx: Transaction, run: Import, row: Make, ranks: dict[Stage, str]) -> None:
    """`ranks` has the last that this transaction gave in each column, which no read shows yet."""
    made = tx.get(origins_of(run.project)[row.origin])
    if made and made.ticket != row.replaces and find_ticket(tx, made.ticket).shelf != "deleted":
        return
    tally, stage = find_tally(tx, run.project), row.stage
    number = tally.last_number + 1
    if stage in CLOSED_STAGES:
        ranks[stage] = rank_of_closing(run.began_at, number)
    elif stage in ranks:
        ranks[stage] = rank_after(ranks[stage])
    else:
        ranks[stage] = rank_at_bottom(tx, column(run.project, stage))
    ticket = Ticket(
        project=run.project,
        number=number,
        title=row.title,
        body=tx.keep_text(row.body),
        stage=stage,
        rank=ranks[stage],
        priority=row.priority,
        labels=row.labels,
        assignee=row.assignee,
        links=tuple(map(link_to, row.links)),
        created_by=tx.actor,
        created_at=tx.now,
        updated_at=tx.now,
        closed_at=run.began_at if stage in CLOSED_STAGES else None,
    )
    add_ticket(tx, tally, ticket)
    note(tx, ticket.key, f"Imported from {run.name}" + (row.was and f", where it was {row.was}"))
    tx.put(Origin(project=run.project, origin=row.origin, ticket=ticket.key, made_by=run.id))
    run.created, run.first, run.last = run.created + 1, run.first or ticket.key, ticket.key


def _relate(tx: Transaction, run: Import, step: Relate) -> None:
    one, other = (
        find_ticket(tx, end if "-" in end else tx.require(origins_of(run.project)[end]).ticket)
        for end in (step.one, step.other)
    )
    try:
        if step.tie == "parent":
            relate(tx, other, "parts", one)
        else:
            relate(tx, one, step.tie, other)
    except Busy:
        raise
    except TowlineError as error:
        refusal = f"{one.key} and {other.key} were not related. {error.failure.message}"
        run.notes = [*run.notes, refusal][:MAX_NOTES]

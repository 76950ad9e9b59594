"""An import's record, and what it does to the team that takes it: before, after, and to undo it.

The team is held from the first step to the last. Every step can be cut short and taken again.
"""

import json
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Literal

from towline.accounts.audit import audit
from towline.accounts.credentials import Credential, devices_of
from towline.accounts.teams import Team
from towline.accounts.users import USERS, User
from towline.archive.kinds import record_types
from towline.archive.lines import ARRIVING, End, Person
from towline.errors import WrongState
from towline.inbox.items import DISMISS, Request, open_item
from towline.store.holds import HOLD
from towline.store.records import Record, Ref
from towline.store.store import Store
from towline.store.table import Key, Row
from towline.store.transaction import Transaction

Stage = Literal["looking", "taking", "settling", "done", "undoing", "undone"]

_OF_THE_IMPORT = {"hold", "team_import", "device", "connection"}
_NOT_WORK = {
    *("team", "runner", "cursor", "task", "command", "job", "inbox_item", "grid"),
    *("definition_files", "workflow_files", "disk_warning", "workflow_graph", "workflow_told"),
    *("workflow_run", "workflow_step", "workflow_waiter", "workflow_run_listed", "workflow_count"),
    *("provider", "identity", "forge", "integration", "chat_line", "chat_asked"),
    *("channel", "listener", "push_key", "delivery", "held_message", "notification_preferences"),
}
"""What a team has from merely running, or from being signed in to things."""
_ROWS_PER_COMMIT = 25
_BLOB = "blob"
"""Stands for the partition, where blobs are listed among keys."""


class Arrival(Record):
    kind = "team_import"

    id: str
    file: str
    format: int
    end: End
    importer: str
    person: Person
    """Who the importer is in the file, and so from its end on."""
    stage: Stage = "looking"
    taken: int = 1
    """Lines, the header among them."""
    after: Key | None = None
    settled: int = 0

    @property
    def ref(self) -> Ref[Arrival]:
        return ARRIVAL


ARRIVAL = Arrival.at("team")


def not_empty(what: str) -> WrongState:
    return WrongState(
        f"An import needs an empty team, and this one has {what}. Nothing was changed. On a "
        "laptop, `towline backup start-over` puts its data aside; on AWS, `towline deploy --link "
        "--team NAME` founds another team.",
        code="not_empty",
    )


def advance(store: Store, seen: Arrival, work: Callable[[Transaction, Arrival], None]) -> Arrival:
    """Commits the work with the import's progress, unless another call has got further."""

    def guarded(tx: Transaction) -> Arrival:
        current = tx.require(ARRIVAL)
        if current.version == seen.version:
            work(tx, current)
            tx.put(current)
        return current

    return store.transact(guarded)


def look(store: Store, arrival: Arrival) -> Arrival:
    """Notes what the team has of its own, and refuses if any of that is work."""
    rows, after = store.scan(arrival.after)
    rows = [row for row in rows if row.kind not in _OF_THE_IMPORT]
    if work := next((row for row in rows if _is_work(row, arrival)), None):
        advance(store, arrival, partial(_end, "undone"))
        raise not_empty("other people" if work.kind == "user" else f'a "{work.kind}" of its own')
    own = {*(_own_keys(store, arrival) if arrival.after else ()), *(row.key for row in rows)}
    if after is None:
        own |= {Key(_BLOB, name) for name in store.blob_names()}
    store.write_blob(ARRIVING + arrival.id, json.dumps(sorted(own)).encode())

    def go_on(_: Transaction, current: Arrival) -> None:
        current.after, current.stage = after, "looking" if after else "taking"

    return advance(store, arrival, go_on)


def settle(store: Store, arrival: Arrival) -> Arrival:
    """The importer becomes who they are in the file, so that no imported record has to change."""
    old, new = arrival.importer, arrival.person
    keys = _own_keys(store, arrival)[arrival.settled :][:_ROWS_PER_COMMIT] if old != new.id else []
    theirs = [r for r in store.rows_at(keys) if old in r.body and r.kind != User.kind]

    def work(tx: Transaction, current: Arrival) -> None:
        if tx.get(USERS[new.id]) is None:
            tx.put(User(id=new.id, name=new.name, role="owner"))
        if keys:
            current.settled += len(keys)
            for row in theirs:
                _hand_over(tx, _record_of(row).ref, old, new.id)
        elif old != new.id and (left := tx.page(devices_of(old), limit=_ROWS_PER_COMMIT).items):
            for device in left:
                _hand_over(tx, device.ref, old, new.id)
                _hand_over(tx, Credential.at(device.digest), old, new.id)
        else:
            _conclude(tx, current)

    return advance(store, arrival, work)


def undo(store: Store, arrival: Arrival) -> Arrival:
    rows, after = store.scan(arrival.after)
    own = set(_own_keys(store, arrival))
    come = [row for row in rows if row.key not in own and row.kind not in _OF_THE_IMPORT]
    some = come[: 3 * _ROWS_PER_COMMIT]
    if arrival.after is None:
        names = (name for name in store.blob_names() if Key(_BLOB, name) not in own)
        if blobs := list(islice((n for n in names if not n.startswith(ARRIVING)), 100)):
            for name in blobs:
                store.delete_blobs(name)
            return store.require(ARRIVAL)

    def work(tx: Transaction, current: Arrival) -> None:
        for row in some:
            tx.delete_row(row)
        # The order of a scan is the table's own, but it can go on after any key.
        current.after = some[-1].key if len(come) > len(some) else after
        if current.after is None:
            (team := tx.require(Team.at("self"))).users = 1
            tx.put(team)
            _end("undone", tx, current)

    return advance(store, arrival, work)


def call_off(tx: Transaction) -> Arrival:
    arrival = tx.get(ARRIVAL)
    if arrival is None or arrival.stage == "done":
        raise WrongState("No import is under way.", code="no_import")
    if arrival.stage == "looking":
        _end("undone", tx, arrival)
    elif arrival.stage == "taking":
        arrival.stage = "undoing"
    tx.put(arrival)
    return arrival


def _is_work(row: Row, arrival: Arrival) -> bool:
    if row.kind == User.kind:
        return row.key.sort != arrival.importer
    return row.kind not in _NOT_WORK and row.expires_at is None


def _own_keys(store: Store, arrival: Arrival) -> list[Key]:
    if (kept := store.read_blob(ARRIVING + arrival.id)) is None:
        raise WrongState("The import's note of what was here before is gone.", code="blob_missing")
    return [Key(*key) for key in json.loads(kept)]


def _record_of(row: Row) -> Record:
    return record_types()[row.kind].model_validate_json(row.body)


def _hand_over(tx: Transaction, ref: Ref[Record], old: str, new: str) -> None:
    if record := tx.get(ref):
        theirs = record.model_validate_json(record.model_dump_json().replace(old, new))
        tx.delete(record)
        if tx.get(theirs.ref) is None:
            tx.put(theirs)


def _conclude(tx: Transaction, arrival: Arrival) -> None:
    if arrival.importer != arrival.person.id:
        tx.delete(tx.require(USERS[arrival.importer]))
    with tx.acting_as(arrival.person.id):
        audit(tx, f"Imported a team with {arrival.end.counts.tickets:,} tickets")
        if notes := arrival.end.left_out:
            again = Request(
                topic="connection",
                title="Connect these again, after the import",
                detail="\n".join(notes),
                choices=[DISMISS],
                subject="",
            )
            open_item(tx, again)
    _end("done", tx, arrival)


def _end(stage: Stage, tx: Transaction, arrival: Arrival) -> None:
    arrival.stage = stage
    tx.delete(tx.require(HOLD))

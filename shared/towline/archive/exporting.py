"""Writes an export, a piece at a call. The pieces, joined, are the file.

The table gives no snapshot. So the team is held still while its records are read twice, and the
file is good only if both readings agree: then there was a moment when all stood as it says.
Blobs follow with only their deletion held, since none that a record names ever changes.
"""

import gzip
import time
import zlib
from base64 import b64encode
from typing import Literal

from pydantic import Field

from towline.accounts.audit import audit
from towline.accounts.users import USERS, acting_user
from towline.archive import lines
from towline.archive.lines import Counts, End, Header, Person
from towline.archive.parting import RULES, STAYING
from towline.errors import WrongState
from towline.inbox.items import DISMISS, Request, open_item
from towline.pulls.hooks import ForgeCalled
from towline.runners.records import Runner
from towline.store.blobs import PASSING
from towline.store.holds import BLOB_HOLD, HOLD, BlobHold, Hold, refusal_for
from towline.store.migrations import newest_format
from towline.store.records import DAY, Record, Ref, new_id
from towline.store.store import Store
from towline.store.table import Key, Row
from towline.store.tasks import Task
from towline.store.transaction import Transaction
from towline.views import Input, Name, View
from towline.workflows.deliveries import HookCalled

Stage = Literal["records", "check", "blobs", "done"]

PIECE_BYTES = 8 * 1024 * 1024
_PIECE_SECONDS = 3
_HOLD_SECONDS = 20
_BLOB_HOLD_SECONDS, _BLOB_HOLD_LINGERS_SECONDS = 10 * 60, 60
_TRIES = 10
_LAST = ("project", "tally")
"""Written in the second reading, so that an import shows no project before its tickets."""
_COUNTED = {"project": "projects", "ticket": "tickets", "document": "documents"}
_NEVER_HELD = (ForgeCalled.name, HookCalled.name)
"""A webhook cannot be asked to come back. Nothing depends on its task before that has run."""


class Place(Record):
    """Where an export stands after a piece. It never changes, so a call can be repeated."""

    kind = "export_place"

    id: str
    header: Header
    blob_hold: str = ""
    """The one under which its records are read. Without it, a blob of theirs may have gone."""
    tries: int = 1
    stage: Stage = "records"
    after: Key | None = None
    after_blob: str = ""
    difference: int = 0
    """The fingerprints of the first reading, less those of the second."""
    end: End = Field(default_factory=End)

    @property
    def ref(self) -> Ref[Place]:
        return Place.at(self.id)


class ExportRequest(Input):
    after: Name | None = Field(None, description="The last piece's `next`.")


class ExportPiece(View):
    data: str
    """In base64. Append it to the file."""
    starts_over: bool
    """The team changed meanwhile. Empty the file, and go on."""
    stage: Stage
    counts: Counts
    left_out: list[str]
    next: str | None


def export_piece(store: Store, after: str | None) -> ExportPiece:
    missing = "That export is over a day old. Begin again."
    place = store.require(Place.at(after), missing) if after else store.transact(_begin)
    blob_hold = store.transact(_hold_blobs if place.stage == "blobs" else _hold)
    piece = _Piece(store, place)
    if blob_hold == place.blob_hold:
        piece.fill()
    else:
        piece.starts_over = True
    if piece.starts_over:
        place = _from_the_top(store, place, blob_hold)
    if place.stage == "done":
        store.transact(release)
    else:
        kept = {"id": new_id(), "version": 0, "expires_at": store.now + DAY}
        place = place.model_copy(update=kept)
        store.transact(lambda tx: tx.put(place.model_copy()))
    return ExportPiece(
        data="" if piece.starts_over else piece.packed(),
        starts_over=piece.starts_over,
        stage=place.stage,
        counts=place.end.counts,
        left_out=place.end.left_out,
        next=None if place.stage == "done" else place.id,
    )


def release(tx: Transaction) -> None:
    """The blobs stay held a little, for a repeat of the last call or another export."""
    _release_records(tx)
    if tx.get(BLOB_HOLD):
        _hold_blobs(tx, _BLOB_HOLD_LINGERS_SECONDS)


def _release_records(tx: Transaction) -> None:
    if (hold := tx.get(HOLD)) and hold.reason == "export":
        tx.delete(hold)


def _begin(tx: Transaction) -> Place:
    owner, blob_hold = acting_user(tx, "owner"), _hold(tx)
    people = [Person(id=user.id, name=user.name) for user in tx.each(USERS) if not user.removed]
    audit(tx, "Exported all of the team's data")
    if len(people) > 1:
        told = Request(
            topic="notice",
            title=f"{owner.name} exported all of the team's data",
            detail="An export includes everyone's notes and conversations with their PM.",
            choices=[DISMISS],
            subject="",
        )
        open_item(tx, told)
    header = Header(
        towline_export=newest_format(), id=new_id(), exported_at=tx.now, by=owner.id, people=people
    )
    return Place(id=header.id, header=header, blob_hold=blob_hold)


def _hold(tx: Transaction) -> str:
    hold = tx.get(HOLD) or Hold(reason="export", since=tx.now)
    if hold.reason != "export":
        raise refusal_for(hold)
    hold.expires_at = tx.now + _HOLD_SECONDS
    tx.put(hold)
    return _hold_blobs(tx)


def _hold_blobs(tx: Transaction, seconds: float = _BLOB_HOLD_SECONDS) -> str:
    hold = tx.get(BLOB_HOLD) or BlobHold(id=new_id())
    hold.expires_at = tx.now + seconds
    tx.put(hold)
    return hold.id


def _from_the_top(store: Store, place: Place, blob_hold: str) -> Place:
    if place.tries >= _TRIES:
        store.transact(release)
        message = f"The team's data changed during each of {_TRIES} readings. Try again."
        raise WrongState(message, code="never_still")
    return Place(id=place.id, header=place.header, blob_hold=blob_hold, tries=place.tries + 1)


class _Piece:
    """Moves the place on, as far as one call should."""

    def __init__(self, store: Store, place: Place) -> None:
        self._store, self._place = store, place
        self._text = bytearray()
        self._deadline = time.monotonic() + _PIECE_SECONDS
        self.starts_over = False

    def fill(self) -> None:
        if not self._place.end.lines:
            self._write(self._place.header.model_dump_json().encode() + b"\n")
        while True:
            self._read_blobs() if self._place.stage == "blobs" else self._read_rows()
            if self._place.stage == "done" or self.starts_over or self._is_full():
                return

    def packed(self) -> str:
        return b64encode(gzip.compress(self._text, 3, mtime=0)).decode()

    def _is_full(self) -> bool:
        return len(self._text) >= PIECE_BYTES or time.monotonic() > self._deadline

    def _read_rows(self) -> None:
        place, is_first = self._place, self._place.stage == "records"
        rows, place.after = self._store.scan(place.after)
        began = place.header.exported_at
        current = [r for r in rows if r.kind not in STAYING and (r.expires_at or began) >= began]
        fingerprint = sum(map(_fingerprint, current))
        place.difference += fingerprint if is_first else -fingerprint
        self._write_records([row for row in current if (row.kind in _LAST) != is_first])
        if place.after:
            return
        if is_first:
            place.stage = "check"
        elif place.difference:
            self.starts_over = True
        else:
            place.stage = "blobs"
            self._store.transact(_release_records)

    def _write_records(self, rows: list[Row]) -> None:
        counts = self._place.end.counts
        written = []
        for row in rows:
            if body := self._parted(row) if row.kind in RULES else row.body:
                written.append(lines.record_line(row.kind, body))
        for kind, name in _COUNTED.items():
            setattr(counts, name, getattr(counts, name) + sum(row.kind == kind for row in rows))
        counts.records += len(written)
        self._write(*written)

    def _parted(self, row: Row) -> str | None:
        record_type, rule = RULES[row.kind]
        record, note = rule(record_type.model_validate_json(row.body))
        notes = self._place.end.left_out
        if note and note not in notes and len(notes) < lines.MAX_NOTES:
            notes.append(note)
        return record.model_dump_json() if record else None

    def _read_blobs(self) -> None:
        place = self._place
        for name in self._store.blob_names(place.after_blob):
            is_wanted = not name.removeprefix(PASSING).startswith(lines.ARRIVING)
            if is_wanted and (data := self._store.read_blob(name)) is not None:
                self._write(*lines.blob_lines(name, data))
                place.end.counts.blobs += 1
            place.after_blob = name
            if self._is_full():
                return
        self._text += place.end.model_dump_json().encode() + b"\n"
        place.stage = "done"

    def _write(self, *written: bytes) -> None:
        end, text = self._place.end, b"".join(written)
        end.lines, end.crc32 = end.lines + len(written), zlib.crc32(text, end.crc32)
        self._text += text


def _fingerprint(row: Row) -> int:
    """It passes over what goes on during a hold: heartbeats, webhooks, and putting tasks off."""
    if row.kind not in RULES:
        return zlib.crc32(row.body.encode())
    record_type, rule = RULES[row.kind]
    record = rule(record_type.model_validate_json(row.body)).record
    if isinstance(record, Task):
        return (
            0
            if record.event in _NEVER_HELD
            else zlib.crc32(f"{record.id}{record.payload}".encode())
        )
    return 0 if record is None or isinstance(record, Runner) else zlib.crc32(row.body.encode())

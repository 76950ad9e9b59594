"""Takes an export into an empty team, some lines at a call. The caller has checked the file."""

import binascii
import time
import zlib
from base64 import b64decode
from collections.abc import Iterator
from functools import partial
from hashlib import sha256

from pydantic import Field, JsonValue, ValidationError

from towline.accounts.users import User, acting_user
from towline.archive import arrival as steps
from towline.archive.arrival import ARRIVAL, Arrival, Stage, advance, not_empty
from towline.archive.kinds import record_types
from towline.archive.lines import ARRIVING, PART_BYTES, BlobPart, End, Header, Person, record_in
from towline.archive.parting import part
from towline.errors import Invalid, TooLarge, WrongState
from towline.projects.records import PROJECTS
from towline.store.blobs import PASSING
from towline.store.holds import BLOB_HOLD, HOLD, Hold, refusal_for
from towline.store.migrations import check_format, migrated
from towline.store.reader import Reader
from towline.store.records import Record, new_id
from towline.store.store import Store
from towline.store.table import MAX_COMMIT_BYTES, MAX_COMMIT_WRITES
from towline.store.transaction import Transaction
from towline.views import Input, Name, View

MAX_LINES_BYTES = 8 * 1024 * 1024
_CALL_SECONDS = 3
_STEPS = {"looking": steps.look, "settling": steps.settle, "undoing": steps.undo}
_STAY_AS_THEY_ARE = {"user", "runner", "cursor", "identity", "forge", "integration"}
"""Where the team has one already, that one works and the file's does not."""


class ExportFile(Input):
    header: dict[str, JsonValue] = Field(description="The file's first line.")
    person: Name | None = Field(
        None, description="Your name or id in the file. Default: whoever exported it."
    )


class CheckedFile(ExportFile):
    end: End = Field(description="Its last line.")


class ExportLines(Input):
    id: Name
    first: int = Field(description="The number of the first of them; the header's is 0.")
    data: str = Field(description="Whole lines, gzipped, in base64.")


class ArrivalView(View):
    id: str
    stage: Stage
    """While it is "taking", send lines. Until it is "done" or "undone", call again."""
    taken: int
    """The number of the next line."""


class ArrivalPreview(View):
    person: Person
    is_done: bool
    """This very export has been imported here before."""


def preview(reader: Reader, file: ExportFile) -> ArrivalPreview:
    """Refuses what it can tell from the header alone."""
    header, known = _header_of(file), reader.get(ARRIVAL)
    if known and known.stage != "undone" and known.file == header.id:
        return ArrivalPreview(person=known.person, is_done=known.stage == "done")
    if hold := reader.get(HOLD):
        raise refusal_for(hold)
    if projects := reader.page(PROJECTS, limit=1).items:
        raise not_empty(f"the project {projects[0].key}")
    return ArrivalPreview(person=_person_in(header, file.person), is_done=False)


def begin(store: Store, file: CheckedFile) -> ArrivalView:
    """Or goes on, with a file that has been begun."""

    def work(tx: Transaction) -> Arrival:
        person, header, known = preview(tx, file).person, _header_of(file), tx.get(ARRIVAL)
        if known and known.stage != "undone" and known.file == header.id:
            if known.end.crc32 != file.end.crc32:
                raise Invalid("This is not the file with which the import began: it has changed.")
            return known
        tx.put(Hold(reason="import", since=tx.now))
        if of_an_export := tx.get(BLOB_HOLD):  # It would keep the import from being undone.
            tx.delete(of_an_export)
        arrival = Arrival(
            id=new_id(),
            file=header.id,
            format=header.towline_export,
            end=file.end,
            importer=acting_user(tx, "owner").id,
            person=person,
        )
        tx.put(arrival)
        return arrival

    return _go_on(store, store.transact(work))


def call_off(store: Store) -> ArrivalView:
    """One that has all of its lines is finished instead."""
    return _go_on(store, store.transact(steps.call_off))


def take_lines(store: Store, given: ExportLines) -> ArrivalView:
    arrival = store.get(ARRIVAL)
    if arrival is None or arrival.id != given.id:
        raise WrongState("That import is not under way.", code="no_import")
    if arrival.stage == "taking" and given.first <= arrival.taken:
        lines = _unpacked(given.data)[arrival.taken - given.first : arrival.end.lines - given.first]
        deadline = time.monotonic() + _CALL_SECONDS
        for batch in _batches(lines):
            taken = arrival.taken + len(batch)
            records = list(_records_in(store, arrival, batch))
            arrival = advance(store, arrival, partial(_take, records, taken))
            if arrival.taken != taken or time.monotonic() > deadline:
                break
    return ArrivalView.of(arrival)


def _go_on(store: Store, arrival: Arrival) -> ArrivalView:
    deadline = time.monotonic() + _CALL_SECONDS
    while arrival.stage in _STEPS:
        arrival = _STEPS[arrival.stage](store, arrival)
        if time.monotonic() > deadline:
            break
    return ArrivalView.of(arrival)


def _header_of(file: ExportFile) -> Header:
    if isinstance(number := file.header.get("towline_export"), int):
        check_format(number, "The export")
    try:
        return Header.model_validate(file.header)
    except ValidationError as error:
        raise Invalid("That is not the header of an export.", code="not_an_export") from error


def _person_in(header: Header, named: str | None) -> Person:
    wanted = (named or header.by).casefold()
    found = [one for one in header.people if wanted in (one.id, one.name.casefold())]
    if len(found) != 1:
        people = ", ".join(f"{one.name} ({one.id})" for one in header.people[:50])
        raise Invalid(f"Say which of the export's people you are: {people}.")
    return found[0]


def _unpacked(data: str) -> list[bytes]:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        text = stream.decompress(b64decode(data, validate=True), MAX_LINES_BYTES + 1)
    except (binascii.Error, ValueError, zlib.error) as error:
        raise Invalid("The lines are not gzipped and in base64.") from error
    if len(text) > MAX_LINES_BYTES:
        raise TooLarge(f"One call may bring at most {MAX_LINES_BYTES // 1024**2} MB of lines.")
    if not stream.eof:
        raise Invalid("The lines are cut short.")
    return text.splitlines()


def _batches(lines: list[bytes]) -> Iterator[list[bytes]]:
    """Each fits into a commit, and has no more blobs than a call has time for."""
    batch: list[bytes] = []
    size = 0
    for line in lines:
        if batch and (len(batch) == MAX_COMMIT_WRITES - 1 or size > MAX_COMMIT_BYTES // 2):
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line)
    if batch:
        yield batch


def _records_in(store: Store, arrival: Arrival, lines: list[bytes]) -> Iterator[Record]:
    """A line that holds a blob is stored on the way."""
    for number, line in enumerate(lines, arrival.taken + 1):
        try:
            if (found := record_in(line)) is None:
                _store_blob(store, arrival, BlobPart.model_validate_json(line))
                continue
            kind, body = found
            record = record_types()[kind].model_validate_json(migrated(kind, body, arrival.format))
        except (KeyError, ValueError) as error:
            message = (
                f"Line {number} of the export is nothing that this Towline knows. Upgrade it and "
                "run the import again, or undo what has come with `towline import --cancel`."
            )
            raise Invalid(message, code="unknown_record") from error
        if parted := part(record).record:
            if isinstance(parted, User) and parted.id == arrival.person.id:
                parted.role, parted.awaited, parted.removed = "owner", False, False
            yield parted


def _store_blob(store: Store, arrival: Arrival, blob: BlobPart) -> None:
    """Each write is of the same bytes whenever it is made, so a late repeat harms nothing."""

    def name_of(at: int) -> str:
        return f"{PASSING}{ARRIVING}{arrival.id}-{sha256(blob.blob.encode()).hexdigest()}-{at}"

    if blob.at + PART_BYTES < blob.size:
        store.write_blob(name_of(blob.at), blob.data)
        return
    earlier = (store.read_blob(name_of(at)) or b"" for at in range(0, blob.at, PART_BYTES))
    if len(whole := b"".join((*earlier, blob.data))) != blob.size:
        raise ValueError("a part is missing")
    store.write_blob(blob.blob, whole)


def _take(records: list[Record], taken: int, tx: Transaction, arrival: Arrival) -> None:
    tx.bring(records, yielding=_STAY_AS_THEY_ARE)
    arrival.taken = taken
    if taken == arrival.end.lines:
        arrival.stage = "settling"

"""What searches and filters read: a digest of each run of 250 tickets, made when it is needed.

A digest holds while its run's stamp and number of tickets are those that it was made under. So a
new ticket writes nothing here, any other change writes one small row, and no answer is ever stale.
"""

from collections.abc import Iterator

from towline.projects.every import every_project
from towline.projects.records import PM
from towline.store.cache import Cache
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.stamps import Newest, Stamps, stamps_up_to
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.tickets.digests import FORMAT, Digest
from towline.tickets.records import Tally, Ticket, find_tally, tickets_of

RUN = 250
_CACHED_BYTES = 64 * 1024 * 1024
_STAMPS = Stamps("tickets")


class RunStamp(Record):
    """Nothing reads or writes one, but data and exports of format 1 may hold some."""

    kind = "index_stamp"

    project: str
    run: int
    stamp: str

    @property
    def ref(self) -> Ref["RunStamp"]:
        return Partition(RunStamp, self.project)[sortable(self.run)]


class DigestsDue(Event):
    """Spares the next search the making of them."""

    name = "tickets.digests_due"

    project: str
    runs: list[int]


_cache = Cache[Digest](_CACHED_BYTES)


def run_of(number: int) -> int:
    return (number - 1) // RUN


def note_addition(tx: Transaction, ticket: Ticket) -> None:
    if ticket.number % RUN == 1:
        note_change(tx, ticket)
    elif ticket.number % RUN == 0:
        tx.emit(DigestsDue(project=ticket.project, runs=[run_of(ticket.number)]))


def note_change(tx: Transaction, ticket: Ticket) -> None:
    _STAMPS.renew(tx, ticket.project, run_of(ticket.number))


def digests_of(reader: Reader, project: str) -> Iterator[Digest]:
    """Oldest first, shelved ones too."""
    if project != PM:  # Everyone reads the same digests, and its tickets are personal.
        yield from _digests(reader, find_tally(reader, project), _STAMPS.newest(reader, project))


def digests_of_all(reader: Reader) -> Iterator[Digest]:
    """Only its project's tally tells of a new ticket, so each project's must be read."""
    tallies = reader.get_many(Tally.at(project.key) for project in every_project(reader))
    newest = _STAMPS.newest_of_all(reader, (tally.project for tally in tallies))
    for tally, its_newest in zip(tallies, newest, strict=True):
        yield from _digests(reader, tally, its_newest)


def make_digests(tx: Transaction, due: DigestsDue) -> None:
    first, *rest = due.runs
    tally, newest = find_tally(tx, due.project), _STAMPS.newest(tx, due.project)
    for run, count, edition in _editions(tx, tally, newest):
        if run == first and count == RUN:
            digest = _make(tx, due.project, run, count)
            tx.write_blob(_name(due.project, run), _encode(edition, digest))
    if rest:
        tx.emit(DigestsDue(project=due.project, runs=rest))


def _digests(reader: Reader, tally: Tally, newest: Newest) -> Iterator[Digest]:
    for run, count, edition in _editions(reader, tally, newest):
        found = _cache.get(f"{reader.team}/{_name(tally.project, run)}", edition)
        yield found or _load(reader, tally.project, run, count, edition)


def _load(reader: Reader, project: str, run: int, count: int, edition: str) -> Digest:
    name = _name(project, run)
    found = _stored(reader, name, edition) if count == RUN else None
    if found is None:
        found = _make(reader, project, run, count)
        if len(found.numbers) < count:  # The tally counts what this transaction has yet to commit.
            return found
        if count == RUN:  # The last run changes with each new ticket.
            reader.write_blob(name, _encode(edition, found))
    _cache.put(f"{reader.team}/{name}", edition, found, found.size)
    return found


def _editions(reader: Reader, tally: Tally, newest: Newest) -> Iterator[tuple[int, int, str]]:
    """Read before the tickets, so that a change in between outdates what is made from them."""
    last = tally.last_number
    stamps = stamps_up_to(reader, newest, run_of(last))
    for run in range(run_of(last) + 1):
        count = min(RUN, last - run * RUN)
        yield run, count, f"{stamps.get(run)} {count} {FORMAT}"


def _name(project: str, run: int) -> str:
    return f"digests/{project}/{run}"


def _encode(edition: str, digest: Digest) -> bytes:
    return f"{edition}\n{digest.model_dump_json()}".encode()


def _stored(reader: Reader, name: str, edition: str) -> Digest | None:
    made_under, _, digest = (reader.read_blob(name) or b"").partition(b"\n")
    return Digest.model_validate_json(digest) if made_under.decode() == edition else None


def _make(reader: Reader, project: str, run: int, count: int) -> Digest:
    tickets: list[Ticket] = []
    after: str | None = sortable(run * RUN)
    while after and len(tickets) < count:
        page = reader.page(tickets_of(project), limit=count - len(tickets), after=after)
        tickets += page.items
        after = page.next
    return Digest.of(project, tickets)

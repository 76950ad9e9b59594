"""What searches and filters read: a digest of each run of 250 tickets, made when it is needed.

A digest holds while its run's stamp and number of tickets are those that it was made under. So a
new ticket writes nothing here, any other change writes one small row, and no answer is ever stale.
"""

from collections.abc import Iterator

from towline.projects.records import PM
from towline.store.cache import Cache
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, new_id, sortable
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.tickets.digests import FORMAT, Digest
from towline.tickets.records import Ticket, find_tally, tickets_of

RUN = 250
_CACHED_BYTES = 64 * 1024 * 1024


class Stamp(Record):
    kind = "index_stamp"

    project: str
    run: int
    stamp: str

    @property
    def ref(self) -> Ref["Stamp"]:
        return Partition(Stamp, self.project)[sortable(self.run)]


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
    fresh = Stamp(project=ticket.project, run=run_of(ticket.number), stamp=new_id())
    tx.get(fresh.ref)
    tx.put(fresh)


def digests_of(reader: Reader, project: str) -> Iterator[Digest]:
    """Oldest first, shelved ones too."""
    if project == PM:  # Everyone reads the same digests, and its tickets are personal.
        return
    for run, count, edition in _editions(reader, project):
        name = _name(project, run)
        found = _cache.get(f"{reader.team}/{name}", edition)
        if found is None:
            found = _stored(reader, name, edition) if count == RUN else None
            if found is None:
                found = _make(reader, project, run, count)
                if count == RUN:  # The last run changes with each new ticket.
                    reader.write_blob(name, _encode(edition, found))
            _cache.put(f"{reader.team}/{name}", edition, found, found.size)
        yield found


def make_digests(tx: Transaction, due: DigestsDue) -> None:
    first, *rest = due.runs
    for run, count, edition in _editions(tx, due.project):
        if run == first and count == RUN:
            digest = _make(tx, due.project, run, count)
            tx.write_blob(_name(due.project, run), _encode(edition, digest))
    if rest:
        tx.emit(DigestsDue(project=due.project, runs=rest))


def _editions(reader: Reader, project: str) -> Iterator[tuple[int, int, str]]:
    """Read before the tickets, so that a change in between outdates what is made from them."""
    last = find_tally(reader, project).last_number
    stamps = {one.run: one.stamp for one in reader.each(Partition(Stamp, project))} if last else {}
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

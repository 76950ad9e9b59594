"""What searches and filters read: the digests of those runs of tickets that can matter to them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from towline.projects.every import every_project
from towline.projects.records import PM
from towline.store.gists import Gists, Sought
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.stamps import Stamps
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.tickets.digests import Digest
from towline.tickets.records import Tally, Ticket, find_tally
from towline.tickets.runs import Runs, run_of

_STAMPS = Stamps("tickets")
_GISTS = Gists(8192)


class RunStamp(Record):
    """Nothing reads or writes one, but data and exports of format 1 may hold some."""

    kind = "index_stamp"

    project: str
    run: int
    stamp: str

    @property
    def ref(self) -> Ref[RunStamp]:
        return Partition(RunStamp, self.project)[sortable(self.run)]


class DigestsDue(Event):
    """Spares the next search the making of them, and of their gists."""

    name = "tickets.digests_due"

    project: str
    runs: list[int]


class Index(NamedTuple):
    """Some of a project's runs, oldest first. Narrowing it reads no digest."""

    runs: Runs
    chosen: Sequence[int]

    def digests(self) -> Iterator[Digest]:
        return self.runs.digests(self.chosen)

    def among(self, runs: Iterable[int]) -> Index:
        return Index(self.runs, sorted(set(runs).intersection(self.chosen)))

    def after(self, cursor: str | None) -> Index:
        """Those that have a ticket whose `sortable` number is past it."""
        first = bisect_right(
            self.chosen, cursor or "", key=lambda run: sortable(self.runs.last_number(run))
        )
        return Index(self.runs, self.chosen[first:])

    def that_may_have(self, sought: Sought) -> Index:
        return self.among(_GISTS.possible(self.runs, sought)) if self.chosen else self


def index_of(reader: Reader, project: str) -> Index:
    """Shelved tickets are in it too."""
    runs = _runs_of(reader, project)
    # Everyone reads the same digests, and the PM's tickets are personal.
    return Index(runs, range(0 if project == PM else runs.count))


def indexes_of_all(reader: Reader) -> Iterator[Index]:
    """Only its project's tally tells of a new ticket, so each project's must be read."""
    tallies = reader.get_many(Tally.at(project.key) for project in every_project(reader))
    newest = _STAMPS.newest_of_all(reader, (tally.project for tally in tallies))
    for tally, its_newest in zip(tallies, newest, strict=True):
        runs = Runs(reader, tally, its_newest)
        yield Index(runs, range(runs.count))


def note_addition(tx: Transaction, ticket: Ticket) -> None:
    run = run_of(ticket.number)
    if run > run_of(ticket.number - 1):
        note_change(tx, ticket)
    elif run < run_of(ticket.number + 1):
        note_change(tx, ticket)  # A table put back to an earlier time fills it with other tickets.
        tx.emit(DigestsDue(project=ticket.project, runs=[run]))


def note_change(tx: Transaction, ticket: Ticket) -> None:
    _STAMPS.renew(tx, ticket.project, run_of(ticket.number))


def make_digests(tx: Transaction, due: DigestsDue) -> None:
    runs, (first, *rest) = _runs_of(tx, due.project), due.runs
    runs.store_digest(first)
    if rest:
        tx.emit(DigestsDue(project=due.project, runs=rest))
    elif due.project != PM:
        _GISTS.update(runs)


def _runs_of(reader: Reader, project: str) -> Runs:
    return Runs(reader, find_tally(reader, project), _STAMPS.newest(reader, project))
